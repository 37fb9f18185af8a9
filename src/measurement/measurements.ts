import type { Clock } from "../clock.js";
import type { Measured } from "../strategy/strategy.js";
import { Flows, type SavedFlows } from "./flow.js";
import { Recent, type SavedRecent } from "./recent.js";
import { Segments } from "./segments.js";
import { type SavedShares, Shares } from "./shares.js";
import type { News, Outcomes } from "./tally.js";

export interface SavedMeasurements {
  answers: number;
  shares: SavedShares;
  flows: SavedFlows | null;
  channels: [string, SavedRecent][];
}

/** What the whole fleet's news adds up to. Every router keeps its own copy. */
export class Measurements {
  readonly segments = new Segments();
  readonly flows = new Flows();
  answers = 0;
  readonly #clock: Clock;
  readonly #changed: () => void;
  readonly #shares = new Shares();
  readonly #channels = new Map<string, Recent>();

  constructor(clock: Clock, changed: () => void) {
    this.#clock = clock;
    this.#changed = changed;
  }

  learn(batch: News[]): void {
    const now = this.#clock.now();
    for (const [at, , channels] of batch) {
      for (const [id, handedOut, outcomes, , latencies, volumes] of channels) {
        if (handedOut > 0) this.#shares.add(id, handedOut, at, now);
        for (const [currency, amount] of volumes) this.flows.add(id, currency, amount, now);
        const total: Outcomes = [0, 0, 0, 0];
        for (const row of outcomes) for (let kind = 0; kind < 4; kind++) total[kind]! += row[kind + 1]!;
        this.answers += total[0] + total[1] + total[2];
        const recent = this.#recent(id);
        recent.fade(now, 0);
        recent.add(total, latencies);
      }
    }
    this.#changed();
  }

  measured(channel: string): Measured {
    const measured: Measured = {};
    const actualShare = this.#shares.of(channel, this.#clock.now());
    if (actualShare !== undefined) measured.actualShare = actualShare;
    const recent = this.#channels.get(channel);
    if (!recent) return measured;
    const { successes, failures } = recent;
    if (successes + failures > 0) measured.successRate = successes / (successes + failures);
    const p95 = recent.latencies.p95();
    if (p95 !== undefined) measured.p95LatencyMs = Math.round(p95);
    return measured;
  }

  save(): SavedMeasurements {
    return {
      answers: this.answers,
      shares: this.#shares.save(),
      flows: this.flows.save(),
      channels: [...this.#channels].map(([id, recent]) => [id, recent.save()]),
    };
  }

  load(saved: SavedMeasurements): void {
    this.answers += saved.answers;
    this.#shares.load(saved.shares, this.#clock.now());
    if (saved.flows) this.flows.load(saved.flows);
    for (const [id, recent] of saved.channels) this.#recent(id).load(recent);
    this.#changed();
  }

  #recent(channel: string): Recent {
    let recent = this.#channels.get(channel);
    if (!recent) {
      recent = new Recent(this.#clock.now(), 0);
      this.#channels.set(channel, recent);
    }
    return recent;
  }
}
