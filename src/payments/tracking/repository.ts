import { type Clock, DAY_MS } from "../../clock.js";
import { PaydrawError } from "../../errors.js";
import type { StoreAvailability } from "../../fleet/availability.js";
import { acknowledge, type LossDetector } from "../../fleet/loss-detector.js";
import type { SnapshotCache } from "../../routing/snapshot-cache.js";
import type { PaymentWrite, PaymentWriteResult, PoolStore } from "../../stores/store.js";
import { mayOweRefund } from "../attention.js";
import type { SeenCounter } from "../counter-cache.js";
import type { CounterAdd, Limits, PaymentCounters } from "../counters.js";
import type { Transition } from "../edits.js";
import {
  amended,
  emptyRecord,
  isOpen,
  isStopped,
  type PaymentName,
  type PaymentRecord,
  progressOf,
  stateOf,
} from "../record.js";
import {
  type Command,
  type PaymentChange,
  type Subscriber,
  transition,
  type WaitFor,
} from "../transition.js";

/** This router remembers at least this many of the records that it last saw, and at most twice as many. */
const REMEMBERED = 16_000;
/** A store that refuses this many fences in a row, each just agreed with it, is treated as down. */
const MOST_FENCED_READS = 4;

/** How long a payment is kept while its payer may be owed money. */
const OWED_KEEP_MS = 3_650 * DAY_MS;

export interface Retention {
  settledMs: number;
  openMs: number;
}

/** One change that a caller wants made. */
export interface Request {
  /** Called again whenever the store turns out to hold a different record. It may throw. */
  commandFor(record: PaymentRecord): Command;
  /** What the record most likely is, if this router remembers none. With neither, it is read first. */
  guess?: PaymentRecord;
  /** When it happened, if that was not now. */
  at?: number;
  /** Told that the counter of a cap or a rate limit has no room. The next command must do without it. */
  refused?(counter: SeenCounter): unknown;
  /** Told of a write that got no answer, and so may or may not have been made. */
  unanswered?(change: PaymentChange): void;
}

interface Write extends PaymentWrite {
  fence: NonNullable<LossDetector["fence"]>;
  adds: CounterAdd[];
}

type Written = Extract<PaymentWriteResult, { kind: "written" }>;

interface Needs {
  clock: Clock;
  store: PoolStore;
  availability: StoreAvailability;
  losses: LossDetector;
  counters: PaymentCounters;
  snapshots: SnapshotCache;
  retention: Retention;
  /** Takes an error from a subscriber, which must not fail a change that is already stored. */
  failed(error: unknown): void;
}

/** The one place where a payment's record is written: by compare-and-set, in one step with its counters. */
export class PaymentRepository {
  readonly #needs: Needs;
  readonly #subscribers: Subscriber[] = [];
  #newer = new Map<string, PaymentRecord>();
  #older = new Map<string, PaymentRecord>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  subscribe(subscriber: Subscriber): void {
    this.#subscribers.push(subscriber);
  }

  /** The record as this router last saw it. Another may have changed it since, or the store may have lost it. */
  remembered(key: string): PaymentRecord | undefined {
    return this.#newer.get(key) ?? this.#older.get(key);
  }

  async read(name: PaymentName): Promise<PaymentRecord> {
    const { store, losses, availability } = this.#needs;
    try {
      for (let reads = 0; reads < MOST_FENCED_READS; reads++) {
        const result = losses.fence && (await store.readPayment(name.key, losses.fence));
        if (result?.kind === "read") return this.#found(name, result.record);
        await losses.reconcile();
      }
      throw new PaydrawError("store_unavailable", "The store keeps losing its data.");
    } catch (error) {
      throw availability.failed(error);
    }
  }

  /**
   * Starts from a guess at the record, so that the usual change is one round trip. The store checks the guess
   * with the write. An answer that needs no write, an error included, is given only from a record just read.
   */
  async commit(name: PaymentName, request: Request): Promise<PaymentChange> {
    const { clock, store, availability, losses } = this.#needs;
    const guess = losses.fence && (this.remembered(name.key) ?? request.guess);
    let before = guess ?? (await this.read(name));
    let isGuess = guess !== undefined;
    for (;;) {
      const now = Math.floor(request.at ?? clock.now());
      let command: Command | undefined;
      let next: Transition | undefined;
      try {
        command = request.commandFor(before);
        next = transition(before, command, now);
      } catch (error) {
        // An error that rests on a guess may be wrong, so the command is tried again on the store's own record.
        if (!isGuess) throw error;
      }
      if (!command || !next || (next.record === before && isGuess)) {
        before = await this.read(name);
        isGuess = false;
        continue;
      }

      const after = next.record === before ? before : this.#stamped(name, next.record, command);
      const change = { command, before, after, events: next.events };
      if (after !== before) {
        const write = this.#writeOf(change, next.counted);
        let result: PaymentWriteResult;
        try {
          result = await store.writePayment(write);
        } catch (error) {
          request.unanswered?.(change);
          throw availability.failed(error);
        }
        if (result.kind !== "written") {
          before = await this.#recordAfter(result, write, name, request);
          isGuess = false;
          continue;
        }
        this.#noteWritten(write, result, after);
      }
      for (const work of this.#publish(change)) await work;
      return change;
    }
  }

  #writeOf({ before, after }: PaymentChange, counted: PaymentRecord = before): Write {
    const { losses, counters } = this.#needs;
    // The counts that were restored after a loss may not include an older record's reservations, so none is released.
    const adds = counters.adds(counted, after, this.#limits, this.#predatesLoss(after));
    return { fence: losses.fence!, key: after.key, expected: orNone(before), record: orNone(after), adds };
  }

  #noteWritten({ fence, adds }: Write, { sequence, values }: Written, record: PaymentRecord): void {
    acknowledge(fence, fence.writer, sequence);
    for (let place = 0; place < adds.length; place++)
      this.#needs.counters.cache.written(adds[place]!.counter, values[place]!);
    // A write to a backup's copy must not make this router forget a success that the restored counts include.
    if (!this.#predatesLoss(record) || !this.#isBehind(record)) this.#remember(record);
  }

  /** The record to try again from, after a write that was not made. */
  async #recordAfter(
    result: Exclude<PaymentWriteResult, Written>,
    { expected, adds }: Write,
    name: PaymentName,
    request: Request,
  ): Promise<PaymentRecord> {
    switch (result.kind) {
      case "conflict":
        return this.#found(name, result.record);
      case "fenced":
        // Reading starts the next epoch if the store has lost data.
        return this.read(name);
      case "refused": {
        const { counter } = adds[result.add]!;
        this.#needs.counters.cache.written(counter, result.value);
        await request.refused?.(counter);
        // Limits are checked only once the record has been found as expected.
        return expected ?? emptyRecord(name);
      }
    }
  }

  /** Fills in the fields that every write sets, whatever its command. */
  #stamped({ id, merchant }: PaymentName, record: PaymentRecord, { type }: Command): PaymentRecord {
    const { clock, retention, losses } = this.#needs;
    // A record that a report makes again may lack other attempts, so it counts as one from before the loss.
    const isNew = record.revision === 0 && type === "open";
    return amended(record, {
      id: record.id ?? id,
      merchant: record.merchant ?? merchant,
      epoch: isNew ? losses.watermark!.epoch.number || undefined : record.epoch,
      revision: 1 + Math.floor(Math.random() * 2 ** 40),
      keepUntil: keepUntil(record, retention, Math.floor(clock.now())),
    });
  }

  /** Tells the subscribers, and gives the work that they want the caller to wait for. */
  #publish(change: PaymentChange): Promise<unknown>[] {
    const { failed } = this.#needs;
    const awaited: Promise<unknown>[] = [];
    const waitFor: WaitFor = (work) => awaited.push(work.catch(failed));
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(change, waitFor);
      } catch (error) {
        failed(error);
      }
    }
    return awaited;
  }

  /** Remembers a record from the store, unless it is behind the one already remembered, as it may be after a loss. */
  #found(name: PaymentName, record: PaymentRecord | undefined): PaymentRecord {
    if (record && !this.#isBehind(record)) this.#remember(record);
    // A caller that gave only a reference does not know the payment's id and merchant.
    return record ?? emptyRecord(this.remembered(name.key) ?? name);
  }

  #predatesLoss({ epoch = 0 }: PaymentRecord): boolean {
    return epoch < this.#needs.losses.watermark!.epoch.number;
  }

  #isBehind(record: PaymentRecord): boolean {
    const known = this.remembered(record.key);
    const progress = ({ attempts }: PaymentRecord): number =>
      attempts.reduce((sum, attempt) => sum + progressOf(attempt), 0);
    return known !== undefined && progress(record) < progress(known);
  }

  #remember(record: PaymentRecord): void {
    if (this.#newer.size >= REMEMBERED) [this.#older, this.#newer] = [this.#newer, new Map()];
    this.#newer.set(record.key, orNone(record) ?? emptyRecord(record));
  }

  readonly #limits: Limits = {
    ofCap: ({ channel, currency }, kind) => this.#needs.snapshots.capsOf(channel)?.limitOf(kind, currency),
    ofRate: ({ channel }) => this.#needs.snapshots.rateLimitOf(channel)?.count,
  };
}

/** A record with no attempts is one that the store does not hold. */
function orNone(record: PaymentRecord): PaymentRecord | undefined {
  return record.attempts.length > 0 ? record : undefined;
}

/** An order that can still be paid, a declined one too, is kept until long after it expires. */
function keepUntil(record: PaymentRecord, { settledMs, openMs }: Retention, now: number): number {
  if (mayOweRefund(record)) return now + Math.max(OWED_KEEP_MS, settledMs);
  const { attempts, followUpAt = 0 } = record;
  let until = stateOf(record) === "open" ? 0 : Math.max(now, followUpAt) + settledMs;
  for (const attempt of attempts) {
    if (isOpen(attempt) || isStopped(attempt))
      until = Math.max(until, Math.max(attempt.at, attempt.expiresAt) + openMs);
  }
  return until;
}
