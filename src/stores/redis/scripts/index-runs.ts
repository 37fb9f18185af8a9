import { EPOCH_FIELD } from "./expiry.js";

/** A member of a sorted set costs Redis about 100 bytes beside its text, so this many entries share one. */
const RUN_LENGTH = 16;

/**
 * Lua for the indexes. An index is a sorted set of runs, all with the score 0, which do not overlap. A run is a
 * few entries in order, each followed by a space.
 *
 * A write only appends its edits to a journal, which costs far less than finding and rewriting their runs. Whoever
 * reads an index first calls `applyJournal()`, from a script whose KEYS are `PoolKeys.indexes`. An edit is
 * the index's number, an entry, a space, and "+" to add it or "-" to remove it.
 */
export const INDEX_RUNS = `
-- A sorted set goes by bytes, but Lua's own comparison follows the server's locale.
local byBytes = "a" < "B" and function(a, b)
  local i = 1
  while i <= #a and a:byte(i) == b:byte(i) do i = i + 1 end
  return (a:byte(i) or 0) < (b:byte(i) or 0)
end or nil
local precedes = byBytes or function(a, b) return a < b end

local function runAfter(key, entry)
  return redis.call("ZRANGEBYLEX", key, "(" .. entry .. "!", "+", "LIMIT", "0", "1")[1]
end

local function runOf(key, entry)
  return redis.call("ZREVRANGEBYLEX", key, "(" .. entry .. "!", "-", "LIMIT", "0", "1")[1] or runAfter(key, entry)
end

local function editIndex(key, signs)
  local edited = {}
  for entry in pairs(signs) do edited[#edited + 1] = entry end
  table.sort(edited, byBytes)

  local e = 1
  while edited[e] do
    local run = runOf(key, edited[e])
    local nextRun = run and edited[e + 1] and runAfter(key, run)
    local firstOfNext = nextRun and nextRun:match("[^ ]+")
    local old = (run or ""):gmatch("[^ ]+")
    local kept, entries, size = old(), {}, 0
    repeat
      local entry = edited[e]
      while kept and precedes(kept, entry) do size = size + 1 entries[size] = kept kept = old() end
      if kept == entry then kept = old() end
      if signs[entry] ~= "-" then size = size + 1 entries[size] = entry end
      e = e + 1
    until not edited[e] or (firstOfNext and not precedes(edited[e], firstOfNext))
    local isAppended = not kept
    while kept do size = size + 1 entries[size] = kept kept = old() end

    -- Runs are left full where entries come in order, and with room to spare elsewhere.
    local length = isAppended and ${RUN_LENGTH} or math.ceil(size / math.ceil(size / ${RUN_LENGTH}))
    if run then redis.call("ZREM", key, run) end
    for first = 1, size, length do
      redis.call("ZADD", key, "0", table.concat(entries, " ", first, math.min(size, first + length - 1)) .. " ")
    end
  end
end

local function countIndexes()
  return redis.call("EXISTS", unpack(KEYS, 2, #KEYS - 1))
end

-- It leaves "#" in the journal, and in data the number of indexes that exist. Nothing else removes either, so
-- if one is missing, a key was evicted. Ending the epoch tells every router that data was lost.
local function applyJournal()
  local data, journal = KEYS[#KEYS], redis.call("GET", KEYS[1]) or ""
  local start = journal:sub(1, 1) == "#" and 2 or 1
  local count = redis.call("HGET", data, "indexes")
  if count and (start == 1 or countIndexes() < tonumber(count)) then
    redis.call("HDEL", data, "indexes", "${EPOCH_FIELD}")
  end
  if start > #journal then return end

  -- A full Redis allows this deletion, and after it the rest of the script's writes.
  redis.call("DEL", KEYS[1])
  local signsByIndex = {}
  -- A plain search is several times quicker than a pattern.
  while start < #journal do
    local space = journal:find(" ", start, true)
    local index, entry, sign = journal:sub(start, start), journal:sub(start + 1, space - 1), journal:sub(space + 1, space + 1)
    start = space + 2
    local signs = signsByIndex[index] or {}
    signsByIndex[index] = signs
    -- An entry that comes and goes within the journal needs no edit, unless it was there before.
    local last = signs[entry]
    if last == "+" and sign == "-" then signs[entry] = nil
    elseif last and last ~= "+" and sign == "+" then signs[entry] = "again"
    else signs[entry] = sign end
  end
  for index, signs in pairs(signsByIndex) do editIndex(KEYS[1 + index], signs) end
  redis.call("SET", KEYS[1], "#")
  redis.call("HSET", data, "indexes", countIndexes())
end
`;
