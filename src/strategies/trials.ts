import { limits } from "../limits.js";
import { scaleOdds } from "./statistics/beta.js";
import type { ChannelStatistics } from "./statistics/channel.js";
import type { EffectEstimate } from "./statistics/effects.js";
import { isAmount } from "./statistics/features.js";
import type { Possibility, RateEstimator } from "./statistics/rate-estimator.js";
import { GRID } from "./statistics/spike-and-slab.js";

// How often a channel that is not the best is tried. A trial costs the gap to the best on each payment that it
// takes. Not holding one costs the expected improvement on every payment, and that grows back after each trial.
// As with the economic order quantity of stock, the total is least when a trial is held once
// improvement² / (2 × growth) passes its cost.

/** A trial's odds rise as it falls due, up to a limit, since answers take time and a burst of trials would be wasted. */
const URGE = { perRipeness: 0.15, most: 7 };
/** The gap to the best channel varies with fixed fees and features, so odds are cached for so many sizes of gap. */
const GAP_STEPS = 48;
/** A trial in one band of amount also teaches about its neighbours. */
const BANDS_TAUGHT = 3;
/** The odds of trials for features are worked out again once the channel's chance has moved this far. */
const STALE_CHANCE = 0.02;
/**
 * A channel with few outcomes may hide an effect that no estimate foresees, so it also gets any payment on which it
 * would lose less than this many average amounts, divided by its outcomes.
 */
const SURVEY = { payments: 1.5, leastGap: 0.05 };
/** An amount counts as at most so many times smaller than the average, and multiplies odds by at least so much. */
const SMALL_AMOUNTS = { most: 30, least: 0.01, averaged: 500 };

/** What may be gained if a channel's rate is really above the one at which it would match the best. */
interface Upside {
  /** The expected excess over that rate, the chance of any, and how fast the former grows with age. */
  improvement: number;
  chance: number;
  growth: number;
}

/** How many payments to try a channel with, for each that goes to the best. `bar` is the rate that it must beat. */
function trialOdds(upside: Upside, mean: number, bar: number, agePerPayment: number): number {
  const { improvement, chance, growth } = upside;
  if (improvement < 1e-12) return 0;
  const gap = Math.max(0, bar - mean) + improvement;
  const hoped = Math.min(1, bar + improvement / chance);
  const between = (mean + hoped) / 2;
  const payments = 1 + (2 * between * (1 - between)) / ((hoped - mean) * (hoped - mean));
  const ripeness = (improvement * improvement) / (2 * (growth + 1e-12) * agePerPayment * gap * payments);
  const urge = Math.min(URGE.most, URGE.perRipeness * ripeness);
  return (urge * improvement) / (gap + (urge - 1) * improvement);
}

/** The odds of trying a channel because it may suit one feature better than is thought, by `gap` or more. */
function featureTrialOdds(
  effect: EffectEstimate,
  chance: number,
  gap: number,
  agePerPayment: number,
): number {
  const { weights, priors, hazard, oddsRatio, share } = effect;
  const rate = scaleOdds(chance, oddsRatio);
  const bar = rate + gap;
  const upside = { improvement: 0, chance: 0, growth: 0 };
  for (let at = 0; at < weights.length; at++) {
    const excess = scaleOdds(chance, GRID[at]!.ratio) - bar;
    if (excess <= 0) break;
    upside.improvement += weights[at]! * excess;
    upside.chance += weights[at]!;
    upside.growth += hazard * priors[at]! * excess;
  }
  // What is learned is of use only on the payments that have the feature.
  return trialOdds(upside, rate, bar, agePerPayment / share);
}

/** Steps are finest where gaps are small. */
const stepOf = (gap: number): number => Math.round(GAP_STEPS * Math.sqrt(Math.max(0, gap)));
const gapAt = (step: number): number => (Math.max(0.5, step) / GAP_STEPS) ** 2;

/** What is believed of one feature on one channel, and the odds of a trial for its sake. */
export interface FeatureProspect {
  effect: EffectEstimate;
  oddsRatio: number;
  isAmount: boolean;
  /** Below 0 until it is worked out. */
  oddsByGap: number[];
}

const UNKNOWN_ODDS = Array.from({ length: GAP_STEPS + 1 }, () => -0.5);

/** A channel's prospects. They are worked out again only once they are out of date. */
export class ChannelEstimate {
  readonly statistics: ChannelStatistics;
  /** The chance that an ordinary payment sent now succeeds. */
  chance = 0;
  hasNeverFailed = true;
  /** Rises when the prospects of its features are dropped. */
  version = 0;
  #round = -1;
  #estimator: RateEstimator | undefined;
  #outlook: Possibility[] = [];
  #agePerPayment = 0;
  #surveyBudget = 0;
  readonly #oddsByGap = UNKNOWN_ODDS.slice();
  readonly #prospects = new Map<string, FeatureProspect>();
  #prospectsFor = { effects: {}, chance: 0 };

  constructor(statistics: ChannelStatistics) {
    this.statistics = statistics;
  }

  refresh(round: number): void {
    if (round === this.#round) return;
    this.#round = round;
    const { estimator, group, rate, attempts, outcomes } = this.statistics;
    this.hasNeverFailed = rate.hasNeverFailed;
    this.#surveyBudget = (SURVEY.payments * group.improvementPrior) / (1 + Math.max(attempts, outcomes));
    if (estimator !== this.#estimator) {
      this.#estimator = estimator;
      this.#outlook = this.statistics.outlook;
      this.#agePerPayment = group.agePerAttempt;
      this.#oddsByGap.fill(-1);
      this.chance = this.#outlook.reduce((sum, { weight, mean }) => sum + weight * mean, 0);
    }
    const effects = this.statistics.effects.refresh();
    if (
      effects === this.#prospectsFor.effects &&
      Math.abs(this.chance - this.#prospectsFor.chance) < STALE_CHANCE
    )
      return;
    this.#prospectsFor = { effects, chance: this.chance };
    this.#prospects.clear();
    this.version++;
  }

  prospectOf(id: string): FeatureProspect {
    let prospect = this.#prospects.get(id);
    if (!prospect) {
      const effect = this.statistics.effects.estimate(id);
      prospect = {
        effect,
        oddsRatio: effect.oddsRatio,
        isAmount: isAmount(id),
        oddsByGap: UNKNOWN_ODDS.slice(),
      };
      if (this.#prospects.size >= limits.featuresPerChannel) this.#prospects.clear();
      this.#prospects.set(id, prospect);
    }
    return prospect;
  }

  /** The odds of a trial with one payment, whose chance must reach `bar` to match the leader. `place` indexes a column. */
  trialOdds(
    bar: number,
    oddsRatio: number,
    columns: FeatureProspect[][],
    place: number,
    smallness: Smallness,
  ): number {
    if (bar >= 1) return 0;
    const gap = bar - scaleOdds(this.chance, oddsRatio);
    const step = stepOf(gap);
    const ordinaryStep = oddsRatio === 1 ? step : stepOf(scaleOdds(bar, 1 / oddsRatio) - this.chance);
    // A payment whose features are known to do badly here is a costly way to learn about ordinary ones.
    let odds = smallness.odds * this.#ordinaryOdds(ordinaryStep) * Math.min(1, oddsRatio);
    for (const column of columns) {
      const { effect, isAmount, oddsByGap } = column[place]!;
      if (oddsByGap[step]! < 0)
        oddsByGap[step] = featureTrialOdds(effect, this.chance, gapAt(step), this.#agePerPayment);
      // Within a band of amount, a trial's gain and cost both grow with the amount, so a small one has no advantage.
      odds += oddsByGap[step]! * (isAmount ? BANDS_TAUGHT : smallness.odds);
    }
    const survey = (this.#surveyBudget * Math.max(0, smallness.inAverage - 1)) / (gap + SURVEY.leastGap);
    return odds + survey * survey * survey;
  }

  #ordinaryOdds(step: number): number {
    const known = this.#oddsByGap[step]!;
    if (known >= 0) return known;
    const bar = this.chance + gapAt(step);
    const odds = bar >= 1 ? 0 : trialOdds(this.#upside(bar), this.chance, bar, this.#agePerPayment);
    this.#oddsByGap[step] = odds;
    return odds;
  }

  #upside(bar: number): Upside {
    const upside = { improvement: 0, chance: 0, growth: 0 };
    for (const { weight, mean, strength, growth } of this.#outlook) {
      // Each Beta distribution is approximated by a normal one, with the variance of a rate midway to the bar.
      const midway = (mean + bar) / 2;
      const spread = midway * (1 - midway);
      const squared = ((bar - mean) * (bar - mean) * (strength + 1)) / spread;
      let excess = 0;
      let tail = 0;
      if (squared < 30) {
        // These approximate the normal loss function and the normal tail, to within a few percent.
        const z = Math.sqrt(squared);
        const density = 0.39894 * Math.exp(-squared / 2);
        const deviation = Math.sqrt(Math.min(spread, bar * (1 - bar)) / (strength + 1));
        excess = (deviation * density) / (1 + z * (1.25 + 0.73 * z));
        tail = density / (0.8 + 0.82 * z);
      }
      if (mean > bar) {
        excess += mean - bar;
        tail = 1 - tail;
      }
      upside.improvement += weight * excess;
      upside.chance += weight * tail;
      upside.growth += growth * excess;
    }
    return upside;
  }
}

/** How small a payment is among those of its currency. Trials with small amounts teach as much, and cost less. */
export interface Smallness {
  /** What to multiply the odds of a trial by. */
  odds: number;
  /** How many such payments make up an average amount. */
  inAverage: number;
}

export const AVERAGE: Smallness = { odds: 1, inAverage: 1 };

/** The amounts of one currency, which are taken to be log-normal. */
export class Amounts {
  #count = 0;
  #mean = 0;
  #variance = 0;
  /** Fixed for a round of learning, so that `explain` and `route` give one amount the same odds. */
  #standing = { round: -1, mean: 0, deviation: 0 };

  add(amount: number): void {
    const step = 1 / Math.min(SMALL_AMOUNTS.averaged, ++this.#count);
    const gap = Math.log(1 + amount) - this.#mean;
    this.#mean += step * gap;
    this.#variance = (1 - step) * (this.#variance + step * gap * gap);
  }

  smallness(amount: number, round: number): Smallness {
    if (round !== this.#standing.round)
      this.#standing = {
        round,
        mean: this.#mean,
        deviation: this.#count < 20 ? 0 : Math.sqrt(this.#variance),
      };
    const { mean, deviation } = this.#standing;
    if (deviation < 0.01) return AVERAGE;
    const inAverage = Math.min(
      SMALL_AMOUNTS.most,
      Math.exp(mean + (deviation * deviation) / 2) / (1 + amount),
    );
    // A trial's cost and the time until it falls due both grow with its amount, hence the square.
    return { odds: Math.max(SMALL_AMOUNTS.least, inAverage * inAverage), inAverage };
  }
}
