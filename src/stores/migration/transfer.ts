import { PaydrawError } from "../../errors.js";
import type { PaymentRecord } from "../../payments/record.js";
import {
  type Add,
  type Change,
  EPOCH,
  type Fence,
  type Kept,
  type LogPage,
  type PoolStore,
} from "../store.js";

/** One piece of a pool's data. */
export type Item =
  | { kind: "payment"; record: PaymentRecord; adds: readonly Add[] }
  | ({ kind: "document"; text: string } & Kept)
  | ({ kind: "group"; counters: Map<string, number> } & Kept)
  | { kind: "entry"; log: string; number: number; entry: string };

/** While a transfer is under way, the number of the last entry that each log has been given. */
export const TRANSFERRED = "transferred";

/** The logs' own writers trim them later. */
const ALL_ENTRIES = 1e9;

/**
 * Fills an empty pool, for a migration or a copy. Until it is complete, its epoch is `marker`, so no router can write a
 * payment to it. Every write of the transfer requires that marker, so none can land after the end. Writing an item
 * twice changes nothing, so a transfer can be restarted, or run by many processes at once.
 */
export class Transfer {
  readonly #target: PoolStore;
  readonly #fence: Fence;

  constructor(target: PoolStore, marker: string) {
    this.#target = target;
    this.#fence = { epoch: marker, writer: 0, sequences: [] };
  }

  /** False if the pool has an epoch that is not this transfer's. */
  async begin(): Promise<boolean> {
    await this.#target.change({ expect: { [EPOCH]: undefined }, set: { [EPOCH]: this.#fence.epoch } });
    const [epoch] = (await this.#target.read({ documents: [EPOCH] })).documents;
    return epoch === this.#fence.epoch;
  }

  /**
   * Writes payments concurrently, and the other items in order. It rejects with `TransferEnded` if the marker has gone.
   */
  async write(items: Item[]): Promise<void> {
    const payments = items.filter((item) => item.kind === "payment");
    const results = await Promise.all(
      payments.map(({ record, adds }) =>
        this.#target.writePayment({ fence: this.#fence, key: record.key, expected: undefined, record, adds }),
      ),
    );
    if (results.some(({ kind }) => kind === "fenced")) throw new TransferEnded();

    for (const item of items) {
      if (item.kind === "document")
        await this.#change({ set: { [item.name]: item.text }, keepMs: item.keepMs });
      else if (item.kind === "group") await this.#writeGroup(item);
      else if (item.kind === "entry") await this.#append(item);
    }
  }

  finish(epoch: string): Promise<void> {
    return this.#change({ set: { [EPOCH]: epoch, [TRANSFERRED]: undefined } });
  }

  #writeGroup({ name: group, keepMs, counters }: Item & { kind: "group" }): Promise<void> {
    const adds = [...counters].map(([name, amount]) => ({ counter: { group, name, keepMs }, amount }));
    return this.#change({ reset: adds.map(({ counter }) => counter), adds });
  }

  async #append({ log, number, entry }: Item & { kind: "entry" }): Promise<void> {
    for (;;) {
      const [epoch, text] = (await this.#target.read({ documents: [EPOCH, TRANSFERRED] })).documents;
      if (epoch !== this.#fence.epoch) throw new TransferEnded();
      const reached = new Map<string, number>(JSON.parse(text ?? "[]"));
      if ((reached.get(log) ?? 0) >= number) return;
      const isWritten = await this.#target.change({
        expect: { [EPOCH]: epoch, [TRANSFERRED]: text },
        set: { [TRANSFERRED]: JSON.stringify([...reached.set(log, number)]) },
        append: { log, entry, first: number, keep: ALL_ENTRIES },
      });
      if (isWritten) return;
    }
  }

  async #change(change: Change): Promise<void> {
    if (!(await this.#target.change({ ...change, expect: { [EPOCH]: this.#fence.epoch } })))
      throw new TransferEnded();
  }
}

/** Another process has finished the transfer, or the store has lost its data. */
export class TransferEnded extends PaydrawError {
  constructor() {
    super("store_unavailable", "Something else changed the pool while it was being filled.");
  }
}

/** A log's entries, from a function that gives those after a number a page at a time. */
export async function* entriesOf(
  log: string,
  readLog: (log: string, after: number, limit: number) => Promise<Omit<LogPage, "last">>,
): AsyncGenerator<Item[]> {
  // An entry of the table's history can be large.
  const limit = 20;
  for (let after = 0; ; ) {
    const { first, entries } = await readLog(log, after, limit);
    if (entries.length === 0) return;
    yield entries.map((entry, place) => ({ kind: "entry", log, number: first + place, entry }));
    after = first + entries.length - 1;
  }
}
