import { words } from "./index.js";

const labels = new Map(Object.entries(words.fields));

/** A key of the table or of a channel, in the operator's words. */
export function fieldLabel(key: string): string {
  return labels.get(key) ?? key;
}
