import type { ChannelStatistics } from "../strategies/statistics/channel.js";
import type { Cohorts } from "../strategies/statistics/cohorts.js";
import type { TimeToPay } from "../strategies/statistics/time-to-pay.js";

// Tests whether a channel's orders have all but stopped being paid, which is called a collapse. A cumulative sum
// (CUSUM) finds when it would have begun. Likelihood ratio tests then compare the stretch of orders since that time
// with the channel's own past, and with its competitors.

/**
 * The part of the usual conversion that a collapse leaves: what the likelihood ratios suppose, the most that may be
 * seen, and the most for a channel with no competitor.
 */
const LEFT = { supposed: 0.05, most: 1 / 8, mostAlone: 1 / 50 };
/**
 * The log-likelihood ratios that prove a collapse: against the channel's usual conversion, against half of that,
 * against the part of their usual conversion that its competitors have kept, and against their conversion itself.
 */
const EVIDENCE = { usual: 14, halved: 5.5, competitors: 9, outright: 4 };
/**
 * As in a sequential test, more orders are wanted once so many payments are missing. None is wanted while those too
 * young to judge are more than a part of the others, nor once several have been paid, which suggests slow payers.
 */
const UNDECIDED = { missing: 1.5, youngPart: 1 / 2, mostPaid: 1 };
/** Orders are enough if, left unpaid, they make so many proofs: where the channel stands out, and where it does not yet. */
const ENOUGH = { standingOut: 1.1, otherwise: 2 };
/** Competitors that have kept less than this part of their usual conversion are in the same trouble. */
const COMPETITORS_KEEP = 0.35;
/** A stretch may begin with a few orders that went unpaid by chance, so competitors are judged from this far into it. */
const UNDER_WAY = 1 / 3;
/** A stretch must be this old, so that payers who have only become slower have had time to pay. */
const LEAST_WAIT = { medians: 3.3, ms: 20_000 };
/** The usual conversion is measured on so many orders before the stretch, if at least so many of them were paid. */
const PAST = { orders: 500, leastPaid: 5, mostRate: 0.8 };
/** The test allows for payers being this many times slower than was learned, on a channel with a past and without. */
const SLOWER = { proven: 1.5, unproven: 5 };
/** A channel with no past is expected to reach this part of its competitors' conversion. */
const OF_COMPETITORS = 1 / 3;
/** With no competitor to compare with, so many times the usual flow of orders is taken for a flood. */
const FLOOD = 3;
/** The CUSUM runs back in time at the channel's overall conversion, and stops once it is this far below its peak. */
const SEARCH = { leastRate: 0.1, givesUpAfter: 30 };

export interface Collapse {
  /** The orders since the collapse began, and how many of them were paid. */
  orders: number;
  paid: number;
  /** How many would usually have been paid by now. */
  expected: number;
  isObserved: boolean;
}

/** Against a channel's usual conversion, and against half of that. */
interface Evidence {
  usual: number;
  halved: number;
}

/** Some of a channel's orders by one method. */
interface Stretch {
  orders: number;
  paid: number;
  /** How many would have been paid by now if all were to be. */
  due: number;
  spanMs: number;
}

/**
 * Gives "undecided" where a collapse is likely and only more orders can prove it. Orders from before `since` are
 * not held against the channel, and it is not compared with a competitor that `isEjected`.
 */
export function collapseOf(
  channel: ChannelStatistics,
  now: number,
  since: number,
  isEjected: (channel: string) => boolean,
): Collapse | "undecided" | undefined {
  const methods = channel.methods.filter(
    (one) => one.opensOrders && one.timeToPay && channel.hasCompeted(one),
  );
  const from = onset(methods, now, since);
  if (from === undefined) return undefined;

  const own = { orders: 0, paid: 0, due: 0, expected: 0, usualOrders: 0 };
  const others = { orders: 0, paid: 0, due: 0, expected: 0 };
  const evidence = { usual: 0, halved: 0 };
  const evidenceIfNonePays = { usual: 0, halved: 0 };
  for (const cohorts of methods) {
    const competitors = channel.competitorsFor(cohorts).filter((other) => !isEjected(other.channel.id));
    const stretch = stretchFrom(cohorts, from, now);
    const underWay = timeOfOrder(cohorts, from, UNDER_WAY * stretch.orders);
    const theirs = competitors.map((other) => ({
      stretch: stretchFrom(other.cohorts, underWay, now),
      past: pastBefore(other.cohorts, from, now),
    }));
    const past = pastBefore(cohorts, from, now);
    const isProven = past.paid >= PAST.leastPaid;
    const pooled = rateOf(theirs.map((other) => other.stretch));
    const usual = isProven ? rateOf([past]) : pooled;
    const cautious = Math.min(
      PAST.mostRate,
      isProven ? usual * (1 - past.paid ** -0.5) : usual * OF_COMPETITORS,
    );
    const { due } = stretchFrom(cohorts, from, now, isProven ? SLOWER.proven : SLOWER.unproven);
    addEvidence(evidence, due, stretch.paid, cautious);
    addEvidence(evidenceIfNonePays, stretch.orders, stretch.paid, cautious);

    own.orders += stretch.orders;
    own.due += stretch.due;
    own.expected += usual * stretch.due;
    if (past.spanMs > 0) own.usualOrders += (past.orders * stretch.spanMs) / past.spanMs;
    for (const other of stretch.orders > 0 ? theirs : []) {
      others.orders += other.stretch.orders + other.past.orders;
      others.due += other.stretch.due;
      others.paid += other.stretch.paid;
      others.expected +=
        (other.past.paid >= PAST.leastPaid ? rateOf([other.past]) : usual) * other.stretch.due;
    }
  }
  // A channel that still takes money in some other way is not down.
  for (const { all } of channel.methods)
    for (const { heardAt, paid } of all) if (heardAt >= from) own.paid += paid;
  if (own.paid > LEFT.most * own.expected) return undefined;

  const areOthersPaid = others.paid > 0 && others.paid >= COMPETITORS_KEEP * others.expected;
  const standsOut =
    others.orders === 0
      ? own.paid <= LEFT.mostAlone * own.expected && own.orders <= FLOOD * own.usualOrders
      : areOthersPaid &&
        contrast(own, others, "expected") >= EVIDENCE.competitors &&
        contrast(own, others, "due") >= EVIDENCE.outright;
  if (partOfProof(evidence) >= 1 && standsOut) {
    const isObserved = methods.every((cohorts) => cohorts.isObserved);
    return { orders: own.orders, paid: own.paid, expected: own.expected, isObserved };
  }
  const isUndecided =
    areOthersPaid &&
    own.paid <= UNDECIDED.mostPaid &&
    own.expected - own.paid >= UNDECIDED.missing &&
    partOfProof(evidenceIfNonePays) < (standsOut ? ENOUGH.standingOut : ENOUGH.otherwise);
  return isUndecided && own.orders - own.due < UNDECIDED.youngPart * own.due ? "undecided" : undefined;
}

/** The most likely start of a collapse, or undefined if there is no sign of one. */
function onset(methods: Cohorts[], now: number, since: number): number | undefined {
  const cohorts = methods.flatMap((method) => {
    const curve = method.timeToPay as TimeToPay;
    const leastWaitMs = Math.max(LEAST_WAIT.ms, LEAST_WAIT.medians * curve.quantile(0.5));
    const overall = rateOf([stretchFrom(method, Number.NEGATIVE_INFINITY, now)]);
    const rate = Math.min(PAST.mostRate, Math.max(SEARCH.leastRate, overall));
    return method.all.map((cohort) => ({ cohort, curve, leastWaitMs, rate }));
  });
  cohorts.sort((a, b) => b.cohort.heardAt - a.cohort.heardAt);
  let best = { evidence: 0, from: undefined as number | undefined };
  let evidence = 0;
  for (const { cohort, curve, leastWaitMs, rate } of cohorts) {
    const waited = now - cohort.heardAt;
    if (cohort.heardAt < since || evidence < best.evidence - SEARCH.givesUpAfter) break;
    evidence += evidenceAgainst(rate, cohort.opened * curve.paidBy(waited), cohort.converted);
    if (evidence > best.evidence && waited >= leastWaitMs) best = { evidence, from: cohort.heardAt };
  }
  return best.from;
}

/** The log-likelihood ratio of a collapse to a conversion of `rate`. */
function evidenceAgainst(rate: number, due: number, paid: number): number {
  const perUnpaid = Math.log((1 - LEFT.supposed * rate) / (1 - rate));
  return Math.max(0, due - paid) * perUnpaid + paid * Math.log(LEFT.supposed);
}

function addEvidence(evidence: Evidence, due: number, paid: number, usualRate: number): void {
  evidence.usual += evidenceAgainst(usualRate, due, paid);
  evidence.halved += evidenceAgainst(usualRate / 2, due, paid);
}

function partOfProof({ usual, halved }: Evidence): number {
  return Math.min(usual / EVIDENCE.usual, halved / EVIDENCE.halved);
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
