/** A counter of the store, with its value as this router last saw it. */
export interface SeenCounter {
  readonly group: string;
  readonly name: string;
  readonly keepMs: number | undefined;
  value: number;
  /** What this router's backlog will add to it. */
  unsent: number;
  /** The number of the latest poll that had begun when a write last set `value`. That poll must not overwrite it. */
  writtenIn: number;
}

export interface CounterGroup {
  group: string;
  keepMs?: number;
}

/** A trie of values by their labels. Every payment looks several up, and joining the labels into a key would cost more. */
export class Trie<Value> {
  value: Value | undefined;
  #children: Map<unknown, Trie<Value>> | undefined;

  at(label: unknown): Trie<Value> {
    this.#children ??= new Map();
    return this.#children.get(label) ?? this.#children.set(label, new Trie()).get(label)!;
  }

  clear(): void {
    this.#children = undefined;
  }
}

/** This router's copy of the fleet's counters. The store alone decides whether an add fits. */
export class CounterCache {
  /** False until the store or a snapshot file has given any values. */
  isKnown = false;
  readonly #groups = new Map<string, Map<string, SeenCounter>>();
  #reading = 0;

  get({ group, keepMs }: CounterGroup, name: string): SeenCounter {
    const counters = this.#groups.get(group) ?? this.#groups.set(group, new Map()).get(group)!;
    let counter = counters.get(name);
    if (!counter) {
      counter = { group, name, keepMs, value: 0, unsent: 0, writtenIn: -1 };
      counters.set(name, counter);
    }
    return counter;
  }

  inGroup(group: string): SeenCounter[] {
    return [...(this.#groups.get(group)?.values() ?? [])];
  }

  groupNames(): string[] {
    return [...this.#groups.keys()];
  }

  /** Every counter that is above 0. */
  all(): SeenCounter[] {
    return this.groupNames().flatMap((group) => this.inGroup(group).filter(({ value }) => value > 0));
  }

  /** Takes the values that an earlier process saw. */
  load(saved: (CounterGroup & { name: string; value: number })[]): void {
    for (const counter of saved) this.get(counter, counter.name).value = counter.value;
    this.isKnown = true;
  }

  forget({ group }: CounterGroup): void {
    this.#groups.delete(group);
  }

  keepOnly(groups: CounterGroup[]): void {
    for (const name of this.#groups.keys())
      if (!groups.some(({ group }) => group === name)) this.#groups.delete(name);
  }

  /** Takes note of a value that the store gave in answer to a write. */
  written(counter: SeenCounter, value: number): void {
    counter.value = value;
    counter.writtenIn = this.#reading;
  }

  /** Call this before asking the store, so that its answer does not undo a write that finishes meanwhile. */
  beginReading(): void {
    this.#reading++;
  }

  read(group: CounterGroup, values: Map<string, number>): void {
    for (const name of values.keys()) this.get(group, name);
    for (const counter of this.inGroup(group.group)) {
      if (counter.writtenIn !== this.#reading) counter.value = values.get(counter.name) ?? 0;
    }
    this.isKnown = true;
  }
}
