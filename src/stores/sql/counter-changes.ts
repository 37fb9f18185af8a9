import { hash } from "node:crypto";
import { include, type NetAdd } from "../steps.js";
import type { Add, Counter } from "../store.js";

/** The net effect of a transaction on one counter. Its old value is first multiplied by `factor`, so 0 resets it. */
export interface CounterChange extends NetAdd {
  counter: Counter;
  factor: 0 | 1;
}

const keys = new WeakMap<Counter, string>();

export function counterKey(counter: Counter): string {
  let key = keys.get(counter);
  if (!key) {
    key = hash("sha256", JSON.stringify([counter.group, counter.name]), "base64url").slice(0, 22);
    keys.set(counter, key);
  }
  return key;
}

/** Sums up what a transaction does to counters, so that it writes each row once. */
export class CounterChanges {
  readonly #byKey = new Map<string, CounterChange>();

  reset(counter: Counter): void {
    Object.assign(this.#changeOf(counter), { factor: 0, amount: 0, floor: 0 });
  }

  add(add: Add): void {
    include(this.#changeOf(add.counter), add);
  }

  /** What a counter will be, if it is `before` now. */
  after(counter: Counter, before: number): number {
    const change = this.#byKey.get(counterKey(counter));
    return change ? Math.max(change.floor, before * change.factor + change.amount) : before;
  }

  inLockOrder(): CounterChange[] {
    return [...this.#byKey.keys()].sort().map((key) => this.#byKey.get(key)!);
  }

  #changeOf(counter: Counter): CounterChange {
    const key = counterKey(counter);
    let change = this.#byKey.get(key);
    if (!change) {
      change = { counter, factor: 1, amount: 0, floor: 0, ceiling: Number.MAX_SAFE_INTEGER };
      this.#byKey.set(key, change);
    }
    return change;
  }
}
