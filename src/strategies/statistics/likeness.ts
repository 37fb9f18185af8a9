import type { Possibility, RateEstimator } from "./rate-estimator.js";

// Shrinks a channel's estimate towards its competitors', as in empirical Bayes. Channels may be alike in two ways.
// Each is worth so many outcomes as a prior, and has these prior odds of being true.

/** Channels that compete mostly have much the same rate, so a small lead on few outcomes is mostly luck. */
const IN_RATE = { outcomes: 200, odds: 3 };
/** Channels that drop together mostly keep the same part of their usual rates, and so their ranking. */
const IN_SPELL = { outcomes: 1_500, odds: 3 };

/** A component that rests on this part of the channel's outcomes stands for a rate that has not changed. */
const UNCHANGED = 0.8;

/** The precision of a sum of two independent errors, from the precision of each. */
const inSeries = (one: number, other: number): number => 1 / (1 / one + 1 / other);

/** Draws a channel's outlook towards what its competitors suggest, as far as its own outcomes allow. */
export function likePeers(
  outlook: Possibility[],
  own: RateEstimator,
  competitors: RateEstimator[],
): Possibility[] {
  const isAway = own.away > 0.1 && competitors.some(({ away }) => away > 0.5);
  const likeness = isAway ? IN_SPELL : IN_RATE;
  let outcomes = 0;
  let sum = 0;
  for (const { away, mean, strength, usual } of competitors) {
    if (away > 0.5 !== isAway) continue;
    const weight = inSeries(isAway ? inSeries(strength, usual.outcomes) : strength, likeness.outcomes);
    outcomes += weight;
    sum += weight * (isAway ? Math.min(1, mean / usual.rate) * own.usual.rate : mean);
  }
  if (outcomes === 0) return outlook;
  const expected = sum / outcomes;
  const known = inSeries(isAway ? inSeries(outcomes, own.usual.outcomes) : outcomes, likeness.outcomes);
  const drawn: Possibility[] = [];
  for (const one of outlook) {
    // A change that is the channel's own owes nothing to its competitors.
    if (one.growth > 0 || (!isAway && one.strength < UNCHANGED * inSeries(own.usual.outcomes, 1_000))) {
      drawn.push(one);
      continue;
    }
    const strength = one.strength + known;
    const mean = (one.mean * one.strength + expected * known) / strength;
    const variance = (mean * (1 - mean)) / inSeries(one.strength, known);
    const density =
      Math.exp(-((one.mean - expected) ** 2) / (2 * variance)) / Math.sqrt(2 * Math.PI * variance);
    const odds = likeness.odds * density;
    const weight = (one.weight * odds) / (1 + odds);
    drawn.push({ weight: one.weight - weight, mean: one.mean, strength: one.strength, growth: one.growth });
    if (weight > 1e-6) drawn.push({ weight, mean, strength, growth: 0 });
  }
  return drawn;
}
