import { setImmediate as nextTurn } from "node:timers/promises";
import { defaultAuthor } from "../author.js";
import { invalid, PaydrawError } from "../errors.js";
import { limits } from "../limits.js";
import type { Change, PoolStore } from "../stores/store.js";
import { type TableChange, trimLists, undoChanges } from "../table/changes.js";
import type { Table } from "../table/types.js";
import type { TableVersion } from "./table-version.js";

// The history stores each version's changes, not whole tables. An old table is rebuilt by undoing them from the live
// one.

const LOG = "history";
const FORMAT = 1;

/** One step of the store reads about this much text, so that payments never wait long behind it. */
const READ_AT_ONCE = { length: 250_000, entries: 16 };
const CHANGES_PER_PAGE = 10_000;

export interface HistoryEntry {
  version: number;
  /** ISO 8601. */
  at: string;
  by: string;
  action: "seed" | "apply" | "update" | "rollback" | "restore";
  /** With `rollback`: the version whose table was made live again. */
  rolledBackTo?: number;
  changes: TableChange[];
}

export interface HistoryPage {
  /** Only versions below this one. */
  before?: number;
  /** At most this many, and fewer where they are very large. Missing: all that are kept. */
  limit?: number;
}

export type AuditEntry = Pick<HistoryEntry, "action" | "rolledBackTo" | "changes"> & { by?: string };

export function historyEntry(
  version: number,
  now: number,
  { action, changes, rolledBackTo, by = defaultAuthor() }: AuditEntry,
): Change["append"] {
  return {
    log: LOG,
    entry: JSON.stringify([FORMAT, version, now, by, action, changes.map(trimLists), rolledBackTo]),
    keep: limits.historyVersions,
  };
}

/** Newest first. */
export async function readHistory(store: PoolStore, { before, limit }: HistoryPage): Promise<HistoryEntry[]> {
  for (const [field, value] of Object.entries({ before, limit })) {
    if (value !== undefined && !(Number.isInteger(value) && value >= 1))
      throw invalid("invalid_input", [{ field, message: "must be a whole number, from 1" }]);
  }
  const page: HistoryEntry[] = [];
  let changes = 0;
  for await (const entry of entriesBefore(store, before)) {
    page.push(entry);
    changes += entry.changes.length;
    if (limit !== undefined && (page.length >= limit || changes >= CHANGES_PER_PAGE)) break;
  }
  return page;
}

/** A table, and from when it was live. */
interface PastTable {
  version: number;
  since: number;
  table: Table;
}

/** Yields the live table and then each earlier one. The oldest is yielded again, with `since` at minus infinity. */
export async function* pastTables(store: PoolStore, live: TableVersion): AsyncGenerator<PastTable> {
  let oldest = { version: live.head.version, table: live.table };
  let undone: TableChange[] = [];
  for await (const { version, at, changes } of entriesBefore(store, live.head.version + 1)) {
    oldest = { version, table: undoChanges(oldest.table, undone) };
    undone = changes;
    yield { ...oldest, since: Date.parse(at) };
  }
  yield { ...oldest, since: Number.NEGATIVE_INFINITY };
}

export async function tableAt(store: PoolStore, live: TableVersion, version: number): Promise<Table> {
  let oldest = live.head.version;
  for await (const past of pastTables(store, live)) {
    if (past.version === version) return past.table;
    oldest = past.version;
  }
  throw new PaydrawError(
    "unknown_version",
    `There is no version ${version}. The history runs from ${oldest} to ${live.head.version}.`,
  );
}

async function* entriesBefore(store: PoolStore, before: number | undefined): AsyncGenerator<HistoryEntry> {
  let last = await lastBefore(store, before);
  let newer: number | undefined;
  for (let count = 1; last > 0; await nextTurn()) {
    const after = Math.max(0, last - count);
    const { first, entries } = await store.readLog(LOG, after, last - after);
    // If the oldest entries have been trimmed, the store returns later ones, which have been yielded already.
    const wanted = entries.slice(0, Math.max(0, last - first + 1));
    for (const entry of wanted.map(parseEntry).reverse()) {
      // A seed that an operator then applied unchanged has two entries for one version. Only the operator's is shown.
      if (entry.action !== "seed" || entry.version !== newer) yield entry;
      newer = entry.version;
    }
    last = first > after + 1 ? 0 : after;
    const longest = Math.max(1, ...wanted.map(({ length }) => length));
    count = Math.max(1, Math.min(2 * count, READ_AT_ONCE.entries, Math.floor(READ_AT_ONCE.length / longest)));
  }
}

/** The number of the newest entry below a version, by binary search. */
async function lastBefore(store: PoolStore, before: number | undefined): Promise<number> {
  const { first, last } = await store.readLog(LOG, 0, 1);
  if (before === undefined) return last;
  let [low, high] = [first - 1, last];
  // The newest is tried first, since that is mostly the one.
  for (let middle = high; low < high; middle = (low + high + 1) >> 1) {
    const [entry] = (await store.readLog(LOG, middle - 1, 1)).entries;
    if (entry !== undefined && parseEntry(entry).version < before) low = middle;
    else high = middle - 1;
  }
  return low;
}

function parseEntry(text: string): HistoryEntry {
  const [, version, at, by, action, changes, rolledBackTo] = JSON.parse(text);
  return {
    version,
    at: new Date(at).toISOString(),
    by,
    action,
    ...(rolledBackTo && { rolledBackTo }),
    changes,
  };
}
