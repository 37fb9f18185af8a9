import { type Clock, DAY_MS } from "../clock.js";
import type { PaymentState } from "../payments/outcomes.js";
import type { PaymentRecord } from "../payments/record.js";

/** Where routers keep what they share. Pools in one store share nothing. */
export interface Store {
  /** Names the store among others, without credentials. Missing: its data ends with this process. */
  readonly address?: string;
  /** It can lose acknowledged writes in ordinary use, as Redis does at a restart without persistence. */
  readonly isVolatile?: boolean;
  /** How long it keeps finished payments unless the caller says otherwise. Missing: `DEFAULT_SETTLED_MS`. */
  readonly settledMs?: number;
  /** Resolves even when the store is down; rejects, with `invalid_input`, only when it is set up wrongly. */
  open(pool: string, clock: Clock, listener: StoreListener): Promise<PoolStore>;
}

export const DEFAULT_SETTLED_MS = 4 * DAY_MS;
/** The `settledMs` of the disk and SQL stores, which are not bounded by memory. */
export const LONG_SETTLED_MS = 400 * DAY_MS;

export interface StoreListener {
  /** Someone announced a change to these documents. It comes at most once, so polls back it up. */
  pushed(documents: string[]): Promise<void>;
  /** Time to look again: about twice a second, and at once when a connection drops or returns. */
  poll(): Promise<void>;
  /** Something that the operator should mend, such as an eviction policy. */
  warn(message: string): void;
}

/** For a caller that opens a pool only to read and write it. */
export const noListener: StoreListener = { pushed: async () => {}, poll: async () => {}, warn: () => {} };

/**
 * A few atomic steps, with no payment logic in them. A step that cannot be done within the store's deadline
 * rejects with `store_unavailable`, and may or may not have happened. A store never sends a step twice, and
 * answers a write only once it is as durable as the store can make it.
 *
 * A store deletes by itself the finished payments that are past their `keepUntil`, and the documents and
 * counter groups that are past their `keepMs`. It goes by its server's clock for documents and groups, where
 * it has one, and by the clock given to `open` for payments.
 */
export interface PoolStore {
  read(query: Query): Promise<Reading>;

  /** Gives each added counter's new value, or undefined when an expectation failed. */
  change(change: Change): Promise<number[] | undefined>;

  /** The first `limit` kept entries numbered above `after`. */
  readLog(log: string, after: number, limit?: number): Promise<LogPage>;

  /** A finished payment may still be found for a while after its `keepUntil`. */
  readPayment(key: string, fence: Fence): Promise<PaymentReadResult>;

  writePayment(write: PaymentWrite): Promise<PaymentWriteResult>;

  listPayments(query: PaymentQuery): Promise<RecordPage>;

  /** For copying a pool that nobody is using, so it need be neither quick nor as of one moment. */
  contents(): Promise<Contents>;

  /**
   * For a store that shows the live weights to other programs. It keeps them shown, by itself, until the
   * next call, but writes only while the documents in `basis` are as given: a stale router changes nothing.
   */
  mirror?(weights: ReadonlyMap<string, number>, basis: Documents): Promise<void>;

  close(): Promise<void>;
}

/** Texts by name. Undefined is a document that does not exist. */
export type Documents = Record<string, string | undefined>;

export interface Query {
  documents: string[];
  groups?: string[];
  /** A slightly old answer will do, so a replica may give it. It still rejects when the primary is down. */
  staleOk?: boolean;
  /** The router has set its clock by an earlier `now`. A store that gives `now` deletes no payment until it is told so. */
  isClockSet?: boolean;
}

/** The documents and groups are as of one moment, and in the query's order. */
export interface Reading {
  documents: (string | undefined)[];
  /** Each group's counters by name. A counter at 0 may be left out. */
  groups: Map<string, number>[];
  /** The earliest `dueAt` among open payments. */
  nextDueAt: number | undefined;
  /** The time at the primary, from a store on a server. */
  now?: number;
}

/** Routers reuse one object for each counter, so a store may key a cache by its identity. */
export interface Counter {
  readonly group: string;
  readonly name: string;
  /** The whole group is dropped this long after the last add to it, or up to as long again later. Missing: never. */
  readonly keepMs?: number;
}

/** Counters are whole numbers below 2^53, added to in order. One that would go below 0 stops at 0. */
export interface Add {
  counter: Counter;
  amount: number;
}

export interface Change {
  /** Nothing happens unless each of these documents is as given. */
  expect?: Documents;
  set?: Documents;
  /** How long the documents in `set` last. Missing: for ever. */
  keepMs?: number;
  /** Counters that go back to 0 before the adds. */
  reset?: Counter[];
  adds?: Add[];
  /** Entries are numbered from 1, or in a log that was empty from `first`. The newest `keep` stay. */
  append?: { log: string; entry: string; keep: number; first?: number };
  /** Pushes the names in `set` to every other router of the pool. */
  announce?: boolean;
}

export interface LogPage {
  /** The number of the log's newest entry, or 0 for none. */
  last: number;
  /** The number of the first of `entries`, or `last + 1` if there are none. */
  first: number;
  /** Oldest first. */
  entries: string[];
}

/** The names of all that a pool holds besides its payments, in any order. */
export interface Contents {
  documents: Kept[];
  groups: Kept[];
  logs: string[];
}

export interface Kept {
  name: string;
  /** How much longer it lasts. Missing: for ever. */
  keepMs?: number;
}

/** The document that identifies the pool's present epoch. Each loss of data starts a new one. */
export const EPOCH = "epoch";

/** How the text of the `EPOCH` document starts while a copy or a migration is filling the pool. */
export const FILLING = "being filled by ";

/** The counter group with each router's write sequence, named by its `writer` number: "0", "1" and so on. */
export const SEQUENCES = "sequences";

/**
 * What a router knows the store to hold. A store that holds less has lost data, and answers `fenced`. A router
 * keeps one object for as long as its epoch and number last, and its sequences only rise, so a store may check
 * it once for a batch of steps, as it stands at any time between their being asked for and their being sent.
 */
export interface Fence {
  /** The `EPOCH` document must have this text. */
  readonly epoch: string;
  /** Each write, or each batch of writes, raises this router's sequence. */
  readonly writer: number;
  /** By writer: the least that its sequence must be. */
  readonly sequences: readonly number[];
}

export type PaymentReadResult = { kind: "fenced" } | { kind: "read"; record: PaymentRecord | undefined };

export interface PaymentWrite {
  fence: Fence;
  key: string;
  /** The stored record must have this one's `revision`. Undefined: there must be none. */
  expected: PaymentRecord | undefined;
  /** It must be read back with every field, unknown ones too. Undefined deletes the record. */
  record: PaymentRecord | undefined;
  /** Nothing happens if an add would take its counter past its `limit`. No counter is named twice. */
  adds: readonly (Add & { limit?: number })[];
}

/** Checked in this order: the fence, the record, the limits. */
export type PaymentWriteResult =
  | { kind: "fenced" }
  | { kind: "conflict"; record: PaymentRecord | undefined }
  /** `add` is the place of the first add that did not fit, and `value` its counter's value. */
  | { kind: "refused"; add: number; value: number }
  /** `values` are the added counters' values after this write, or after the batch that it was in. */
  | { kind: "written"; sequence: number; values: readonly number[] };

/** The times that payments are listed by: see `listing.ts`. */
export type PaymentOrder = "routedAt" | "dueAt" | "followUpAt";

/** Payments are in order of their time, then of their key. */
export interface Position {
  at: number;
  key: string;
}

export interface PaymentFilter {
  state?: PaymentState;
  /** Some attempt was on this channel. */
  channel?: string;
  merchant?: string;
  /** Some attempt is open. */
  isOpen?: true;
  needsAttention?: true;
}

export interface PaymentQuery extends PaymentFilter {
  /** Payments that have no such time are left out. Only `routedAt` is used with a filter, or newest first. */
  order: PaymentOrder;
  newestFirst?: boolean;
  /** The earliest and the latest time, both included. */
  from?: number;
  to?: number;
  /** Where the page before ended. It is never before the start of the range. */
  after?: Position;
  limit: number;
}

/** A store that has to search may give a short page, or an empty one, so as not to hold up other steps. */
export interface RecordPage {
  records: PaymentRecord[];
  /** The `after` for the next page. Missing: there is no more. */
  next?: Position;
}
