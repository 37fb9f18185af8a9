import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Clock, DAY_MS, systemClock } from "../../clock.js";
import type { Attempt, PaymentRecord } from "../../payments/record.js";
import { keyOf, referenceOf } from "../../payments/reference.js";
import {
  type Counter,
  EPOCH,
  type Fence,
  type PaymentQuery,
  type PaymentWrite,
  type PoolStore,
  type Store,
} from "../../stores/store.js";

/** Checks by name. */
export type Checks = Record<string, (fixture: Fixture) => Promise<void>>;

/** An open pool, with what its listener has heard. */
export interface Handle extends PoolStore {
  heard: { pushed: string[][]; polls: number; warnings: string[] };
}

/** The time of the sample payments. It is the present, so that no store takes them for expired. */
export const NOW = Date.now();
export const FENCE: Fence = { epoch: "e", writer: 0, sequences: [] };

const PATIENCE_MS = 20_000;

export const AWKWARD_TEXTS = [
  "",
  "__proto__",
  "支付宝",
  "a b\r\n\0\"\\/'",
  "{x}",
  "}:p:",
  "%7b",
  "*",
  "a",
  "A",
  "a ",
  "😀",
  "\ud800",
  "\ud801",
  "\ufffd",
  "\ufffdd800",
  "长".repeat(256),
];

/** Opens pools for one check, and closes them after it. */
export class Fixture {
  readonly storePushes: boolean;
  readonly #store: Store;
  readonly #opened: PoolStore[] = [];
  #skippedMs = 0;
  readonly #clock: Clock = { now: () => Date.now() + this.#skippedMs, after: systemClock.after };

  constructor(store: Store, storePushes = true) {
    this.#store = store;
    this.storePushes = storePushes;
  }

  async openEmpty(pool: string = randomUUID(), store: Store = this.#store): Promise<Handle> {
    const heard: Handle["heard"] = { pushed: [], polls: 0, warnings: [] };
    const handle = await store.open(pool, this.#clock, {
      pushed: async (documents) => void heard.pushed.push(documents),
      poll: async () => void heard.polls++,
      warn: (message) => void heard.warnings.push(message),
    });
    this.#opened.push(handle);
    return Object.assign(handle, { heard });
  }

  /** A pool that lets `FENCE` pass. */
  async open(pool?: string, store?: Store): Promise<Handle> {
    const handle = await this.openEmpty(pool, store);
    await handle.change({ set: { [EPOCH]: FENCE.epoch } });
    await handle.read({ documents: [], isClockSet: true });
    return handle;
  }

  async openTwo(): Promise<[Handle, Handle]> {
    const pool = randomUUID();
    return [await this.open(pool), await this.open(pool)];
  }

  /** Puts forward the clock that the pools were given. */
  skip(ms: number): void {
    this.#skippedMs += ms;
  }

  async close(): Promise<void> {
    await Promise.all(this.#opened.map((handle) => handle.close()));
  }
}

export function counter(name: string, group = "group"): Counter {
  return { group, name };
}

/** A record with one open attempt, or one for each item of `attempts`. */
export function payment(
  id: string,
  {
    attempts = [{}],
    ...fields
  }: Partial<Omit<PaymentRecord, "attempts">> & { attempts?: Partial<Attempt>[] } = {},
): PaymentRecord {
  const key = keyOf(id, fields.merchant);
  return {
    key,
    id,
    attempts: attempts.map(({ channel = "a", ...attempt }, index) => ({
      channel,
      reference: referenceOf({ pool: "pool", secret: "secret" }, key, index + 1, channel),
      at: NOW,
      day: Math.floor(NOW / DAY_MS),
      expiresAt: NOW + DAY_MS,
      reported: [],
      ...attempt,
    })),
    revision: 1,
    keepUntil: NOW + 2 * DAY_MS,
    ...fields,
  };
}

export function write(record: PaymentRecord, fields: Partial<PaymentWrite> = {}): PaymentWrite {
  return { fence: FENCE, key: record.key, expected: undefined, record, adds: [], ...fields };
}

/** A field that is undefined and one that is missing are the same to a router. */
export function plain<Value>(value: Value): Value {
  return value === undefined ? value : JSON.parse(JSON.stringify(value));
}

export async function documents(pool: PoolStore, ...names: string[]): Promise<(string | undefined)[]> {
  return (await pool.read({ documents: names })).documents;
}

/** The counters that are not at 0. */
export async function group(pool: PoolStore, name = "group"): Promise<Map<string, number>> {
  const { groups } = await pool.read({ documents: [], groups: [name] });
  return new Map([...groups[0]!].filter(([, value]) => value !== 0));
}

export async function stored(pool: PoolStore, { key }: PaymentRecord): Promise<PaymentRecord | undefined> {
  const result = await pool.readPayment(key, FENCE);
  if (result.kind === "fenced") throw new Error("the store refused a fence that it should have let pass");
  return plain(result.record);
}

/** Every page of a listing. */
export async function listed(pool: PoolStore, query: Partial<PaymentQuery> = {}): Promise<PaymentRecord[]> {
  const { limit = 500 } = query;
  const all: PaymentRecord[] = [];
  let { after } = query;
  do {
    const { records, next } = await pool.listPayments({ order: "routedAt", ...query, limit, after });
    if (records.length > limit) throw new Error(`a page of at most ${limit} had ${records.length} records`);
    all.push(...records);
    after = next;
  } while (after);
  return plain(all);
}

/** Tries an assertion until it holds. */
export async function eventually(assertion: () => unknown): Promise<void> {
  const giveUpAt = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      await assertion();
      return;
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
      await sleep(25);
    }
  }
}
