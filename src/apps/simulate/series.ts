import type { Scenario } from "./scenario.js";

const STEPS = 120;

export function stepMsOf({ duration }: Scenario): number {
  return Math.ceil(duration / STEPS / 1_000) * 1_000;
}

/** Lines on a chart: each is the mean of some figure over the payments of each step. */
export class Series {
  readonly #stepMs: number;
  readonly #payments: Float64Array;
  readonly #sums: Float64Array[];
  #step = 0;

  constructor(scenario: Scenario, lines: number) {
    this.#stepMs = stepMsOf(scenario);
    const steps = Math.ceil(scenario.duration / this.#stepMs);
    this.#payments = new Float64Array(steps);
    this.#sums = Array.from({ length: lines }, () => new Float64Array(steps));
  }

  /** Counts a payment. The calls of `add` that follow are for this payment. */
  payment(ms: number): void {
    this.#step = Math.floor(ms / this.#stepMs);
    this.#payments[this.#step]!++;
  }

  add(line: number, figure: number): void {
    this.#sums[line]![this.#step]! += figure;
  }

  total(line: number): number {
    return this.#sums[line]!.reduce((sum, part) => sum + part, 0);
  }

  means(): (number | null)[][] {
    return this.#sums.map((sums) =>
      [...this.#payments].map((count, step) => (count ? sums[step]! / count : null)),
    );
  }
}
