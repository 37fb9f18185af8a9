import type { Evidence } from "./beta.js";
import { type Counts, unanswered } from "./counts.js";

/** A payment says less about its channel once its features multiply or divide its odds by more than this. */
const FAR = 3;

/** A batch's payments with one feature. */
export interface Tally {
  /** The feature's effect, as the batch allows for it. */
  oddsRatio: number;
  /** What they count for in the batch. */
  successes: number;
  failures: number;
  /** What they would count for if this feature had no effect. */
  plainSuccesses: number;
  plainFailures: number;
}

/** Attempts whose payments have the same features. */
interface Alike {
  ids: string[];
  counts: Counts;
  tallies: Tally[];
}

const weightOf = (ratio: number): number =>
  ratio < 1 ? Math.min(1, FAR * ratio) : Math.min(1, FAR / ratio) / ratio;

/**
 * Some of a channel's attempts, counted as the ordinary payments that they are worth. A failure of a payment whose
 * features halve its odds is half a failure.
 */
export class Batch implements Evidence {
  successes = 0;
  declines = 0;
  faults = 0;
  unpaid = 0;
  /** The sum of the odds ratios of the unpaid attempts. */
  unpaidOdds = 0;
  /** The channel's age at the first attempt and at the last. */
  from: number;
  to: number;
  readonly tallies = new Map<string, Tally>();
  readonly rows: Alike[] = [];

  constructor(age: number) {
    this.from = age;
    this.to = age;
  }

  /** The estimator takes only settled batches, whose unpaid attempts are all overdue. */
  get due(): number {
    return this.unpaid;
  }

  get failures(): number {
    return this.declines + this.faults + this.unpaid;
  }

  get size(): number {
    return this.successes + this.failures;
  }

  /** Gives the odds ratio of these payments. `ratioOf` is asked about features that are new to the batch. */
  add(ids: string[], counts: Counts, ratioOf: (id: string) => number): number {
    const row = { ids, counts, tallies: ids.map((id) => this.#tallyOf(id, ratioOf)) };
    this.rows.push(row);
    return this.#count(row);
  }

  /** Takes in the batch that followed it. */
  absorb(next: Batch): void {
    const ratioOf = (id: string): number => next.tallies.get(id)!.oddsRatio;
    for (const { ids, counts } of next.rows) this.add(ids, counts, ratioOf);
    this.to = next.to;
  }

  /** Call after changing the odds ratio of a tally. */
  recount(): void {
    this.successes = this.declines = this.faults = this.unpaid = this.unpaidOdds = 0;
    for (const tally of this.tallies.values())
      tally.successes = tally.failures = tally.plainSuccesses = tally.plainFailures = 0;
    for (const row of this.rows) this.#count(row);
  }

  #tallyOf(id: string, ratioOf: (id: string) => number): Tally {
    let tally = this.tallies.get(id);
    if (!tally) {
      tally = { oddsRatio: ratioOf(id), successes: 0, failures: 0, plainSuccesses: 0, plainFailures: 0 };
      this.tallies.set(id, tally);
    }
    return tally;
  }

  #count({ counts, tallies }: Alike): number {
    let ratio = 1;
    for (const { oddsRatio } of tallies) ratio *= oddsRatio;
    const weight = weightOf(ratio);
    const { paid } = counts;
    const declined = Math.max(0, counts.declined);
    const faults = Math.max(0, counts.faults);
    const unpaid = Math.max(0, unanswered(counts));
    this.successes += weight * paid;
    this.declines += weight * ratio * declined;
    this.faults += weight * ratio * faults;
    this.unpaid += weight * ratio * unpaid;
    this.unpaidOdds += weight * ratio * unpaid * ratio;
    const failed = declined + faults + unpaid;
    for (const tally of tallies) {
      const plainRatio = ratio / tally.oddsRatio;
      const plainWeight = weightOf(plainRatio);
      tally.successes += weight * paid;
      tally.failures += weight * ratio * failed;
      tally.plainSuccesses += plainWeight * paid;
      tally.plainFailures += plainWeight * plainRatio * failed;
    }
    return ratio;
  }
}
