import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Clock } from "../clock.js";
import type { PaymentCounters } from "../payments/counters.js";
import { sequenceOf } from "../stores/steps.js";
import { type Change, EPOCH, type Fence, type PoolStore, SEQUENCES } from "../stores/store.js";
import type { EventLog } from "./event-log.js";
import { type Membership, ROUTERS } from "./membership.js";
import type { SharedTable } from "./shared-table.js";

const RESTORED = "restored";

/** The `RESTORED` document: by group, each counter's value that survived the last loss, or the highest restored since. */
type Restored = Record<string, Record<string, number>>;

/** A period in which the pool lost no data. Each loss starts a new epoch. */
export interface Epoch {
  /** A random id of the pool, which stays the same through all its epochs. */
  origin: string;
  /** How many losses came before it. */
  number: number;
  /** The store has every payment that was routed from this time on. */
  trustedSince: number;
  /** After the loss, a new router found the store empty and created a pool with this origin. Its counters were kept. */
  tookOver?: string;
  /** An operator has accepted the loss that began this epoch. */
  lossAccepted?: boolean;
}

/** What a router knows that the store must hold. */
export interface Watermark {
  epoch: Epoch;
  sequences: number[];
}

interface Needs {
  store: PoolStore;
  clock: Clock;
  counters: PaymentCounters;
  table: SharedTable;
  members: Membership;
  eventLog: EventLog;
  /** The `trustedSince` to give a pool that this router creates. */
  newPoolTrustedSince: () => number;
}

/**
 * Notices that the store has lost data, and starts a new epoch. Every read or write of a payment carries `fence`. The
 * store refuses the call unless it is in the same epoch, and has every write that the fence says it acknowledged.
 */
export class LossDetector extends EventEmitter<{ loss: [] }> {
  /** Undefined until this router has first reached the store. */
  fence: (Fence & { sequences: number[] }) | undefined;
  watermark: Watermark | undefined;
  readonly #needs: Needs;
  #reconciling: Promise<void> | undefined;

  constructor(needs: Needs, saved: Watermark | undefined) {
    super();
    this.#needs = needs;
    this.watermark = saved;
  }

  /** There has been a loss, and no operator has accepted it. */
  get isHistoryLost(): boolean {
    const epoch = this.watermark?.epoch;
    return epoch !== undefined && epoch.number > 0 && !epoch.lossAccepted;
  }

  /** Adds to the fence the sequences that other routers say were acknowledged, and this router's writer number. */
  learn(sequences: number[]): void {
    const fence = this.fence!;
    for (const [writer, sequence] of sequences.entries()) acknowledge(fence, writer, sequence);
    if (fence.writer !== this.#needs.members.place)
      this.fence = { ...fence, writer: this.#needs.members.place };
  }

  /**
   * Brings the fence up to date after the store has refused it, or makes the first. Any loss is found and handled here.
   */
  reconcile(): Promise<void> {
    this.#reconciling ??= this.#reconcile().finally(() => {
      this.#reconciling = undefined;
    });
    return this.#reconciling;
  }

  async acceptLoss(): Promise<void> {
    for (await this.reconcile(); this.isHistoryLost; await this.reconcile()) {
      const set = { [EPOCH]: JSON.stringify({ ...this.watermark!.epoch, lossAccepted: true }) };
      await this.#needs.store.change({ expect: { [EPOCH]: this.fence!.epoch }, set, announce: true });
    }
  }

  async #reconcile(): Promise<void> {
    const { store, clock, table, eventLog, newPoolTrustedSince } = this.#needs;
    for (;;) {
      const held = this.watermark?.epoch;
      const known = [...(this.watermark?.sequences ?? [])];
      const reading = await store.read({ documents: [EPOCH, RESTORED], groups: [SEQUENCES] });
      const [text, restoredText] = reading.documents;
      const stored: Epoch | undefined = text && JSON.parse(text);
      if (stored && (!held || (isSameEpoch(stored, held) && holdsAll(reading.groups[0]!, known))))
        return this.#enter(stored, text!);

      // The table and the counters are restored first, since payments can be written as soon as the epoch is set.
      await table.refresh();
      const expect = { [EPOCH]: text, [RESTORED]: restoredText };
      if (!held) {
        const epoch: Epoch = {
          origin: randomBytes(6).toString("hex"),
          number: 0,
          trustedSince: newPoolTrustedSince(),
        };
        await store.change({ expect, set: { [EPOCH]: JSON.stringify(epoch) } });
      } else if (stored && stored.number > held.number) {
        // Another router has noticed the loss. This one may have seen higher counts.
        if (held.origin !== stored.tookOver) {
          const restoring = await this.#restoreCounters(JSON.parse(restoredText ?? "{}"), stored.tookOver);
          if (!(await store.change({ expect, ...restoring }))) continue;
        }
        this.#enter(stored, text!);
        return void this.emit("loss");
      } else {
        const tookOver = stored?.origin === held.origin ? undefined : stored?.origin;
        const { set, adds } = await this.#restoreCounters({}, tookOver);
        const trustedSince = Math.max(Math.floor(clock.now()), held.trustedSince);
        const epoch: Epoch = { origin: held.origin, number: held.number + 1, trustedSince, tookOver };
        const append = eventLog.entry("storeReset", { version: table.held.head.version });
        await store.change({
          expect,
          // The heartbeats may tell of writes that were lost, which would start one epoch after another.
          set: { ...set, [EPOCH]: JSON.stringify(epoch), [ROUTERS]: undefined },
          adds,
          append,
          announce: true,
        });
      }
    }
  }

  #enter(epoch: Epoch, text: string): void {
    const held = this.watermark;
    const sequences = held && isSameEpoch(held.epoch, epoch) ? held.sequences : [];
    this.watermark = { epoch, sequences };
    this.fence = { epoch: text, writer: this.#needs.members.place, sequences };
  }

  /**
   * Restores the counters to the values that this router last saw. It adds only the part above `restored`, so when
   * several routers do this, the highest value counts once, on top of the payments made since the loss.
   */
  async #restoreCounters(
    restored: Restored,
    tookOver: string | undefined,
  ): Promise<Pick<Change, "set" | "adds">> {
    const { store, counters, members } = this.#needs;
    // Counters that survived overlap with what routers saw. Those of a newly created pool do not.
    if (!tookOver) {
      const current = counters.currentGroups.map(({ group }) => group);
      const names = [...new Set([...current, ...counters.cache.groupNames()])];
      const { groups } = await store.read({ documents: [], groups: names });
      for (const [place, name] of names.entries()) restored[name] ??= Object.fromEntries(groups[place]!);
    }
    // A higher sequence tells the other routers to read the counters again.
    const adds = [{ counter: sequenceOf(members.place), amount: 1 }];
    for (const counter of counters.cache.all()) {
      const { group, name, value } = counter;
      restored[group] ??= {};
      const amount = value - (restored[group][name] ?? 0);
      if (amount <= 0) continue;
      adds.push({ counter, amount });
      restored[group][name] = value;
    }
    return { set: { [RESTORED]: JSON.stringify(restored) }, adds };
  }
}

export function acknowledge({ sequences }: { sequences: number[] }, writer: number, sequence: number): void {
  while (sequences.length <= writer) sequences.push(0);
  sequences[writer] = Math.max(sequences[writer]!, sequence);
}

export function holdsAll(stored: Map<string, number>, known: readonly number[]): boolean {
  return known.every((least, writer) => (stored.get(sequenceOf(writer).name) ?? 0) >= least);
}

function isSameEpoch(a: Epoch, b: Epoch): boolean {
  return a.origin === b.origin && a.number === b.number && a.trustedSince === b.trustedSince;
}
