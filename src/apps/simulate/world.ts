import type { Outcome } from "../../payments/types.js";
import { weightedAt } from "../../routing/draw/linear.js";
import { ChannelTruth, type Condition } from "./channel-truth.js";
import type { Scenario } from "./scenario.js";
import { normal, seeded } from "./seeded.js";
import { figureAt } from "./timeline.js";
import { drawPayment, peakRateOf, type Segment, type SimulatedPayment, segmentsOf } from "./traffic.js";

/** Latencies are log-normal, with p95 at 1.93 times the median. */
const LATENCY_SPREAD = 0.4;
/** So are payers' times, with p95 at 3.7 times the median. */
const PAYER_SPREAD = 0.8;

/**
 * Generates a scenario's payments, one at a time. A payment's random numbers do not depend on its channel, so all
 * strategies are compared on common random numbers.
 */
export class World {
  /** The time of the current payment, from the start. */
  ms = 0;
  segment!: Segment;
  payment!: SimulatedPayment;
  readonly #scenario: Scenario;
  readonly #channels: ChannelTruth[];
  readonly #segments: Segment[];
  readonly #random: () => number;
  /** A separate stream, so that adding an attribute to a scenario changes neither its arrivals nor its outcomes. */
  readonly #payerRandom: () => number;
  readonly #peakRate: number;
  #roll = 0;
  #latencyFactor = 1;
  #payerTimeFactor = 1;

  constructor(scenario: Scenario, seed: number) {
    const { table, traffic, channels } = scenario;
    this.#scenario = scenario;
    this.#random = seeded(seed);
    this.#payerRandom = seeded(seed + 2 ** 40);
    this.#channels = table.channels.map(({ id }) => new ChannelTruth(channels[id]!));
    this.#peakRate = peakRateOf(traffic);
    this.#segments = segmentsOf(traffic);
  }

  /** Moves on to the next payment, unless the scenario is over. */
  next(): boolean {
    const { duration, traffic } = this.#scenario;
    const random = this.#random;
    // Arrivals at the peak rate, thinned to the present one, are a Poisson process at any changing rate.
    do {
      this.ms -= Math.log(1 - random()) / this.#peakRate;
      if (!(this.ms < duration)) return false;
    } while (
      traffic.changes &&
      random() * this.#peakRate >= figureAt("rate", traffic.rate, traffic.changes, this.ms)
    );

    this.segment = weightedAt(this.#segments, ({ weight }) => weight, random());
    this.#roll = random();
    this.#latencyFactor = Math.exp(LATENCY_SPREAD * normal(random));
    this.payment = drawPayment(this.segment, this.#payerRandom);
    this.#payerTimeFactor = Math.exp(PAYER_SPREAD * normal(this.#payerRandom));
    return true;
  }

  /** `channel` is an index into the table's channels, here and below. */
  chance(channel: number): number {
    return this.#condition(channel).chance;
  }

  /** How the attempt ends. It is `pending` where the order is opened and nobody ever pays it. */
  outcome(channel: number): Outcome {
    const { chance, faults, timeouts, conversion } = this.#condition(channel);
    const opened = (1 - timeouts) * (1 - faults);
    if (this.#roll < chance) return "success";
    if (this.#roll < opened * conversion) return "declined";
    if (this.#roll < opened) return "pending";
    return this.#roll < 1 - timeouts ? "failed" : "unknown";
  }

  latencyMs(channel: number): number {
    return Math.round(this.#condition(channel).latency * this.#latencyFactor);
  }

  /** How long the payer takes after a first answer of `pending`; 0 where the first answer is final. */
  lateMs(channel: number): number {
    return Math.round(this.#condition(channel).late * this.#payerTimeFactor);
  }

  #condition(channel: number): Condition {
    return this.#channels[channel]!.conditionFor(this.payment, this.ms);
  }
}
