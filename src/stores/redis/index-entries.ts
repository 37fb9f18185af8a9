import { needsAttention } from "../../payments/attention.js";
import type { PaymentRecord } from "../../payments/record.js";
import { timeIn } from "../listing.js";
import type { Position } from "../store.js";
import { INDEXES, type Index, indexNumber } from "./keys.js";

/** An entry, and the index that has it. */
export interface Listed {
  index: Index;
  entry: string;
}

/** A record's time in each index that it is in. Most records are in two. */
export function timesOf(record: PaymentRecord | undefined): Record<Index, number | undefined> {
  const routedAt = record && timeIn.routedAt(record);
  const due = record && timeIn.dueAt(record);
  return {
    open: due === undefined ? undefined : routedAt,
    finished: due === undefined ? routedAt : undefined,
    attention: record && needsAttention(record) ? routedAt : undefined,
    due,
    followUp: record && timeIn.followUpAt(record),
    keepUntil: due === undefined ? record?.keepUntil : undefined,
  };
}

/** What writing `after` over `before` adds to the journal. */
export function indexEdits(
  key: string,
  before: PaymentRecord | undefined,
  after: PaymentRecord | undefined,
): string {
  const [was, is] = [timesOf(before), timesOf(after)];
  let edits = "";
  for (const index of INDEXES) {
    const [from, to] = [was[index], is[index]];
    if (from === to) continue;
    if (from !== undefined) edits += removal({ index, entry: entryOf(from, key) });
    if (to !== undefined) edits += `${indexNumber(index)}${entryOf(to, key)} +`;
  }
  return edits;
}

export function removal({ index, entry }: Listed): string {
  return `${indexNumber(index)}${entry} -`;
}

/** An entry starts with the letter whose place here is the number of digits in its time. */
const LENGTHS = "_abcdefghijklmnop";

/** A position as text that sorts in the same order, such as "m1798872482000" followed by the key. */
export function entryOf(at: number, key: string): string {
  const digits = `${Math.min(Math.max(0, Math.floor(at)), Number.MAX_SAFE_INTEGER)}`;
  return LENGTHS[digits.length] + digits + key;
}

/** Reads an entry. Given a whole run, it still gives the right time, which is that of the run's first entry. */
export function positionOf(entry: string): Position {
  const keyStart = 1 + LENGTHS.indexOf(entry[0]!);
  return { at: Number(entry.slice(1, keyStart)), key: entry.slice(keyStart) };
}
