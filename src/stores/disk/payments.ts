import type { Key } from "lmdb";
import { needsAttention } from "../../payments/attention.js";
import { paymentStates } from "../../payments/outcomes.js";
import { type PaymentRecord, stateOf } from "../../payments/record.js";
import { isFinished, matches, precedes, timeIn } from "../listing.js";
import type { PaymentFilter, PaymentQuery, Position, RecordPage } from "../store.js";
import type { Database } from "./database.js";
import type { DataFile } from "./file.js";
import { digest, rangeOf } from "./keys.js";

/** Bounds how long one page holds up the event loop. */
const LONGEST_PAGE = 1000;
/** Node's thread pool has four threads, and commits need one. */
const PREFETCHING_THREADS = 3;

type IndexKey = [list: string, at: number, key: string];

/** All that a search can ask of a payment besides its merchant and channels. Each payment has just one. */
interface Status {
  state: PaymentFilter["state"];
  isOpen: boolean;
  needsAttention: boolean;
}

const STATUSES: Status[] = paymentStates.flatMap((state) =>
  [false, true].flatMap((isOpen) =>
    [false, true].map((needsAttention) => ({ state, isOpen, needsAttention })),
  ),
);

/**
 * One pool's payments. Records are filed by the time of their routing, so new ones share a few pages and an
 * export reads the file in order. There is an index for each status, alone and with each merchant, channel and
 * both. A search merges the indexes of the statuses that it wants, and so reads no record that it leaves out.
 */
export class DiskPayments {
  readonly #database: Database;
  readonly #pool: string;
  readonly #lists: Record<"payment" | "routedAt" | "dueAt" | "followUpAt" | "keepUntil", string>;

  constructor(database: Database, pool: string) {
    this.#database = database;
    this.#pool = pool;
    this.#lists = {
      payment: digest(pool, "payment"),
      routedAt: digest(pool, "routedAt"),
      dueAt: digest(pool, "dueAt"),
      followUpAt: digest(pool, "followUpAt"),
      keepUntil: digest(pool, "keepUntil"),
    };
  }

  get #entries(): DataFile["entries"] {
    return this.#database.file.entries;
  }

  get(key: string): PaymentRecord | undefined {
    const at = this.#entries.get([this.#lists.payment, key]) as number | undefined;
    return at === undefined ? undefined : this.#recordAt({ at, key });
  }

  /** `old` must be what is stored now. */
  set(key: string, old: PaymentRecord | undefined, record: PaymentRecord | undefined): void {
    const { payment, routedAt } = this.#lists;
    const entries = this.#entries;
    const wasAt = old && timeIn.routedAt(old);
    const at = record && timeIn.routedAt(record);
    if (at !== wasAt) {
      if (wasAt !== undefined) entries.removeSync([routedAt, wasAt, key]);
      if (at === undefined) entries.removeSync([payment, key]);
      else entries.putSync([payment, key], at);
    }
    if (at !== undefined) entries.putSync([routedAt, at, key], record);

    const before = this.#indexesOf(old);
    const after = this.#indexesOf(record);
    for (const [list, time] of before) if (after.get(list) !== time) entries.removeSync([list, time, key]);
    for (const [list, time] of after) if (before.get(list) !== time) entries.putSync([list, time, key], 0);
  }

  nextDueAt(): number | undefined {
    const [first] = this.#entries.getKeys({ ...rangeOf(this.#lists.dueAt), limit: 1 });
    return first && positionOf(first as IndexKey).at;
  }

  /** The keys of finished payments that are past their `keepUntil`. */
  expired(now: number, limit: number): string[] {
    return this.#positions(this.#lists.keepUntil, { to: now, limit }).map(({ key }) => key);
  }

  async list(query: PaymentQuery): Promise<RecordPage> {
    const { order } = query;
    const limit = Math.min(query.limit, LONGEST_PAGE);
    const positions = await this.#database.read(() => this.#find({ ...query, limit }));
    await this.#prefetch(
      positions.map(({ at, key }) =>
        order === "routedAt" ? [this.#lists.routedAt, at, key] : [this.#lists.payment, key],
      ),
    );
    const records = await this.#database.read(() =>
      positions.flatMap((position) => {
        const record = order === "routedAt" ? this.#recordAt(position) : this.get(position.key);
        // It may have changed since it was found.
        return record && timeIn[order](record) === position.at && matches(record, query) ? record : [];
      }),
    );
    return positions.length < limit ? { records } : { records, next: positions.at(-1) };
  }

  #find(query: PaymentQuery): Position[] {
    const { newestFirst, limit } = query;
    const direction = newestFirst ? -1 : 1;
    let found: Position[] = [];
    for (const list of this.#listsFor(query)) {
      // Once the page is full, nothing beyond its end can be on it.
      const end = found[limit - 1]?.at;
      const bound = end === undefined ? {} : newestFirst ? { from: end } : { to: end };
      const more = this.#positions(list, { ...query, ...bound });
      if (more.length > 0)
        found = [...found, ...more].sort((a, b) => (precedes(a, b) ? -direction : direction)).slice(0, limit);
    }
    return found;
  }

  /** Loads the records' pages on other threads, so that routing does not wait for the disk. */
  async #prefetch(keys: Key[][]): Promise<void> {
    const share = Math.ceil(keys.length / PREFETCHING_THREADS);
    const shares = Array.from({ length: PREFETCHING_THREADS }, (_, n) =>
      keys.slice(n * share, (n + 1) * share),
    );
    await this.#database.read(() => Promise.all(shares.map((some) => this.#entries.prefetch(some))));
  }

  #recordAt({ at, key }: Position): PaymentRecord | undefined {
    return this.#entries.get([this.#lists.routedAt, at, key]) as PaymentRecord | undefined;
  }

  #positions(list: string, query: Omit<PaymentQuery, "order">): Position[] {
    const { from = -Number.MAX_VALUE, to = Number.MAX_VALUE, after, newestFirst, limit } = query;
    const earliest = [list, from];
    const latest = [list, to, "~"];
    const keys = this.#entries.getKeys({
      start: after ? [list, after.at, after.key] : newestFirst ? latest : earliest,
      end: newestFirst ? earliest : latest,
      exclusiveStart: true,
      reverse: newestFirst,
      limit,
    });
    return Array.from(keys, (key) => positionOf(key as IndexKey));
  }

  /** The record's time in each index that it belongs in. */
  #indexesOf(record: PaymentRecord | undefined): Map<string, number> {
    const times = new Map<string, number>();
    if (!record) return times;
    for (const order of ["dueAt", "followUpAt"] as const) {
      const at = timeIn[order](record);
      if (at !== undefined) times.set(this.#lists[order], at);
    }
    const isOpen = !isFinished(record);
    if (!isOpen) times.set(this.#lists.keepUntil, record.keepUntil);

    const status = { state: stateOf(record), isOpen, needsAttention: needsAttention(record) };
    for (const merchant of new Set([undefined, record.merchant])) {
      for (const channel of [undefined, ...record.attempts.map((attempt) => attempt.channel)])
        times.set(this.#searchIndex(status, merchant, channel), timeIn.routedAt(record)!);
    }
    return times;
  }

  #listsFor({ order, state, isOpen, needsAttention, merchant, channel }: PaymentQuery): string[] {
    if (order !== "routedAt") return [this.#lists[order]];
    return STATUSES.filter(
      (status) =>
        (state === undefined || status.state === state) &&
        (!isOpen || status.isOpen) &&
        (!needsAttention || status.needsAttention),
    ).map((status) => this.#searchIndex(status, merchant, channel));
  }

  #searchIndex({ state, isOpen, needsAttention }: Status, merchant?: string, channel?: string): string {
    return digest(this.#pool, `${state} ${isOpen} ${needsAttention}`, merchant, channel);
  }
}

function positionOf([, at, key]: IndexKey): Position {
  return { at, key };
}
