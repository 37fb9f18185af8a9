import { type Outcome, outcomes } from "../payments/outcomes.js";
import { label, type Samples } from "./prometheus.js";
import { severalPerChannel } from "./selection.js";

const outcomeLabels = outcomes.map((outcome) => label("outcome", outcome));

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

  keepOnly(channels: ReadonlySet<string>): void {
    for (const channel of this.#counts.keys()) if (!channels.has(channel)) this.#counts.delete(channel);
  }

  samples(): Samples {
    const channels = Array.from(this.#counts, ([id, counts]) => ({ id, counts }));
    return severalPerChannel(channels, ({ counts }, add) => {
      for (const [place, labels] of outcomeLabels.entries()) add(labels, counts[place]!);
    });
  }
}
