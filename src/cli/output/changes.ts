import type { TableChange } from "../../table/changes.js";
import { plain } from "./text.js";

const LONGEST_VALUE = 100;
const defaults = new Map([
  ["status", "(active)"],
  ["strategy", "(weighted)"],
]);

/** One difference between two tables, in one line. */
export function describeChange({ channel, field, from, to }: TableChange): string {
  if (field === undefined) return plain(`${channel} ${to === undefined ? "removed" : "added"}`);
  if (channel === undefined && field === "channels") return "channels reordered";
  const subject = channel === undefined ? field : `${channel} ${field}`;
  const unset = defaults.get(field) ?? "(none)";
  return `${plain(subject)}: ${shown(from ?? unset)} → ${shown(to ?? unset)}`;
}

function shown(value: unknown): string {
  const text = plain(typeof value === "string" ? value : JSON.stringify(value));
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 1)}…` : text;
}
