import type { Interval } from "../../payments/reporting/types.js";
import type { Chance } from "../../router/types.js";
import { type Attempt, paid } from "./log.js";
import type { ChannelCounts, Stratum } from "./strata.js";

export interface Estimate {
  successRate: Interval;
  /** The success rate less the log's own. */
  gain: Interval;
  /** Fees as a part of the successful volume. Left out when a fee is unknown. */
  feeRate: number | undefined;
  /** The part of the payments that each channel would get. */
  shares: Chance[];
  /** The effective sample size: how many payments routed by this strategy would give an equally precise estimate. */
  effectivePayments: number;
  /** The part of the payments that would go to a channel which the log never tried on similar payments. */
  untried: number;
}

/** A payment's weight in the mean fee rate, and a channel's fee as a part of the payment, which is NaN if unknown. */
export interface Costs {
  volume(payment: Attempt): number;
  feeRate(channel: string, payment: Attempt): number;
}

const Z_95 = 1.96;
/** Within a stratum, a channel's rate is shrunk towards its usual rate, which counts as this many attempts. */
const USUAL_RATE_WEIGHT = 4;

/**
 * The doubly robust estimate of a strategy's success rate. For each payment, it sums each channel's expected rate times
 * the chance that the strategy gives that channel. For the channel that the log used, it adds the residual (the outcome
 * minus the expected rate), weighted by the strategy's chance over the log's propensity. The estimate is unbiased if
 * either the propensities or the expected rates are right.
 */
export class DoublyRobust {
  readonly #costs: Costs;
  readonly #shares = new Map<string, { sum: number }>();
  #payments = 0;
  #loggedSuccesses = 0;
  #successes = 0;
  #untried = 0;
  #squaredWeights = 0;
  #successVariance = 0;
  #gainVariance = 0;
  #volume = 0;
  #fees = 0;

  constructor(costs: Costs) {
    this.#costs = costs;
  }

  /** `chances` must have been fixed before the strategy learned of this payment's outcome. */
  add(payment: Attempt, stratum: Stratum, chances: Chance[]): void {
    const used = stratum.counts.get(payment.channel)!;
    const expected = expectedRate(used, payment);
    let weight = 0;

    for (const { id, share } of chances) {
      this.#count(id, share);
      const counts = stratum.counts.get(id);
      if (counts === undefined) {
        this.#untried += share;
        continue;
      }
      if (counts === used) weight = share / (payment.chance ?? used.attempts / stratum.size);
      const successes =
        counts === used
          ? share * expected + weight * (paid(payment) - expected)
          : share * expectedRate(counts);
      const volume = successes * this.#costs.volume(payment);
      this.#successes += successes;
      this.#volume += volume;
      this.#fees += volume * this.#costs.feeRate(id, payment);
    }

    const outcomeVariance = expected * (1 - expected);
    this.#payments++;
    this.#loggedSuccesses += paid(payment);
    this.#squaredWeights += weight ** 2;
    this.#successVariance += weight ** 2 * outcomeVariance;
    this.#gainVariance += (weight - 1) ** 2 * outcomeVariance;
  }

  result(): Estimate {
    const payments = this.#payments;
    const loggedRate = this.#loggedSuccesses / payments;
    const untried = this.#untried / payments;
    const tried = this.#successes / payments;
    // The log says nothing of untried payments. The estimate gives them the log's rate, and the interval 0% to 100%.
    const interval = (variance: number, less: number): Interval => {
      const margin = (Z_95 * Math.sqrt(variance)) / payments;
      return {
        estimate: asRate(tried + untried * loggedRate) - less,
        low: asRate(tried - margin) - less,
        high: asRate(tried + untried + margin) - less,
      };
    };
    const feeRate = this.#fees / this.#volume;
    return {
      successRate: interval(this.#successVariance, 0),
      gain: interval(this.#gainVariance, loggedRate),
      feeRate: Number.isFinite(feeRate) ? feeRate : undefined,
      shares: Array.from(this.#shares, ([id, { sum }]) => ({ id, share: sum / payments })),
      effectivePayments:
        this.#squaredWeights && Math.round((payments - this.#untried) ** 2 / this.#squaredWeights),
      untried,
    };
  }

  #count(id: string, share: number): void {
    const total = this.#shares.get(id);
    if (total) total.sum += share;
    else this.#shares.set(id, { sum: share });
  }
}

/** A payment is left out of the rate that predicts it, or its own outcome would bias the estimate. */
function expectedRate({ attempts, successes, usualRate }: ChannelCounts, leftOut?: Attempt): number {
  const seen = successes - (leftOut ? paid(leftOut) : 0) + USUAL_RATE_WEIGHT * usualRate;
  return seen / (attempts - (leftOut ? 1 : 0) + USUAL_RATE_WEIGHT);
}

function asRate(value: number): number {
  return Math.min(Math.max(value, 0), 1);
}
