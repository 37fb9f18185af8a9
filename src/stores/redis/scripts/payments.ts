import { script } from "../script.js";
import { EPOCH_FIELD, EXPIRY } from "./expiry.js";

/**
 * Reads a batch of payment records, and makes all of the batch's writes or none of them.
 *
 * KEYS: data, expiry, sequences, the journal, each group.
 * ARGV: the JSON of a `BatchPlan`, the edits to the indexes, and a line for each payment: its new record, or
 * nothing if it is read or deleted.
 * Gives a `BatchReply`, or nil when the store is behind the fence.
 */
export const payments = script(`
local plan = cjson.decode(ARGV[1])
local fields, expected, adds = plan.fields, plan.expected, plan.adds
local stored = redis.call("HMGET", KEYS[1], "${EPOCH_FIELD}", unpack(fields))
if plan.epoch then
  if stored[1] ~= plan.epoch then return false end
  if plan.writers[1] then
    for i, sequence in ipairs(redis.call("HMGET", KEYS[3], unpack(plan.writers))) do
      if (tonumber(sequence) or 0) < plan.sequences[i] then return false end
    end
  end
end

local fits, found = true, {}
for i = 1, #expected do
  local record, start = stored[i + 1], expected[i]
  if start == true or start ~= (record and record:sub(1, start and #start or 0)) then
    found[#found + 1] = { fields[i], record }
    fits = fits and start == true
  end
end

${EXPIRY}
-- The groups' fields follow the payments' keys, so their marks have been read too.
local groups, values = #KEYS - 4, {}
local function groupAt(g) return KEYS[4 + g], fields[#expected + g], stored[#expected + g + 1] end
if groups > 0 and redis.call("EXISTS", unpack(KEYS, 5)) < groups then
  for g = 1, groups do
    if noticeEviction(groupAt(g)) then return false end
  end
end
for i, limited in ipairs(plan.limited) do
  local key, _, mark = groupAt(limited.group)
  values[i] = not hasExpired(mark) and tonumber(redis.call("HGET", key, limited.name)) or 0
  fits = fits and values[i] <= limited.ceiling
end
if not (fits and plan.writes) then return { found, values } end

-- A full Redis refuses only a script's first write, and never a deletion. So a router's batch fails here or not at
-- all, while the store's own deletions, which have no fence, still go through.
local sequence = plan.epoch and redis.call("HINCRBY", KEYS[3], plan.writer, "1") or 0
local lines, from, set, size = ARGV[3], 1, {}, 0
for i = 1, #expected do
  local to = lines:find("\\n", from, true)
  if to > from then
    set[size + 1], set[size + 2], size = fields[i], lines:sub(from, to - 1), size + 2
  elseif expected[i] ~= true then
    redis.call("HDEL", KEYS[1], fields[i])
  end
  from = to + 1
end
if size > 0 then redis.call("HSET", KEYS[1], unpack(set)) end
if ARGV[2] ~= "" then redis.call("APPEND", KEYS[4], ARGV[2]) end

local count = 0
for g = 1, groups do
  local key, field, mark = groupAt(g)
  local sums = adds[g]
  keepGroup(key, field, mark, plan.keepMs[g])
  for i = 1, #sums, 3 do
    local name, floor = sums[i], sums[i + 2]
    local value = redis.call("HINCRBY", key, name, sums[i + 1])
    if value < floor then redis.call("HSET", key, name, string.format("%d", floor)) end
    count = count + 1
    values[count] = math.max(value, floor)
  end
end
return { found, values, sequence }
`);
