import { randomBytes } from "node:crypto";
import { PaydrawError } from "../errors.js";
import { momentOf, startOfDay } from "../table/calendar.js";
import type { Table } from "../table/types.js";

const FORMAT = 1;

/** Identifies a version of the table. It is small, so that polling it is cheap. */
export interface VersionHeader {
  format: number;
  version: number;
  /** Random. After a failover a version's number may be used again, but its id never is. */
  id: string;
  /** When it was made. An edit is always later than what it edits, whatever the clocks say. */
  at: number;
  /** It came from a router's `table` option, and no operator has touched it. */
  seed: boolean;
  secret: string;
  /** After a change of time zone, caps go on counting in `day` until the new zone's next midnight. */
  capDay?: { day: number; until: number };
}

export interface TableVersion {
  head: VersionHeader;
  table: Table;
}

/** Version 0 until a store has taken it. */
export function draftOf(table: Table, secret: string = randomBytes(16).toString("base64url")): TableVersion {
  return { head: { format: FORMAT, version: 0, id: newId(), at: 0, seed: true, secret }, table };
}

export function editOf(live: TableVersion, table: Table, version: number, now: number): TableVersion {
  const head = { ...live.head, version, id: newId(), at: Math.max(now, live.head.at + 1), seed: false };
  if (table.timezone !== live.table.timezone) {
    // It may be another date in the new zone, and that date's caps would start empty.
    head.capDay = {
      day: capDayOf(live, now),
      until: startOfDay(momentOf(now, table.timezone).day + 1, table.timezone),
    };
  }
  return { head, table };
}

/** The day that caps count in now, in days since 1970. */
export function capDayOf({ head: { capDay }, table }: TableVersion, now: number): number {
  return capDay && now < capDay.until ? capDay.day : momentOf(now, table.timezone).day;
}

/** Whether this router's version should replace the store's. The order is total, so routers cannot undo each other. */
export function supersedes(held: VersionHeader, stored: VersionHeader): boolean {
  if (held.seed !== stored.seed) return stored.seed;
  // A second seed means that the store lost the first, which the fleet is running on.
  return held.seed ? held.at < stored.at : held.at > stored.at;
}

/**
 * As `supersedes`, for a version from a snapshot file. A seed from a file never wins. Nor does a table whose secret
 * differs from that of an operator's table in the store, since it belongs to another pool or to a deleted one.
 */
export function fileSupersedes(saved: VersionHeader, stored: VersionHeader): boolean {
  return !saved.seed && (stored.seed || (saved.secret === stored.secret && supersedes(saved, stored)));
}

export function checkHeader(head: VersionHeader): VersionHeader {
  if (head?.format === FORMAT) return head;
  throw new PaydrawError(
    "invalid_input",
    `The table is stored in format ${head?.format}, which this paydraw cannot read.`,
  );
}

function newId(): string {
  return randomBytes(9).toString("base64url");
}
