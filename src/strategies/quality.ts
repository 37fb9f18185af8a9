import type { PaymentTraits } from "../payments/types.js";
import { baseWeights, hasDerivedWeights, weightOfRate } from "../table/weights.js";
import { fitShares } from "./bounds.js";
import type { ChannelStatistics, Group } from "./statistics/channel.js";
import { type PaidCount, recentlyPaid } from "./statistics/conversion.js";
import type { Candidates, Factor } from "./strategy.js";
import type { TableView } from "./table-view.js";
import { hasBounds, percent, rebateRate } from "./terms.js";
import { Weighted } from "./weighted.js";

/** Each figure starts as if this many outcomes like its competitors' had been seen. */
const PRIOR_OUTCOMES = 20;
/**
 * No score is less than this part of the best, so that a channel keeps enough traffic to show that it has
 * mended. A floor on each factor would instead make a channel that refuses at once the equal of a sound one.
 */
const LEAST_OF_BEST = 0.01;
/** Keeps weights above 0 in a pool where nothing succeeds. */
const LEAST_SUCCESS_RATE = 1e-4;

/** A channel's smoothed figures. */
interface Figures {
  /** Of its attempts, the part that get paid. */
  successRate: number;
  p95Ms: number | undefined;
  /** The rebate that its present pace will earn, and what that does to a weight derived from its fee. */
  rebate: number;
  rebateFactor: number;
}

/** The figures of some candidates, by place. */
interface Scores {
  round: number;
  figures: Figures[];
  fastestMs: number;
  floor: number;
}

/** Base weight × success rate² × fastest p95 / own p95. */
export class Quality extends Weighted {
  readonly #isBounded: boolean;
  /** By index. Undefined where the table gives weights itself, so that fees play no part. */
  readonly #feeWeights: number[] | undefined;
  readonly #scores = new WeakMap<Group, Scores>();

  constructor(view: TableView) {
    super(view);
    const { table } = view.context;
    this.#isBounded = hasBounds(view.terms);
    this.#feeWeights = hasDerivedWeights(table) ? baseWeights(table) : undefined;
  }

  override weigh(candidates: Candidates, payment: PaymentTraits | undefined, isHypothetical = false): void {
    const { indexes, weights } = candidates;
    const { figures, fastestMs, floor } = this.#scoresOf(candidates, isHypothetical ? undefined : payment);
    figures.forEach((own, place) => {
      weights[place]! *= this.#rebateFactor(candidates, place, own) * Math.max(floor, score(own, fastestMs));
    });
    if (this.#isBounded)
      fitShares(
        weights,
        indexes.map((index) => this.view.terms[index]!),
      );
  }

  override explain(candidates: Candidates): Factor[][] {
    const { count, indexes, weights } = candidates;
    const live = [...weights];
    this.weigh({ count, indexes, weights: live }, undefined);
    const { figures, fastestMs, floor } = this.#scoresOf(candidates, undefined);
    return figures.map((own, place) => {
      const { successRate, p95Ms, rebate } = own;
      const latency =
        p95Ms === undefined
          ? "no latency reported"
          : `p95 ${Math.round(p95Ms)} ms, fastest ${Math.round(fastestMs)} ms`;
      const factors: Factor[] = [
        { name: "success", value: successFactor(own), detail: `${percent(successRate)}, squared` },
        { name: "latency", value: speedFactor(own, fastestMs), detail: latency },
      ];
      const lift = floor / score(own, fastestMs);
      if (lift > 1)
        factors.push({ name: "floor", value: lift, detail: "enough traffic to show that it has mended" });
      const net = this.#rebateFactor(candidates, place, own);
      if (net !== 1)
        factors.unshift({ name: "rebate", value: net, detail: `the fee less ${percent(rebate)}` });
      const unbounded = factors.reduce((product, { value }) => product * value, weights[place]!);
      if (this.#isBounded) factors.push({ name: "bounds", value: live[place]! / unbounded });
      return factors;
    });
  }

  /** A weight that a rule gives owes nothing to the fee. */
  #rebateFactor({ indexes, weights }: Candidates, place: number, { rebateFactor }: Figures): number {
    return weights[place] === this.#feeWeights?.[indexes[place]!] ? rebateFactor : 1;
  }

  #scoresOf(candidates: Candidates, payment: PaymentTraits | undefined): Scores {
    const { statistics, terms, watch } = this.view;
    const group = this.view.compete(candidates, payment);
    const known = this.#scores.get(group);
    if (known?.round === statistics.round) return known;
    watch();

    const seen = group.members.map((member) => observed(member, statistics.now));
    const total = (part: (one: Observed) => number): number => seen.reduce((sum, one) => sum + part(one), 0);
    const level = (total(({ paid }) => paid) + 5) / (total(({ due }) => due) + 5);
    const timed = total((one) => one.timed);
    const usualLog = total((one) => one.timed * one.logP95) / timed;
    const figures = seen.map((own, place): Figures => {
      const index = candidates.indexes[place]!;
      const { rebates, feeRate } = terms[index]!;
      const rebate = rebates ? rebateRate(rebates.tiers, this.rebate(index)!.forecast) : 0;
      return {
        successRate: smoothed(own.paid, own.due, level),
        p95Ms: timed > 0 ? Math.exp(smoothed(own.timed * own.logP95, own.timed, usualLog)) : undefined,
        rebate,
        rebateFactor: rebate > 0 ? weightOfRate(feeRate - rebate) / weightOfRate(feeRate) : 1,
      };
    });
    const fastestMs = figures.reduce(
      (least, { p95Ms }) => Math.min(least, p95Ms ?? least),
      Number.POSITIVE_INFINITY,
    );
    const floor = LEAST_OF_BEST * figures.reduce((best, own) => Math.max(best, score(own, fastestMs)), 0);
    const scores = { round: statistics.round, figures, fastestMs, floor };
    this.#scores.set(group, scores);
    return scores;
  }
}

interface Observed extends PaidCount {
  timed: number;
  logP95: number;
}

function observed(channel: ChannelStatistics, now: number): Observed {
  const { timed, p95Ms = 1 } = channel.recent;
  return { ...recentlyPaid(channel.methods, "attempts", now), timed, logP95: Math.log(Math.max(1, p95Ms)) };
}

/** The prior gives way altogether to enough outcomes, so that the formula is then exact. */
function priorWeight(outcomes: number): number {
  return PRIOR_OUTCOMES / (1 + (outcomes / (4 * PRIOR_OUTCOMES)) ** 2);
}

function smoothed(sum: number, outcomes: number, usual: number): number {
  const prior = priorWeight(outcomes);
  return (sum + prior * usual) / (outcomes + prior);
}

function score(figures: Figures, fastestMs: number): number {
  return successFactor(figures) * speedFactor(figures, fastestMs);
}

function successFactor({ successRate }: Figures): number {
  return Math.max(LEAST_SUCCESS_RATE, successRate) ** 2;
}

function speedFactor({ p95Ms }: Figures, fastestMs: number): number {
  return p95Ms === undefined ? 1 : fastestMs / p95Ms;
}
