import type { Cohort, Cohorts } from "./cohorts.js";

/**
 * A recent rate covers so many attempts or so much time, whichever is more. If it has changed by so many standard
 * errors within that window, it covers only the attempts since the change.
 */
const RECENT = { attempts: 300, ms: 10_000, change: 4 };
/**
 * Conversion is given once so many orders are so many times as old as the age by which this part of payers have paid.
 * Any sooner, slow payers have not yet been seen, and both figures would read too low.
 */
const MEASURABLE = { orders: 10, times: 2, paidBy: 0.9 };

export interface PaidCount {
  paid: number;
  /** How many would have been paid by now if all were to be. */
  due: number;
}

export interface Conversion {
  /** Of the orders that the channel opened, the part that get paid. */
  conversionRate?: number;
  /** It is that of the method with the most paid orders. */
  medianTimeToPayMs?: number;
}

export function conversionOf(methods: Cohorts[], now: number): Conversion {
  const conversion: Conversion = {};
  const opening = methods.filter(({ opensOrders }) => opensOrders);
  if (opening.reduce((sum, cohorts) => sum + matureOrders(cohorts, now), 0) < MEASURABLE.orders)
    return conversion;
  const { paid, due } = recentlyPaid(opening, "orders", now);
  if (due >= 1) conversion.conversionRate = paid / due;
  const converted = ({ all }: Cohorts): number => all.reduce((sum, cohort) => sum + cohort.converted, 0);
  const timed = opening.filter((cohorts) => !cohorts.isObserved && converted(cohorts) > 0);
  const median = timed.sort((a, b) => converted(b) - converted(a))[0]?.timeToPay?.quantile(0.5);
  if (median !== undefined) conversion.medianTimeToPayMs = Math.round(median);
  return conversion;
}

/** How many orders are old enough for nearly all of their payers to have paid. */
function matureOrders({ all, timeToPay }: Cohorts, now: number): number {
  const matureMs = MEASURABLE.times * (timeToPay?.quantile(MEASURABLE.paidBy) ?? Number.POSITIVE_INFINITY);
  const mature = all.filter(({ heardAt }) => now - heardAt >= matureMs);
  return mature.reduce((sum, { opened }) => sum + opened, 0);
}

/** Counts a channel's recent attempts, or only those that opened an order. */
export function recentlyPaid(methods: Cohorts[], of: "attempts" | "orders", now: number): PaidCount {
  const counts = methods.flatMap((cohorts) =>
    cohorts.all.flatMap((cohort) =>
      cohorts.isYoung(cohort, now) ? [] : paidCount(cohorts, cohort, of, now),
    ),
  );
  counts.sort((a, b) => b.heardAt - a.heardAt);
  // Each window adds one older cohort to the window before it.
  const windows: PaidCount[] = [];
  let whole = { paid: 0, due: 0 };
  for (const { paid, due, heardAt } of counts) {
    if (whole.due >= RECENT.attempts && now - heardAt > RECENT.ms) break;
    whole = { paid: whole.paid + paid, due: whole.due + due };
    windows.push(whole);
  }
  let best = { window: whole, change: RECENT.change };
  for (const window of windows) {
    const change = standardScore(window, whole);
    if (change > best.change) best = { window, change };
  }
  return { paid: Math.min(best.window.paid, best.window.due), due: best.window.due };
}

function paidCount(
  cohorts: Cohorts,
  cohort: Cohort,
  of: "attempts" | "orders",
  now: number,
): PaidCount & { heardAt: number } {
  const { heardAt, sent, paid, opened, converted, declined, faults } = cohort;
  const paidBy = cohorts.paidBy(cohort, now);
  if (of === "orders") return { heardAt, paid: converted, due: opened * paidBy };
  // Until something is paid, only outright failures can be counted.
  return { heardAt, paid, due: paidBy > 0 ? sent * paidBy : paid + declined + faults };
}

/** By how many standard errors the rate of a part differs from that of the rest. */
function standardScore(part: PaidCount, whole: PaidCount): number {
  const rest = whole.due - part.due;
  if (part.due < 10 || rest < 10) return 0;
  const rate = Math.min(0.9, Math.max(0.1, whole.paid / whole.due));
  // Young orders may be paid sooner than is expected, but not more often than always.
  const gap = Math.min(1, part.paid / part.due) - (whole.paid - part.paid) / rest;
  return Math.abs(gap) / Math.sqrt(rate * (1 - rate) * (1 / part.due + 1 / rest));
}
