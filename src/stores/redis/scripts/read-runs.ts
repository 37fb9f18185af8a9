import { script } from "../script.js";
import { INDEX_RUNS } from "./index-runs.js";

/**
 * Reads indexes as of one moment, from the run that holds an entry, or would hold it.
 *
 * KEYS: the journal, each index, data.
 * ARGV: the entry, the highest entry to read forward to (empty: read backward), how many runs to read beyond the
 * first, and the indexes' numbers.
 * Gives the runs of each index.
 */
export const readRuns = script(`
${INDEX_RUNS}
applyJournal()
local bound, found = "(" .. ARGV[1] .. "!", {}
local forward = ARGV[2] ~= ""
for i = 1, #ARGV - 3 do
  local key = KEYS[1 + ARGV[3 + i]]
  local runs = redis.call("ZREVRANGEBYLEX", key, bound, "-", "LIMIT", 0, forward and 1 or ARGV[3] + 1)
  if forward then
    for _, run in ipairs(redis.call("ZRANGEBYLEX", key, bound, "(" .. ARGV[2], "LIMIT", 0, ARGV[3])) do runs[#runs + 1] = run end
  end
  found[i] = runs
end
return found
`);
