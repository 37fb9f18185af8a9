import { SPELL } from "./rate-estimator.js";

/** The effects that are told apart, as logarithms of odds ratios, each with its prior given that there is one. */
export const GRID = [
  { log: 4, slab: 0.005 },
  { log: 2.6, slab: 0.015 },
  { log: 1.8, slab: 0.03 },
  { log: 1.3, slab: 0.05 },
  { log: 0.95, slab: 0.06 },
  { log: 0.7, slab: 0.06 },
  { log: 0.45, slab: 0.07 },
  { log: 0.22, slab: 0.05 },
  { log: 0, slab: 0.03 },
  { log: -0.22, slab: 0.06 },
  { log: -0.45, slab: 0.07 },
  { log: -0.7, slab: 0.07 },
  { log: -0.95, slab: 0.06 },
  { log: -1.25, slab: 0.06 },
  { log: -1.6, slab: 0.05 },
  { log: -2, slab: 0.05 },
  { log: -2.6, slab: 0.05 },
  { log: -3.4, slab: 0.06 },
  { log: -4.5, slab: 0.05 },
  { log: -6, slab: 0.05 },
].map((point) => ({ ...point, ratio: Math.exp(point.log) }));
export const NONE = GRID.findIndex(({ log }) => log === 0);
const SLAB = GRID.map(({ slab }) => slab);

/** A figure for each point of the grid. */
export type OnGrid = readonly number[];
/** The likelihood of no outcomes at all. */
export const UNKNOWN: OnGrid = GRID.map(() => 1);

/** The prior chance of an effect, shared or a channel's own: for most attributes, and for one that matters. */
const PRIOR = { usual: { shared: 0.01, own: 0.005 }, relevant: { shared: 0.1, own: 0.2 } };
/** The prior odds that an attribute matters. */
const RELEVANCE_ODDS = 0.3;
/** The age over which an effect is forgotten. */
const EFFECT_AGE = 10_000;
/** Payments are never quite independent, so no one stretch counts for more outcomes than this. */
const MOST_OUTCOMES = 1_000;
/** A sudden effect under this odds ratio is taken for an outage, which is likely to end, and not for a lasting one. */
const TROUBLE_RATIO = 0.2;

export function dot(one: OnGrid, other: OnGrid): number {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += one[at]! * other[at]!;
  return sum;
}

/** What is expected of an effect before any outcome. */
export interface Prior {
  /** Of the effect that competing channels share, and of that of a channel which differs from them. */
  shared: OnGrid;
  own: OnGrid;
  /** The chance that a channel differs. */
  differs: number;
}

const spikeAndSlab = (chance: number): OnGrid =>
  SLAB.map((slab, at) => chance * slab + (at === NONE ? 1 - chance : 0));

/** For one value of an attribute. `relevance` is the sum of `relevanceOf` over its other values. */
export function priorOfValue(relevance: number): Prior {
  const { usual, relevant } = PRIOR;
  const matters = 1 / (1 + Math.exp(-relevance) / RELEVANCE_ODDS);
  return {
    shared: spikeAndSlab(usual.shared + matters * (relevant.shared - usual.shared)),
    own: SLAB,
    differs: usual.own + matters * (relevant.own - usual.own),
  };
}

const IF_USUAL = spikeAndSlab(PRIOR.usual.shared + PRIOR.usual.own);
export const IF_RELEVANT = spikeAndSlab(PRIOR.relevant.shared + PRIOR.relevant.own);

/** The logarithm of the Bayes factor that one value's outcomes give for its attribute's mattering. */
export function relevanceOf(likelihood: OnGrid): number {
  return Math.log(dot(IF_RELEVANT, likelihood) / dot(IF_USUAL, likelihood));
}

export interface Posterior {
  /** The chance of each point of the grid, with and without the channel's own outcomes. */
  weights: OnGrid;
  priors: OnGrid;
  /** The chance that the effect is the channel's own, and not one that it shares. */
  own: number;
}

export function posteriorOf(likelihood: OnGrid, competitors: OnGrid[], prior: Prior): Posterior {
  const { own, differs } = prior;
  const priors = [...prior.shared];
  for (const theirs of competitors) {
    if (theirs === UNKNOWN) continue;
    const apart = differs * dot(own, theirs);
    for (let at = 0; at < priors.length; at++) priors[at]! *= (1 - differs) * theirs[at]! + apart;
  }
  const scale = (1 - differs) / dot(priors, UNKNOWN);
  for (let at = 0; at < priors.length; at++) priors[at] = scale * priors[at]! + differs * own[at]!;
  const total = dot(priors, likelihood);
  const weights = priors.map((value, at) => (value * likelihood[at]!) / total);
  return { weights, priors, own: (differs * dot(own, likelihood)) / total };
}

/** Outcomes of payments with one feature, over a stretch of their channel's age. */
export interface Stretch {
  outcomes: number;
  successes: number;
  /** The successes that were to be expected if the feature had no effect. */
  expected: number;
  from: number;
  to: number;
}

/** What one channel's outcomes say of one feature, as a hidden Markov model in which an effect may begin afresh. */
export interface Likelihood {
  /** As of `age`, and scaled so that knowing nothing is 1 everywhere. */
  readonly values: OnGrid;
  readonly age: number;
  /** The age at which the effect most likely began, if it was seen to begin. */
  readonly since?: number;
  /** Whether the effect is so bad, and began so suddenly, that it is likely to end soon. */
  readonly isTrouble?: boolean;
}

export const NO_OUTCOMES: Likelihood = { values: UNKNOWN, age: 0 };

/** How fast the effect is forgotten at `age`. */
export function hazardOf({ since = 0, isTrouble }: Likelihood, age: number): number {
  return 1 / EFFECT_AGE + (isTrouble ? 1 / (Math.max(0, age - since) + SPELL) : 0);
}

const keptUntil = (known: Likelihood, age: number): number =>
  1 / (1 + Math.max(0, age - known.age) * hazardOf(known, known.age));

export function likelihoodAt(known: Likelihood, age: number): OnGrid {
  if (known.values === UNKNOWN) return UNKNOWN;
  const kept = keptUntil(known, age);
  return known.values.map((value) => kept * value + 1 - kept);
}

/** Takes in a stretch. `priors` are those of an effect that begins afresh. */
export function withStretch(known: Likelihood, stretch: Stretch, priors: OnGrid): Likelihood {
  const { outcomes, successes, expected, from, to } = stretch;
  const rate = expected / outcomes;
  const part = Math.min(1, MOST_OUTCOMES / outcomes);
  const logs = GRID.map(({ log, ratio }) => successes * log - outcomes * Math.log(1 - rate + rate * ratio));
  const top = Math.max(...logs);
  const fresh = logs.map((log) => Math.exp(part * (log - top)) + 1e-200);
  const kept = known.values === UNKNOWN ? 1 : keptUntil(known, (from + to) / 2 + 1);
  const values = fresh.map((value, at) => value * (kept * known.values[at]! + 1 - kept));
  const total = dot(priors, values);
  let trouble = 0;
  for (let at = 0; at < values.length; at++) {
    values[at]! /= total;
    if (GRID[at]!.ratio < TROUBLE_RATIO) trouble += priors[at]! * values[at]!;
  }
  const since = (1 - kept) * dot(priors, fresh) > total / 2 ? from : known.since;
  return { values, age: to, since, isTrouble: since !== undefined && trouble > 0.5 };
}
