import { include, type NetAdd } from "../steps.js";
import type { Counter, PaymentWrite } from "../store.js";
import { toStored } from "../well-formed.js";
import { finite } from "./change-plan.js";
import { groupField } from "./keys.js";

/** All of a batch's adds to one counter. */
interface Sum extends NetAdd {
  name: string;
  /** The counter's value, once Redis has answered. */
  value: number;
}

/** The sums as the `payments` script takes them. */
export interface SumsPlan {
  /** This and the next two have an item for each group. */
  groupFields: string[];
  keepMs: (number | false)[];
  /** Each counter's name, sum and floor, in one flat list. The sum is text, since Lua is slow to print a number. */
  adds: (string | number)[][];
  /** Groups are numbered from 1. */
  limited: { group: number; name: string; ceiling: number }[];
}

/** Sums up a batch's adds, so that Redis works once for each counter, however many payments add to it. */
export class CounterSums {
  readonly #groups = new Map<string, { keepMs: number | undefined; sums: Map<string, Sum> }>();
  size = 0;

  /** False if the adds so far leave no room for these, whatever Redis holds. */
  hasRoomFor(adds: PaymentWrite["adds"]): boolean {
    return adds.every(
      ({ counter, amount, limit }) =>
        limit === undefined || (this.#find(counter)?.floor ?? -Infinity) + amount <= limit,
    );
  }

  add(adds: PaymentWrite["adds"]): void {
    for (const add of adds) include(this.#find(add.counter) ?? this.#start(add.counter), add);
  }

  plan(): SumsPlan {
    const plan: SumsPlan = { groupFields: [], keepMs: [], adds: [], limited: [] };
    for (const [groupName, { keepMs, sums }] of this.#groups) {
      const group = plan.groupFields.push(groupField(groupName));
      const adds: (string | number)[] = [];
      for (const { name, amount, floor, ceiling } of sums.values()) {
        adds.push(name, `${amount}`, floor);
        if (ceiling < Infinity) plan.limited.push({ group, name, ceiling });
      }
      plan.keepMs.push(finite(keepMs) ?? false);
      plan.adds.push(adds);
    }
    return plan;
  }

  /** Takes the values that Redis gave, in the plan's order: of every counter, or only of the limited ones. */
  found(values: number[], which: "all" | "limited"): void {
    let place = 0;
    for (const { sums } of this.#groups.values()) {
      for (const total of sums.values()) {
        if (which === "all" || total.ceiling < Infinity) total.value = values[place++]!;
      }
    }
  }

  value(counter: Counter): number {
    return this.#find(counter)!.value;
  }

  #find({ group, name }: Counter): Sum | undefined {
    return this.#groups.get(group)?.sums.get(name);
  }

  #start({ group, name, keepMs }: Counter): Sum {
    const total = { name: toStored(name), amount: 0, floor: 0, ceiling: Infinity, value: 0 };
    if (!this.#groups.has(group)) this.#groups.set(group, { keepMs, sums: new Map() });
    this.#groups.get(group)!.sums.set(name, total);
    this.size++;
    return total;
  }
}
