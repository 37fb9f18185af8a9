import type { PaymentRecord } from "../payments/record.js";
import {
  type Add,
  type Change,
  type Counter,
  EPOCH,
  type Fence,
  type PaymentReadResult,
  type PaymentWrite,
  type PaymentWriteResult,
  type Query,
  type Reading,
  SEQUENCES,
} from "./store.js";

// The store's atomic steps, written once for the stores that can run them on data that nobody else is changing.

/** One pool's data during a step. What has expired reads as absent. */
export interface PoolData {
  document(name: string): string | undefined;
  setDocument(name: string, value: string | undefined, keepMs: number | undefined): void;
  group(name: string): Map<string, number>;
  counter(counter: Counter): number;
  setCounter(counter: Counter, value: number): void;
  append(append: NonNullable<Change["append"]>): void;
  payment(key: string): PaymentRecord | undefined;
  setPayment(key: string, old: PaymentRecord | undefined, record: PaymentRecord | undefined): void;
  nextDueAt(): number | undefined;
}

export function read(data: PoolData, { documents, groups = [] }: Query): Reading {
  return {
    documents: documents.map((name) => data.document(name)),
    groups: groups.map((name) => data.group(name)),
    nextDueAt: data.nextDueAt(),
  };
}

export function change(
  data: PoolData,
  { expect = {}, set = {}, keepMs, reset = [], adds = [], append }: Change,
): number[] | undefined {
  if (Object.entries(expect).some(([name, value]) => data.document(name) !== value)) return undefined;
  for (const [name, value] of Object.entries(set)) data.setDocument(name, value, keepMs);
  if (append) data.append(append);
  for (const counter of reset) data.setCounter(counter, 0);
  return adds.map((add) => applyAdd(data, add));
}

export function readPayment(data: PoolData, key: string, fence: Fence): PaymentReadResult {
  return passes(data, fence) ? { kind: "read", record: data.payment(key) } : { kind: "fenced" };
}

export function writePayment(data: PoolData, write: PaymentWrite): PaymentWriteResult {
  const obstacle = obstacleTo(data, write);
  if (obstacle) return obstacle;

  const { fence, key, expected, record, adds } = write;
  data.setPayment(key, expected, record);
  const sequence = applyAdd(data, { counter: sequenceOf(fence.writer), amount: 1 });
  return { kind: "written", sequence, values: adds.map((each) => applyAdd(data, each)) };
}

/** The answer to a write that cannot be made, or undefined if it can. */
export function obstacleTo(data: PoolData, write: PaymentWrite): PaymentWriteResult | undefined {
  const { fence, key, expected, adds } = write;
  if (!passes(data, fence)) return { kind: "fenced" };

  const record = data.payment(key);
  if (record?.revision !== expected?.revision) return { kind: "conflict", record };

  const add = adds.findIndex(
    ({ counter, amount, limit }) => limit !== undefined && data.counter(counter) + amount > limit,
  );
  return add < 0 ? undefined : { kind: "refused", add, value: data.counter(adds[add]!.counter) };
}

/** Many adds to one counter as one, for a store that writes in batches. They take a value to `max(value + amount, floor)`. */
export interface NetAdd {
  amount: number;
  /** Where they would take the counter from 0, since each add stops at 0. */
  floor: number;
  /** The highest value from which none of them passes its limit. */
  ceiling: number;
}

export function include(net: NetAdd, { amount, limit }: Add & { limit?: number }): void {
  net.amount += amount;
  net.floor = Math.max(0, net.floor + amount);
  if (limit !== undefined) net.ceiling = Math.min(net.ceiling, Math.floor(limit) - net.amount);
}

export function sequenceOf(writer: number): Counter {
  return { group: SEQUENCES, name: `${writer}` };
}

function passes(data: PoolData, { epoch, sequences }: Fence): boolean {
  return (
    data.document(EPOCH) === epoch &&
    sequences.every((least, writer) => data.counter(sequenceOf(writer)) >= least)
  );
}

function applyAdd(data: PoolData, { counter, amount }: Add): number {
  const value = Math.max(0, data.counter(counter) + amount);
  data.setCounter(counter, value);
  return value;
}
