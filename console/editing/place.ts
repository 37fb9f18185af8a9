import type { Table } from "../../src/table/types.js";
import { fieldLabel } from "../words/field-label.js";

/** Turns the service's "channels[2].caps[0].amount" into the channel's name and the field's label. */
export function placeIn(table: Table | undefined, path: string): string {
  const [, index, key] = /^(?:channels\[(\d+)\]\.?)?(\w*)/.exec(path)!;
  const channel = table?.channels[Number(index)];
  return [channel?.name ?? channel?.id, key && fieldLabel(key)].filter(Boolean).join(" · ");
}
