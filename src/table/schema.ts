import { checkTable, fieldName } from "./check.js";
import type { Table } from "./types.js";

export type { ChannelPatch, TableInput } from "./input.js";
export { channelPatchSchema } from "./schema/channel.js";
export { tableSchema } from "./schema/table.js";

/** A checked copy of the input. Fails with `invalid_table`, listing every problem. */
export function parseTable(input: unknown): Table {
  return checkTable(input, (path) => (path.length > 0 ? { field: fieldName(path) } : {}));
}
