import type { ChannelStatistics } from "../strategies/statistics/channel.js";
import type { Cohorts } from "../strategies/statistics/cohorts.js";
import type { TimeToPay } from "../strategies/statistics/time-to-pay.js";

// Whether a channel's orders have all but stopped being paid. The cumulative sum (CUSUM) of their evidence says
// when that would have begun, and likelihood ratios then set the stretch against the channel's past and against
// its competitors.

/** What is left of the usual conversion in a collapse: as the test supposes, and at most. */
const LEFT = { supposed: 0.05, most: 1 / 8, mostAlone: 1 / 50 };
/**
 * The logarithms of the likelihood ratios needed: against its usual conversion, against half of that, against the
 * part of their usual conversion that its competitors have kept, and against their conversion outright.
 */
const EVIDENCE = { usual: 14, halved: 5.5, competitors: 9, outright: 4 };
/** Competitors that have kept less of their own usual conversion are in the same trouble. */
const COMPETITORS_KEEP = 0.35;
/** A stretch may begin with a few stray orders, so competitors are judged from this far into its orders. */
const UNDER_WAY = 1 / 3;
/** Payers who have only become slower must have had the time to show it. */
const LEAST_WAIT = { medians: 3.3, ms: 20_000 };
/** The usual conversion is that of so many orders before the stretch, once so many of them were paid. */
const PAST = { orders: 500, leastPaid: 5, mostRate: 0.8 };
/** Payers may be this many times slower than was thought. */
const SLOWER = { proven: 1.5, unproven: 5 };
/** A channel with no past is expected to reach this part of its competitors' conversion. */
const OF_COMPETITORS = 1 / 3;
/** With no competitor to compare with, so many times the usual flow of orders is taken for a flood. */
const FLOOD = 3;
/** The search for a stretch goes by the channel's overall rate, and ends once the evidence is well past its peak. */
const SEARCH = { leastRate: 0.1, leastEvidence: 4, givesUpAfter: 30 };

export interface Collapse {
  /** Of the stretch. */
  orders: number;
  paid: number;
  /** How many would usually have been paid by now. */
  expected: number;
  isObserved: boolean;
}

/** Some of a channel's orders by one method. */
interface Stretch {
  orders: number;
  paid: number;
  /** How many would have been paid by now if all were to be. */
  due: number;
  spanMs: number;
}

/** Orders from before `since` are not held against it, and a competitor that `isEjected` is not compared with. */
export function collapseOf(
  channel: ChannelStatistics,
  now: number,
  since: number,
  isEjected: (channel: string) => boolean,
): Collapse | undefined {
  const methods = channel.methods.filter(
    (one) => one.opensOrders && one.timeToPay && channel.hasCompeted(one),
  );
  const from = onset(methods, now, since);
  if (from === undefined) return undefined;

  const own = { orders: 0, paid: 0, due: 0, expected: 0, usualOrders: 0 };
  const others = { orders: 0, paid: 0, due: 0, expected: 0 };
  const evidence = { usual: 0, halved: 0 };
  for (const cohorts of methods) {
    const rivals = channel.rivalsOf(cohorts).filter((rival) => !isEjected(rival.channel.id));
    const stretch = stretchFrom(cohorts, from, now);
    const underWay = timeOfOrder(cohorts, from, UNDER_WAY * stretch.orders);
    const theirs = rivals.map((rival) => ({
      stretch: stretchFrom(rival.cohorts, underWay, now),
      past: pastBefore(rival.cohorts, from, now),
    }));
    const past = pastBefore(cohorts, from, now);
    const isProven = past.paid >= PAST.leastPaid;
    const pooled = rateOf(theirs.map((rival) => rival.stretch));
    const usual = isProven ? rateOf([past]) : pooled;
    const cautious = Math.min(
      PAST.mostRate,
      isProven ? usual * (1 - past.paid ** -0.5) : usual * OF_COMPETITORS,
    );
    const { due } = stretchFrom(cohorts, from, now, isProven ? SLOWER.proven : SLOWER.unproven);
    const unpaid = Math.max(0, due - stretch.paid);
    evidence.usual += unpaid * evidenceOfUnpaid(cautious) + stretch.paid * Math.log(LEFT.supposed);
    evidence.halved += unpaid * evidenceOfUnpaid(cautious / 2) + stretch.paid * Math.log(LEFT.supposed);

    own.orders += stretch.orders;
    own.due += stretch.due;
    own.expected += usual * stretch.due;
    if (past.spanMs > 0) own.usualOrders += (past.orders * stretch.spanMs) / past.spanMs;
    for (const rival of stretch.orders > 0 ? theirs : []) {
      others.orders += rival.stretch.orders + rival.past.orders;
      others.due += rival.stretch.due;
      others.paid += rival.stretch.paid;
      others.expected +=
        (rival.past.paid >= PAST.leastPaid ? rateOf([rival.past]) : usual) * rival.stretch.due;
    }
  }
  // A channel that still takes money in some other way is not down.
  for (const { all } of channel.methods)
    for (const { heardAt, paid } of all) if (heardAt >= from) own.paid += paid;
  if (evidence.usual < EVIDENCE.usual || evidence.halved < EVIDENCE.halved) return undefined;
  if (own.paid > LEFT.most * own.expected) return undefined;

  const isAlone = others.orders === 0;
  const standsOut = isAlone
    ? own.paid <= LEFT.mostAlone * own.expected && own.orders <= FLOOD * own.usualOrders
    : others.paid >= COMPETITORS_KEEP * others.expected &&
      contrast(own, others, "expected") >= EVIDENCE.competitors &&
      contrast(own, others, "due") >= EVIDENCE.outright;
  const isObserved = methods.every((cohorts) => cohorts.isObserved);
  return standsOut ? { orders: own.orders, paid: own.paid, expected: own.expected, isObserved } : undefined;
}

/** When the stretch began that speaks most for a collapse, if any does. */
function onset(methods: Cohorts[], now: number, since: number): number | undefined {
  const cohorts = methods.flatMap((method) => {
    const curve = method.timeToPay as TimeToPay;
    const leastWaitMs = Math.max(LEAST_WAIT.ms, LEAST_WAIT.medians * curve.quantile(0.5));
    const overall = rateOf([stretchFrom(method, Number.NEGATIVE_INFINITY, now)]);
    const perUnpaid = evidenceOfUnpaid(Math.min(PAST.mostRate, Math.max(SEARCH.leastRate, overall)));
    return method.all.map((cohort) => ({ cohort, curve, leastWaitMs, perUnpaid }));
  });
  cohorts.sort((a, b) => b.cohort.heardAt - a.cohort.heardAt);
  let best = { evidence: SEARCH.leastEvidence, from: undefined as number | undefined };
  let evidence = 0;
  for (const { cohort, curve, leastWaitMs, perUnpaid } of cohorts) {
    const waited = now - cohort.heardAt;
    if (cohort.heardAt < since || evidence < best.evidence - SEARCH.givesUpAfter) break;
    const unpaid = Math.max(0, cohort.opened * curve.paidBy(waited) - cohort.converted);
    evidence += unpaid * perUnpaid + cohort.converted * Math.log(LEFT.supposed);
    if (evidence > best.evidence && waited >= leastWaitMs) best = { evidence, from: cohort.heardAt };
  }
  return best.from;
}

function evidenceOfUnpaid(usualRate: number): number {
  return Math.log((1 - LEFT.supposed * usualRate) / (1 - usualRate));
}

function stretchFrom({ all, timeToPay }: Cohorts, from: number, now: number, slower = 1): Stretch {
  const stretch = { orders: 0, paid: 0, due: 0, spanMs: 0 };
  for (const { heardAt, opened, converted } of all) {
    if (heardAt < from) continue;
    stretch.orders += opened;
    stretch.paid += converted;
    stretch.due += opened * (timeToPay?.paidBy((now - heardAt) / slower) ?? 0);
    stretch.spanMs = now - from;
  }
  return stretch;
}

/** When so many orders had been opened since `from`. */
function timeOfOrder({ all }: Cohorts, from: number, orders: number): number {
  let left = orders;
  for (const { heardAt, opened } of all) {
    if (heardAt < from) continue;
    left -= opened;
    if (left <= 0) return heardAt;
  }
  return from;
}

function pastBefore({ all, timeToPay }: Cohorts, from: number, now: number): Stretch {
  const past = { orders: 0, paid: 0, due: 0, spanMs: 0 };
  for (const { heardAt, opened, converted } of all.toReversed()) {
    if (heardAt >= from) continue;
    if (past.orders >= PAST.orders) break;
    past.orders += opened;
    past.paid += converted;
    past.due += opened * (timeToPay?.paidBy(now - heardAt) ?? 0);
    past.spanMs = from - heardAt;
  }
  return past;
}

function rateOf(stretches: Stretch[]): number {
  const paid = stretches.reduce((sum, stretch) => sum + stretch.paid, 0);
  const due = stretches.reduce((sum, stretch) => sum + stretch.due, 0);
  return paid / Math.max(1, due, paid);
}

type Side = Record<"paid" | "due" | "expected", number>;

/** How much better two rates fit than one, as the logarithm of a likelihood ratio of Poisson counts. */
function contrast(own: Side, others: Side, per: "due" | "expected"): number {
  const common = (own.paid + others.paid) / (own[per] + others[per]);
  const term = (side: Side): number =>
    side.paid > 0 ? side.paid * Math.log(side.paid / (common * side[per])) : 0;
  return term(own) + term(others);
}
