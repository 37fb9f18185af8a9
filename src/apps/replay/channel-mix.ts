/** An attempt's channel, and its position on the axis that is being split, such as amount or time. */
export interface Point {
  at: number;
  channel: string;
}

/** Fewer attempts than this say too little about a mix. */
const SMALLEST_RUN = 20;
/** The deepest level of recursion, which bounds the running time. */
const DEEPEST = 6;

/**
 * Finds the indexes in sorted points at which the mix of channels changes by more than chance. It uses binary
 * segmentation with the Bayesian information criterion, and does not look at outcomes.
 */
export function mixChanges(points: Point[], depth = 0): number[] {
  const cut = depth < DEEPEST ? bestCut(points) : undefined;
  if (cut === undefined) return [];
  const later = mixChanges(points.slice(cut), depth + 1).map((index) => cut + index);
  return [...mixChanges(points.slice(0, cut), depth + 1), cut, ...later];
}

function bestCut(points: Point[]): number | undefined {
  const size = points.length;
  const counts = new Map<string, { before: number; after: number }>();
  for (const { channel } of points) {
    const count = counts.get(channel);
    if (count) count.after++;
    else counts.set(channel, { before: 0, after: 1 });
  }

  let best: number | undefined;
  // The criterion's penalty for a cut, whose parameters are a share for each channel and the cut's position.
  let toBeat = ((counts.size + 1) / 2) * Math.log(size);
  let channelTerms = 0;
  for (let cut = 1; cut <= size - SMALLEST_RUN; cut++) {
    const moved = points[cut - 1]!;
    const count = counts.get(moved.channel)!;
    channelTerms -= xLogX(count.before++) + xLogX(count.after--);
    channelTerms += xLogX(count.before) + xLogX(count.after);
    if (cut < SMALLEST_RUN || moved.at === points[cut]!.at) continue;
    const logLikelihoodGain = channelTerms + xLogX(size) - xLogX(cut) - xLogX(size - cut);
    if (logLikelihoodGain > toBeat) [best, toBeat] = [cut, logLikelihoodGain];
  }
  return best;
}

function xLogX(x: number): number {
  return x === 0 ? 0 : x * Math.log(x);
}
