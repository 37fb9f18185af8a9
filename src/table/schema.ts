import { checkEdit, checkTable, fieldName, type Locate } from "./check.js";
import { hasReversedSign } from "./instant.js";
import { isMapping } from "./json.js";
import type { Table } from "./types.js";

export type { ChannelInput, ChannelPatch, TableInput } from "./input.js";
export { channelPatchSchema, channelSchema } from "./schema/channel.js";
export { tableSchema } from "./schema/table.js";

/**
 * A checked copy of the input. Fails with `invalid_table`, listing every problem.
 * `stored` is the table that a pool holds. A zone such as Etc/GMT+8 may stay in it, but cannot be given anew.
 */
export function parseTable(input: unknown, stored?: Pick<Table, "timezone">): Table {
  return keepingZone(input, stored, (table) => checkTable(table, locate));
}

/** The same, for a table that is to replace `live`. The result shares the unchanged channels and rules with `live`. */
export function parseEdit(input: unknown, live: Table): Table {
  return keepingZone(input, live, (table) => checkEdit(table, live, locate));
}

function keepingZone(
  input: unknown,
  stored: Pick<Table, "timezone"> | undefined,
  check: (input: unknown) => Table,
): Table {
  const timezone = stored?.timezone;
  if (timezone && hasReversedSign(timezone) && isMapping(input) && input.timezone === timezone)
    return { ...check({ ...input, timezone: "UTC" }), timezone };
  return check(input);
}

const locate: Locate = (path) => (path.length > 0 ? { field: fieldName(path) } : {});
