import type { Batch } from "./batch.js";
import type { RateEstimator } from "./rate-estimator.js";
import type { Stretch } from "./spike-and-slab.js";

// A feature is judged against the other payments that its channel had at the same time. So a change in the channel's
// own rate is never blamed on a feature, and an error in the estimate of that rate never enters an effect.

/** The squared standard scores at which a channel's rate, and a feature's effect, may have changed. */
const CHANGE = { channel: 9, feature: 5 };
/** How many outcomes the channel's earlier rate is worth: at most, and once it has changed. */
const EARLIER = { most: 300, afterChange: 4 };

type Span = Pick<Stretch, "outcomes" | "successes" | "expected">;

function sumOf(spans: Span[]): Span {
  const sum = { outcomes: 0, successes: 0, expected: 0 };
  for (const { outcomes, successes, expected } of spans) {
    sum.outcomes += outcomes;
    sum.successes += successes;
    sum.expected += expected;
  }
  return sum;
}

/** Cuts a series wherever its excess of successes clearly changes, by binary segmentation. */
function steadyRuns<One extends Span>(series: One[], threshold: number): One[][] {
  const all = sumOf(series);
  const rate = (all.successes + 0.5) / (all.outcomes + 1);
  let best = { score: threshold * rate * (1 - rate), place: 0 };
  let outcomes = 0;
  let excess = 0;
  for (let place = 1; place < series.length; place++) {
    outcomes += series[place - 1]!.outcomes;
    excess += series[place - 1]!.successes - series[place - 1]!.expected;
    const gap = excess - (outcomes * (all.successes - all.expected)) / all.outcomes;
    const score = (gap * gap) / ((outcomes * (all.outcomes - outcomes)) / all.outcomes + 0.1);
    if (score > best.score) best = { score, place };
  }
  if (best.place === 0) return series.length > 0 ? [series] : [];
  return steadyRuns(series.slice(0, best.place), threshold).concat(
    steadyRuns(series.slice(best.place), threshold),
  );
}

/** Batches over which the channel's rate was steady, and their outcomes with what was known before them. */
export interface Period {
  batches: Batch[];
  outcomes: number;
  successes: number;
}

/** The estimate of the channel's rate before the first batch. */
export type Earlier = Pick<RateEstimator, "mean" | "strength">;

export function periodsOf(batches: Batch[], earlier: Earlier): Period[] {
  const known = Math.min(EARLIER.most, earlier.strength);
  const series = [
    { batch: undefined, outcomes: known, successes: known * earlier.mean, expected: 0 },
    ...batches.map((batch) => ({ batch, outcomes: batch.size, successes: batch.successes, expected: 0 })),
  ];
  let rate = earlier.mean;
  return steadyRuns(series, CHANGE.channel).map((run) => {
    const sum = sumOf(run);
    const outcomes = sum.outcomes + EARLIER.afterChange;
    const successes = sum.successes + EARLIER.afterChange * rate;
    rate = successes / outcomes;
    return { batches: run.flatMap(({ batch }) => batch ?? []), outcomes, successes };
  });
}

/** For each batch that has the feature, how its payments did against the rest of their period. */
export function contrastsOf(id: string, periods: Period[]): Stretch[] {
  const contrasts: Stretch[] = [];
  for (const { batches, outcomes: all, successes } of periods) {
    const rest = { outcomes: all, successes };
    let having = 0;
    for (const { tallies } of batches) {
      const tally = tallies.get(id);
      if (!tally) continue;
      rest.outcomes -= tally.successes + tally.failures;
      rest.successes -= tally.successes;
      having += tally.plainSuccesses + tally.plainFailures;
    }
    const rate = (rest.successes + 0.5) / (rest.outcomes + 1);
    // The rest are a sample too, so the contrast is worth fewer outcomes than either side has.
    const part = rest.outcomes / (rest.outcomes + having);
    for (const { tallies, from, to } of batches) {
      const tally = tallies.get(id);
      const outcomes = tally ? part * (tally.plainSuccesses + tally.plainFailures) : 0;
      if (outcomes > 0)
        contrasts.push({
          outcomes,
          successes: part * tally!.plainSuccesses,
          expected: outcomes * rate,
          from,
          to,
        });
    }
  }
  return contrasts;
}

/** Joins the contrasts over which the feature's effect was steady. */
export function stretchesOf(contrasts: Stretch[]): Stretch[] {
  return steadyRuns(contrasts, CHANGE.feature).map((run) => {
    const { outcomes, successes, expected } = sumOf(run);
    return { outcomes, successes, expected, from: run[0]!.from, to: run.at(-1)!.to };
  });
}
