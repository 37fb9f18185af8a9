import { type Outcome, outcomes } from "../payment/types.js";
import type { Series } from "./prometheus.js";

export class OutcomeCounts {
  /** By channel, then place in `outcomes`. */
  readonly #counts = new Map<string, Float64Array>();

  add(channel: string, outcome: Outcome): void {
    let counts = this.#counts.get(channel);
    if (!counts) {
      counts = new Float64Array(outcomes.length);
      this.#counts.set(channel, counts);
    }
    counts[outcomes.indexOf(outcome)]!++;
  }

  points(): Series["points"] {
    return [...this.#counts].flatMap(([channel, counts]) =>
      outcomes.map((outcome, place): Series["points"][number] => [{ channel, outcome }, counts[place]!]),
    );
  }
}
