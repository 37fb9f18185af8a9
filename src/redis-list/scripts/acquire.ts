import { script } from "../../stores/redis/script.js";
import { inspection } from "./shared.js";

/**
 * Makes the caller the pool's only writer for a while, and clears what an earlier one left half built.
 * The first writer to be refused gets the lease next, so that a busy writer cannot starve the others.
 *
 * KEYS  the metadata, the 16 Lists, their 16 staging keys, the lease, the next writer
 * ARGV  the revision that the caller knows (or ""), its token, the lease in ms, how long it stays next in ms
 * Gives nil when the caller must wait, else { Redis's time in µs, what `inspect` gives }.
 */
export const acquire = script(`${inspection}
local lease, nextWriter, token = KEYS[34], KEYS[35], ARGV[2]
local found = inspect(ARGV[1])
if found[1] ~= 'refused' then
  if (redis.call('GET', nextWriter) or token) ~= token then return nil end
  if (redis.call('GET', lease) or token) ~= token then
    redis.call('SET', nextWriter, token, 'PX', ARGV[4])
    return nil
  end
  redis.call('SET', lease, token, 'PX', ARGV[3])
  redis.call('UNLINK', nextWriter, unpack(KEYS, 18, 33))
end
local time = redis.call('TIME')
return { time[1] * 1000000 + time[2], found }
`);
