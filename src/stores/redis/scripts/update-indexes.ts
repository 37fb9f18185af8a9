import { indexNumber } from "../keys.js";
import { script } from "../script.js";
import { INDEX_RUNS } from "./index-runs.js";

/**
 * Brings the indexes up to date.
 *
 * KEYS: the journal, each index, data.
 * Gives the first run of the due index, or nil.
 */
export const updateIndexes = script(`
${INDEX_RUNS}
applyJournal()
return redis.call("ZRANGE", KEYS[1 + ${indexNumber("due")}], 0, 0)[1]
`);
