import { EPOCH } from "../../store.js";
import { documentField } from "../keys.js";

export const EPOCH_FIELD = documentField(EPOCH);

/**
 * Lua for the documents and groups, which expire by Redis's clock. No key has a time to live, since a
 * `volatile-*` policy would be free to evict it. A script that starts with this has `data` and `expiry` as its
 * first two KEYS.
 */
export const EXPIRY = `
local time
local function now()
  if not time then
    local clock = redis.call("TIME")
    time = clock[1] * 1000 + math.floor(clock[2] / 1000)
  end
  return time
end

local function document(field)
  local keptUntil = redis.call("ZSCORE", KEYS[2], field)
  if keptUntil and tonumber(keptUntil) <= now() then return false end
  return redis.call("HGET", KEYS[1], field)
end

-- A group's mark is its field of data: the time until which it is kept, "inf", or false if there is no group.
local function hasExpired(mark)
  return mark and tonumber(mark) <= now()
end

-- A group that is marked but gone was evicted. Ending the epoch tells every router that data was lost.
local function noticeEviction(key, field, mark)
  if not mark or hasExpired(mark) or redis.call("EXISTS", key) == 1 then return false end
  redis.call("HDEL", KEYS[1], field, "${EPOCH_FIELD}")
  return true
end

-- Comes before each add. It keeps the group half as long again as asked, so that few adds extend its expiry.
local function keepGroup(key, field, mark, keepMs)
  keepMs = keepMs or math.huge
  if mark and tonumber(mark) >= now() + keepMs then return end
  local keptUntil = string.format("%.0f", now() + 1.5 * keepMs)
  redis.call("HSET", KEYS[1], field, keptUntil)
  redis.call("ZADD", KEYS[2], keptUntil, field)
  if hasExpired(mark) then redis.call("DEL", key) end
end
`;
