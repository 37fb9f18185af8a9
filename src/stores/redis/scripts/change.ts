import { script } from "../script.js";
import { EXPIRY } from "./expiry.js";

/**
 * Sets documents, adds to counters and appends to a log, if the expected documents are as given.
 *
 * KEYS: data, expiry, then every key that the plan names, by its place in KEYS.
 * ARGV: the plan as JSON, then every text that it names, by its place in ARGV (0: no such document).
 *   { revision, expect: [{ field, text }], set: [{ field, text }], keepMs?,
 *     adds: [{ key, field, keepMs?, name, amount? }], append?: { field, entries, last, text, keep, first },
 *     publish?: [channel, message] }
 *   An add with no amount puts its counter back to 0.
 * Gives: nil when an expectation failed, else each counter's value after its add.
 */
export const change = script(`
${EXPIRY}
local plan = cjson.decode(ARGV[1])
for _, expected in ipairs(plan.expect) do
  if document(expected.field) ~= (ARGV[expected.text] or false) then return false end
end

-- A full Redis refuses only a script's first write, and never a deletion. So this write comes first.
redis.call("HSET", KEYS[1], "change:last", plan.revision)

local values = {}
for i, add in ipairs(plan.adds) do
  local key, mark = KEYS[add.key], redis.call("HGET", KEYS[1], add.field)
  keepGroup(key, add.field, not noticeEviction(key, add.field, mark) and mark, add.keepMs)
  local value = add.amount and (redis.call("HGET", key, add.name) or 0) + add.amount or 0
  values[i] = string.format("%d", math.max(0, value))
  redis.call("HSET", key, add.name, values[i])
end

for _, set in ipairs(plan.set) do
  local text = ARGV[set.text]
  if text then
    redis.call("HSET", KEYS[1], set.field, text)
    redis.call("ZADD", KEYS[2], plan.keepMs and now() + plan.keepMs or "inf", set.field)
  else
    redis.call("HDEL", KEYS[1], set.field)
    redis.call("ZREM", KEYS[2], set.field)
  end
end

local append = plan.append
if append then
  if redis.call("INCR", KEYS[append.last]) == 1 then redis.call("SET", KEYS[append.last], append.first) end
  redis.call("ZADD", KEYS[2], "inf", append.field)
  redis.call("RPUSH", KEYS[append.entries], ARGV[append.text])
  redis.call("LTRIM", KEYS[append.entries], -append.keep, -1)
end

-- The change stands even for a user who may not publish: polls will carry it.
if plan.publish then redis.pcall("PUBLISH", unpack(plan.publish)) end
return values
`);
