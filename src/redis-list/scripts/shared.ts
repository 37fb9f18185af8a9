/** The version of what a List's metadata holds. */
const FORMAT = 1;

/**
 * refusal(meta, list, owner, returning): why `owner` may not have the List, or nil.
 *   "foreign"   the key holds data that is not paydraw's
 *   "format"    its metadata is of another version
 *   otherwise   the name of its owner
 * `returning` is "1" if the caller has had the key before. It may then reclaim a List that has lost its metadata.
 *
 * claim(meta, owner): marks the List as the owner's.
 */
export const ownership = `
local function refusal(meta, list, owner, returning)
  local found = redis.pcall('HMGET', meta, 'format', 'owner')
  if found.err then return 'foreign' end
  if found[1] and found[1] ~= '${FORMAT}' then return 'format' end
  if found[2] == owner then return nil end
  if found[2] then return found[2] end
  local kind = redis.call('TYPE', list).ok
  if kind ~= 'none' and not (kind == 'list' and returning == '1') then return 'foreign' end
end

local function claim(meta, owner)
  redis.call('HSET', meta, 'format', '${FORMAT}', 'owner', owner)
end
`;

/** hasLength(first, shards, length): whether the Lists from KEYS[first] on hold `length` entries, dealt in turn. */
export const lengths = `
local function hasLength(first, shards, length)
  for shard = 0, shards - 1 do
    if redis.pcall('LLEN', KEYS[first + shard]) ~= math.ceil((length - shard) / shards) then return false end
  end
  return true
end
`;

/**
 * inspect(known), with KEYS the metadata and then the Lists. Gives
 *   { "refused", why }, { "missing" }, or { "whole" or "damaged", revision, channels }, then length and shards.
 * `channels` is left empty when the revision is the `known` one.
 */
export const inspection = `${ownership}${lengths}
local function inspect(known)
  local why = refusal(KEYS[1], KEYS[2], 'pool', known == '' and '0' or '1')
  if why then return { 'refused', why } end
  local meta = redis.call('HMGET', KEYS[1], 'revision', 'length', 'shards')
  local revision, length, shards = meta[1], tonumber(meta[2]), tonumber(meta[3])
  local channels = revision == known and '' or redis.call('HGET', KEYS[1], 'channels')
  if not (revision and length and shards and channels) then return { 'missing' } end
  return { hasLength(2, shards, length) and 'whole' or 'damaged', revision, channels }, length, shards
end
`;

/**
 * append(list, first, nodeSize): pushes the runs in ARGV[first] onwards, each an id and a count.
 *
 * Redis stores a List as nodes of thousands of short ids, and LINDEX scans the node that holds its index. To make
 * the nodes smaller, a spacer too big to share a node is pushed before every `nodeSize` entries, and then removed.
 * The List's content is the same, and LINDEX takes a third of the time.
 */
export const appending = `
local function append(list, first, nodeSize)
  local spacer = nodeSize and string.rep('\\n', 8192)
  local entries, size = {}, 0
  local function push()
    if spacer then
      redis.call('RPUSH', list, spacer, unpack(entries, 1, size))
      redis.call('LREM', list, -1, spacer)
    else
      redis.call('RPUSH', list, unpack(entries, 1, size))
    end
    size = 0
  end
  local full = nodeSize or 2048
  for run = first, #ARGV, 2 do
    local id = ARGV[run]
    for _ = 1, tonumber(ARGV[run + 1]) do
      size = size + 1
      entries[size] = id
      if size == full then push() end
    end
  end
  if size > 0 then push() end
end
`;
