import { PaydrawError } from "../../errors.js";
import { MemoryData } from "../memory/data.js";
import { obstacleTo, type PoolData, readPayment, sequenceOf } from "../steps.js";
import type { Counter, Fence, PaymentReadResult, PaymentWrite, PaymentWriteResult } from "../store.js";
import { Plan } from "./plan.js";
import type { PoolTables } from "./pool-tables.js";

/** The most rounds in a row that may answer no step. Other routers cause a few at most, so more is a fault in the tables. */
const MOST_IDLE_ROUNDS = 50;

export interface Step {
  key: string;
  fence: Fence;
  /** Undefined for a read. */
  write: PaymentWrite | undefined;
  resolve(result: PaymentReadResult | PaymentWriteResult): void;
  reject(error: Error): void;
}

/**
 * Answers every step. Writes are sent on the guess that all of them can be made, which takes one round trip.
 * When one cannot, nothing is written: the rows are read, the steps that those rule out are answered, and the
 * rest are sent again.
 */
export async function runBatch(tables: PoolTables, steps: Step[]): Promise<void> {
  let left = steps;
  if (steps.every(({ write }) => write?.record ?? write?.expected))
    left = await writeTogether(tables, left, new MemoryData());
  for (let idleRounds = 0; left.length > 0; ) {
    const { length } = left;
    const seen = await tables.snapshot(
      left.map(({ key }) => key),
      left.flatMap(({ write }) => write?.adds.filter(({ limit }) => limit !== undefined) ?? []),
    );
    left = await writeTogether(tables, answerFrom(seen, left), seen);
    idleRounds = left.length < length ? 0 : idleRounds + 1;
    if (idleRounds > MOST_IDLE_ROUNDS) {
      throw new PaydrawError(
        "store_unavailable",
        "The database keeps refusing a write. Has a constraint been added to paydraw's tables, or a row been edited?",
      );
    }
  }
}

/** Answers the reads, and the writes that cannot be made. Gives the rest. */
function answerFrom(seen: PoolData, steps: Step[]): Step[] {
  return steps.filter(({ key, fence, write, resolve }) => {
    const result = write ? obstacleTo(seen, write) : readPayment(seen, key, fence);
    if (result) resolve(result);
    return !result;
  });
}

/** Commits as many of the writes as go together, and gives those that are still to be answered. */
async function writeTogether(tables: PoolTables, steps: Step[], seen: PoolData): Promise<Step[]> {
  const plan = new Plan(tables.pool);
  const taken = new Map<string, Step>();
  for (const step of steps) {
    const { key, fence, expected, record, adds } = step.write!;
    const fits = adds.every(
      ({ counter, amount, limit }) =>
        limit === undefined || plan.counters.after(counter, seen.counter(counter)) + amount <= limit,
    );
    if (!fits || taken.has(key) || fence !== steps[0]!.fence) continue;
    taken.set(key, step);
    plan.replace(expected, record);
    for (const add of adds) plan.counters.add(add);
  }
  if (taken.size === 0) return steps;

  const { fence } = steps[0]!;
  const sequence = sequenceOf(fence.writer);
  plan.fence(fence);
  plan.counters.add({ counter: sequence, amount: 1 });
  const before = await tables.apply(plan);
  if (!before) return steps;

  const after = (counter: Counter): number => plan.counters.after(counter, before(counter));
  for (const { write, resolve } of taken.values())
    resolve({
      kind: "written",
      sequence: after(sequence),
      values: write!.adds.map((add) => after(add.counter)),
    });
  return steps.filter((step) => taken.get(step.key) !== step);
}
