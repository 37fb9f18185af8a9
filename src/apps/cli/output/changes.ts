import type { TableChange } from "../../../table/changes.js";
import { defaultValues } from "../../../table/changes.js";
import { isReordered } from "../../../table/parts.js";
import { grouped } from "./figures.js";
import { plain } from "./text.js";

const LONGEST_VALUE = 100;
const LEAD_IN = 30;
const MOST_IDS = 20;

/**
 * The differences between two tables, one to a line. Adding or removing a key that has its default value is not listed.
 */
export function changeLines(changes: TableChange[]): string[] {
  const whole = changes.filter(({ field }) => field === undefined);
  const added = whole.filter(({ to }) => to !== undefined);
  const removed = whole.filter(({ to }) => to === undefined);
  return [...idLine(added, "added"), ...idLine(removed, "removed"), ...changes.flatMap(fieldLine)];
}

/** A value of a table as YAML writes it on one line. */
export function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (typeof value !== "object" || value === null) return plain(String(value));
  const entries = Object.entries(value).map(([key, each]) => `${plain(key)}: ${inline(each)}`);
  return `{ ${entries.join(", ")} }`;
}

function idLine(changes: TableChange[], verb: string): string[] {
  if (changes.length === 0) return [];
  const ids = changes.slice(0, MOST_IDS).map(({ channel }) => plain(channel!));
  const more = changes.length > MOST_IDS ? ` and ${grouped(changes.length - MOST_IDS)} more` : "";
  return [`${ids.join(", ")}${more} ${verb}`];
}

function fieldLine({ channel, field, from, to }: TableChange): string[] {
  if (field === undefined) return [];
  if (channel === undefined && field === "channels")
    return isReordered(from as string[], to as string[]) ? ["channels reordered"] : [];
  const unset = defaultValues.get(field) ?? "(none)";
  const [before, after] = [inline(from ?? unset), inline(to ?? unset)];
  if (defaultValues.has(field) && before === after) return [];

  // Long values are shown from just before where they differ.
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = same > LONGEST_VALUE - LEAD_IN ? same - LEAD_IN : 0;
  const subject = channel === undefined ? field : `${channel} ${field}`;
  return [`${plain(subject)}: ${excerpt(before, start)} → ${excerpt(after, start)}`];
}

function excerpt(text: string, start: number): string {
  const end = start + LONGEST_VALUE;
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${text.length > end ? "…" : ""}`;
}
