import { asShown } from "../../src/apps/server/as-shown.js";
import { limits } from "../../src/limits.js";
import type { FleetEvent, HistoryEntry, Status } from "../../src/router/types.js";
import { api, type Session, type VersionedTable } from "../service/api.js";
import { asServiceError } from "../service/request.js";
import { readAddress } from "../shell/route.js";

/** All that the console knows of the pool, as of `seenAt`. */
export interface Fleet extends VersionedTable {
  session: Session;
  status: Status;
  /** Set where `status` has this merchant's channels alone. */
  merchant: string | undefined;
  /** The history's first page, newest first. A merchant's token gets none. */
  history: HistoryEntry[];
  /** Where the history's next page begins, if it has one. */
  olderHistory: number | undefined;
  /** Oldest first. */
  events: FleetEvent[];
  seenAt: number;
}

/** Asks only for what may have changed since `last`. */
export async function readFleet(last: Fleet | undefined): Promise<Fleet> {
  const session = last?.session ?? (await api.session());
  const { status, merchant } = await readStatus(session.merchant ?? readAddress().merchant);
  // After a failover the same version number may stand for another table.
  const known = last?.status.degraded === status.degraded ? last : undefined;
  const { history: entries = [], olderHistory: next, events: lastEvents = [] } = last ?? {};
  const lastHistory = { history: entries, ...(next && { next }) };
  const [{ table, version }, { history, next: olderHistory }, events] = await Promise.all([
    known?.version === status.version ? known : readTable(session, status),
    session.merchant !== undefined || known?.history[0]?.version === status.version
      ? lastHistory
      : fromStore(status, lastHistory, () => api.history()),
    fromStore(status, lastEvents, readEvents),
  ]);
  const shown = { ...status, channels: status.channels.map(asShown) };
  return {
    session,
    status: shown,
    merchant,
    table,
    version,
    history,
    olderHistory,
    events,
    seenAt: Date.now(),
  };
}

/** A link may name a merchant that this table cannot have, and then all is shown. */
async function readStatus(merchant: string | undefined): Promise<Pick<Fleet, "status" | "merchant">> {
  try {
    return { status: await api.status(merchant), merchant };
  } catch (error) {
    if (merchant === undefined || asServiceError(error).status !== 400) throw error;
    return readStatus(undefined);
  }
}

/** A merchant's token may not read the table, so it gets an outline made of what it does see. */
async function readTable({ merchant, timezone }: Session, status: Status): Promise<VersionedTable> {
  if (merchant === undefined) return api.table();
  const channels = status.channels.map(({ id, name }) => ({ id, name, merchant: [merchant] }));
  return { table: { timezone, channels }, version: status.version };
}

/** While the store is unavailable, gives what was last read from it. */
async function fromStore<T>(status: Status, last: T, read: (last: T) => Promise<T>): Promise<T> {
  if (status.degraded) return last;
  try {
    return await read(last);
  } catch (error) {
    if (asServiceError(error).code === "store_unavailable") return last;
    throw error;
  }
}

async function readEvents(known: FleetEvent[]): Promise<FleetEvent[]> {
  const newest = known.at(-1);
  if (!newest) return (await api.events(0)).events;
  // The newest is asked for again: when it is gone, the store was reset and numbers events afresh.
  const [again, ...fresh] = (await api.events(newest.number - 1)).events;
  if (again?.at !== newest.at) return readEvents([]);
  return fresh.length === 0 ? known : [...known, ...fresh].slice(-limits.events);
}
