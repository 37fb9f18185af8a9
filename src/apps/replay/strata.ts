import { mixChanges } from "./channel-mix.js";
import { type Attempt, byChannel, groupBy, successesOf } from "./log.js";

/**
 * Payments of one segment, amount band and period, within which the log's choice of channel is assumed to be random.
 */
export interface Stratum {
  size: number;
  /** The channels that the log used here. */
  channels: string[];
  counts: Map<string, ChannelCounts>;
}

/** One channel's attempts within a stratum. */
export interface ChannelCounts {
  attempts: number;
  successes: number;
  /** The channel's success rate over the whole segment. */
  usualRate: number;
}

/** A smaller segment is too small to estimate propensities from, so it is pooled with similar ones. */
const SMALLEST_SEGMENT = 100;
/** Changes in the mix of channels are looked for in windows of this many payments, so that brief ones are found. */
const LONGEST_PERIOD = 2000;

/** Each payment's stratum, in the order of `payments`, which is that of time. */
export function stratify(payments: Attempt[]): Stratum[] {
  const strata = new Map<Attempt, Stratum>();
  for (const segment of segmentsOf(payments)) {
    const usualRates = new Map<string, number>();
    for (const [channel, attempts] of byChannel(segment)) {
      usualRates.set(channel, (successesOf(attempts) + 0.5) / (attempts.length + 1));
    }
    for (const members of amountBandsOf(segment).flatMap(periodsOf)) {
      const stratum = stratumOf(members, usualRates);
      for (const payment of members) strata.set(payment, stratum);
    }
  }
  return payments.map((payment) => strata.get(payment)!);
}

function segmentsOf(payments: Attempt[]): Attempt[][] {
  const whole = groupBy(payments, ({ segment }) => segment);
  const pooled = groupBy(payments, ({ segment }) =>
    whole.get(segment)!.length >= SMALLEST_SEGMENT
      ? segment
      : `${segment.currency} ${segment.method} ${segment.merchant}`,
  );
  return [...pooled.values()];
}

function amountBandsOf(segment: Attempt[]): Attempt[][] {
  const points = segment
    .map(({ amount = 0, channel }) => ({ at: amount, channel }))
    .sort((a, b) => a.at - b.at);
  const floors = mixChanges(points).map((index) => points[index]!.at);
  if (floors.length === 0) return [segment];
  return [...groupBy(segment, ({ amount = 0 }) => floors.findLast((floor) => floor <= amount)).values()];
}

function periodsOf(band: Attempt[]): Attempt[][] {
  const count = Math.ceil(band.length / LONGEST_PERIOD);
  const edge = (index: number): number => Math.round((index * band.length) / count);
  return Array.from({ length: count }, (_, index) => band.slice(edge(index), edge(index + 1))).flatMap(
    (period) => {
      const starts = [0, ...mixChanges(period.map(({ time, channel }) => ({ at: time, channel })))];
      return starts.map((start, index) => period.slice(start, starts[index + 1]));
    },
  );
}

function stratumOf(members: Attempt[], usualRates: Map<string, number>): Stratum {
  const counts = new Map<string, ChannelCounts>();
  for (const [channel, attempts] of byChannel(members)) {
    const usualRate = usualRates.get(channel)!;
    counts.set(channel, { attempts: attempts.length, successes: successesOf(attempts), usualRate });
  }
  return { size: members.length, channels: [...counts.keys()], counts };
}
