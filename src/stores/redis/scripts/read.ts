import { script } from "../script.js";
import { EXPIRY } from "./expiry.js";

/**
 * Reads documents and groups as of one moment. It writes only on finding a group evicted, which a replica refuses.
 *
 * KEYS: data, expiry, each group.
 * ARGV: each group's field, then each document's.
 * Gives: the time, the last change's revision, each group as a JSON array of
 * names and values, and the documents. What is missing is nil.
 */
export const read = script(`
${EXPIRY}
local groups, documents = {}, {}
for i, field in ipairs(ARGV) do
  if KEYS[2 + i] then
    local key, mark = KEYS[2 + i], redis.call("HGET", KEYS[1], field)
    -- Otherwise a router would take the counters for 0, and forget what it must restore.
    noticeEviction(key, field, mark)
    local counters = hasExpired(mark) and {} or redis.call("HGETALL", key)
    groups[i] = counters[1] and cjson.encode(counters) or "[]"
  else
    documents[#documents + 1] = document(field)
  end
end
return { now(), redis.call("HGET", KEYS[1], "change:last"), groups, documents }
`);
