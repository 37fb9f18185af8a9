import type { Fence, PaymentReadResult, PaymentWrite, PaymentWriteResult } from "../store.js";
import { CounterSums, type SumsPlan } from "./counter-sums.js";
import { indexEdits, type Listed, removal } from "./index-entries.js";
import type { PoolKeys } from "./keys.js";
import { pack, revisionPrefix, unpack } from "./packed-record.js";
import type { ScriptRunner } from "./script.js";
import { payments } from "./scripts/payments.js";

/** Small enough that Redis works on one batch while Node fills the next. */
const BATCH_STEPS = 32;
/** Lua can hand a command only so many arguments. */
const BATCH_COUNTERS = 1000;

/** A router's write, or one of the store's own, which has no fence. */
export interface Write extends Omit<PaymentWrite, "fence"> {
  /** An index entry to remove, which the expected record does not account for. */
  stray?: Listed;
}

export interface Step {
  key: string;
  fence: Fence | undefined;
  /** Undefined for a read. */
  write: Write | undefined;
  resolve(result: PaymentReadResult | PaymentWriteResult): void;
  reject(error: unknown): void;
}

interface BatchPlan extends Omit<SumsPlan, "groupFields"> {
  /** The fence, if there is one. Each of `writers` must have reached its item of `sequences`. */
  epoch: string | undefined;
  writer: string;
  writers: string[];
  sequences: number[];
  /** The payments' keys, then the groups' fields. */
  fields: string[];
  /** For each key: how its record must start, false if there must be none, or true to read it. */
  expected: (string | boolean)[];
  writes: boolean;
}

type BatchReply = [
  /** The records that were read, and those that were not as expected. */
  found: [key: string, packed: string | null][],
  /** Every counter after the batch. If nothing was written, the limited ones before it. */
  values: number[],
  /** Missing: nothing was written. */
  sequence?: number,
];

/** The reads and writes for one call of the `payments` script. No two are of the same payment. */
export class PaymentBatch {
  readonly #fence: Fence | undefined;
  readonly #steps = new Map<string, Step>();
  readonly #sums = new CounterSums();
  #writes = 0;

  constructor(fence: Fence | undefined) {
    this.#fence = fence;
  }

  get full(): boolean {
    return this.#steps.size >= BATCH_STEPS || this.#sums.size >= BATCH_COUNTERS;
  }

  takes({ key, fence, write }: Step): boolean {
    return fence === this.#fence && !this.#steps.has(key) && (!write || this.#sums.hasRoomFor(write.adds));
  }

  add(step: Step): void {
    this.#steps.set(step.key, step);
    if (!step.write) return;
    this.#writes++;
    this.#sums.add(step.write.adds);
  }

  /** Answers the steps, and never rejects. Gives the writes that failed only because of another, in batches to send again. */
  async send(runner: ScriptRunner, pool: PoolKeys): Promise<Step[][]> {
    try {
      const { keys, args } = this.#encode(pool);
      const reply = await runner.run<BatchReply | null>(payments, keys, args);
      if (reply) return this.#answer(reply);
      for (const { resolve } of this.#steps.values()) resolve({ kind: "fenced" });
    } catch (error) {
      for (const { reject } of this.#steps.values()) reject(error);
    }
    return [];
  }

  #encode(pool: PoolKeys): { keys: string[]; args: string[] } {
    const { groupFields, keepMs, adds, limited } = this.#sums.plan();
    const plan: BatchPlan = {
      epoch: this.#fence?.epoch,
      writer: `${this.#fence?.writer}`,
      writers: [],
      sequences: [],
      fields: [],
      expected: [],
      writes: this.#writes > 0,
      keepMs,
      adds,
      limited,
    };
    this.#fence?.sequences.forEach((least, writer) => {
      plan.writers.push(`${writer}`);
      plan.sequences.push(least);
    });

    let edits = "";
    const records: string[] = [];
    for (const { key, write } of this.#steps.values()) {
      plan.fields.push(key);
      plan.expected.push(write ? write.expected !== undefined && revisionPrefix(write.expected) : true);
      records.push(write?.record ? pack(write.record) : "");
      if (!write) continue;
      if (write.stray) edits += removal(write.stray);
      edits += indexEdits(key, write.expected, write.record);
    }

    const keys = [pool.data, pool.expiry, pool.sequences, pool.journal];
    for (const field of groupFields) {
      plan.fields.push(field);
      keys.push(pool.group(field));
    }
    return { keys, args: [JSON.stringify(plan), edits, `${records.join("\n")}\n`] };
  }

  #answer([found, values, sequence]: BatchReply): Step[][] {
    const sums = this.#sums;
    sums.found(values, sequence === undefined ? "limited" : "all");
    for (const [key, packed] of found) {
      const { write, resolve } = this.#steps.get(key)!;
      resolve({
        kind: write ? "conflict" : "read",
        record: packed === null ? undefined : unpack(key, packed),
      });
      this.#steps.delete(key);
    }

    const unmade: Step[] = [];
    for (const step of this.#steps.values()) {
      const { adds } = step.write!;
      if (sequence !== undefined) {
        step.resolve({ kind: "written", sequence, values: adds.map(({ counter }) => sums.value(counter)) });
        continue;
      }
      const add = adds.findIndex(
        ({ counter, amount, limit = Infinity }) => sums.value(counter) + amount > limit,
      );
      if (add < 0) unmade.push(step);
      else step.resolve({ kind: "refused", add, value: sums.value(adds[add]!.counter) });
    }
    if (unmade.length === 0) return [];
    // If each write fits and all of them do not, they are tried in halves, which ends with one at a time.
    return unmade.length < this.#writes ? [unmade] : [unmade.splice(0, unmade.length >> 1), unmade];
  }
}
