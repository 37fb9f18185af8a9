import { DAY_MS } from "../../clock.js";
import { addCounts, type Counts, noCounts, unanswered } from "./counts.js";
import { type Row, slotOf } from "./delta.js";
import { ASSUMED_TIME_TO_PAY, ChainLadder, STEP_ENDS_MS, type TimeToPay } from "./time-to-pay.js";

/** A cohort spans at most this part of its age, so their number grows only with the logarithm of time. */
const WIDTH = { kept: 1 / 5, saved: 1 };
const KEPT_MS = 14 * DAY_MS;
/** Other routers may still add attempts to a cohort this young. */
const GATHERING_MS = 2_000;
/** An unpaid attempt is settled as a failure after so many times the age by which nine in ten are paid. */
const PATIENCE = { times: 5, leastMs: 10_000 };
/** An observed success may be that of an order this old. */
const OBSERVED_ORDER_MS = 1_800_000;
/** A cohort counts so many combinations of features, and drops them if nothing in it is paid for this long. */
const PROFILES = { perCohort: 2_048, keptMs: 1_800_000 };
const CURVE_LASTS_MS = 2_000;

/** The attempts that were made in one stretch of time. */
export interface Cohort extends Counts {
  /** Its first and last slot. */
  from: number;
  to: number;
  /** When this router heard of them. Its own clock alone measures their age, as the fleet's may differ. */
  heardAt: number;
  /** The channel's age when they were made. */
  age: number;
  /** The step of the time to pay that it is in, and how many had been paid before that. */
  step: number;
  paidBefore: number;
  /** Its attempts have been counted for good, the unpaid ones as failures. */
  isSettled: boolean;
  /** Its counts by features, until it is settled. */
  profiles?: Map<string, Counts>;
}

export interface SavedCohorts {
  method: string;
  isObserved: boolean;
  ladder: Pick<ChainLadder, "before" | "after">;
  cohorts: Cohort[];
}

/** One channel's attempts by one method, grouped by when they were made, and how long they take to be paid. */
export class Cohorts {
  readonly method: string;
  /** They came through `observe`, which does not say which order a success belongs to. */
  readonly isObserved: boolean;
  readonly ladder = new ChainLadder();
  /** Oldest first. */
  all: Cohort[] = [];
  /** Undefined until such an attempt is paid, here or on a competitor. Until then, unpaid attempts count for nothing. */
  timeToPay: TimeToPay | undefined;
  /** Whether any attempt has been answered `pending`. */
  opensOrders = false;
  #patienceMs = KEPT_MS;
  #curveAt = Number.NEGATIVE_INFINITY;
  #mergeAtLength = 8;

  constructor(method: string, isObserved: boolean) {
    this.method = method;
    this.isObserved = isObserved;
  }

  get unsettled(): Cohort[] {
    return this.all.slice(this.#firstUnsettled());
  }

  /** Whether any attempt is recent enough to be kept. */
  isInUse(now: number): boolean {
    return this.all.some(({ heardAt }) => now - heardAt <= KEPT_MS);
  }

  /** The part of a cohort's successes that would have come by now. */
  paidBy(cohort: Cohort, now: number): number {
    const isComplete = cohort.isSettled || (unanswered(cohort) <= 0 && !this.isYoung(cohort, now));
    return isComplete ? 1 : (this.timeToPay?.paidBy(now - cohort.heardAt) ?? 0);
  }

  /** Observed successes go to the newest orders, so those look better than they are, and must not be judged. */
  isYoung(cohort: Cohort, now: number): boolean {
    return this.isObserved && cohort.opened > 0 && ASSUMED_TIME_TO_PAY.paidBy(now - cohort.heardAt) < 1;
  }

  /** Call `advance` first. `late` is told of whatever changes a cohort that is already settled. */
  add(row: Row, now: number, age: number, late: (counts: Partial<Counts>) => void): void {
    const addTo = (cohort: Cohort, counts: Partial<Counts>): void => {
      addCounts(cohort, counts);
      if (cohort.isSettled) late(counts);
      else addProfile(cohort, row.features, counts);
    };
    if (row.opened) this.opensOrders = true;
    if (row.slot !== undefined) {
      if (now - row.slot < KEPT_MS) addTo(this.#cohortOf(row.slot, now, age), row);
      return;
    }

    const newest = this.#cohortOf(Math.max(slotOf(now), this.all.at(-1)?.to ?? 0), now, age);
    addTo(newest, { ...row, paid: 0 });
    let successes = row.paid ?? 0;
    for (let place = this.all.length - 1; this.opensOrders && successes > 0 && place >= 0; place--) {
      const cohort = this.all[place]!;
      if (now - cohort.heardAt > OBSERVED_ORDER_MS) break;
      const paid = Math.min(successes, cohort.opened - cohort.converted);
      if (paid <= 0) continue;
      // The features of the order that was really paid are unknown.
      cohort.profiles = undefined;
      addTo(cohort, { paid, converted: paid });
      successes -= paid;
    }
    if (successes > 0) addTo(newest, { sent: successes, paid: successes });
  }

  /** Lets time pass. Doing so before each addition puts every payment in the right step. */
  advance(now: number): void {
    for (const cohort of this.all) {
      // The clock may have been set back.
      if (cohort.heardAt > now) cohort.heardAt = now;
      for (; now - cohort.heardAt >= (STEP_ENDS_MS[cohort.step] ?? Number.POSITIVE_INFINITY); cohort.step++) {
        if (cohort.paid > 0) this.ladder.add(cohort.step, cohort.paidBefore, cohort.paid);
        cohort.paidBefore = cohort.paid;
      }
    }
  }

  /** Settles and gives, oldest first, the cohorts whose attempts are all answered or overdue. */
  settle(now: number, competitors: () => Cohorts[]): Cohort[] {
    if (Math.abs(now - this.#curveAt) >= CURVE_LASTS_MS) this.#learnCurve(now, competitors);
    const settled: Cohort[] = [];
    for (const cohort of this.unsettled) {
      const waited = now - cohort.heardAt;
      const isComplete = unanswered(cohort) === 0 && waited >= GATHERING_MS && !this.isYoung(cohort, now);
      if (!isComplete && waited < this.#patienceMs) break;
      cohort.isSettled = true;
      if (isComplete || this.timeToPay) settled.push({ ...cohort });
      cohort.profiles = undefined;
    }
    if (this.all.length >= this.#mergeAtLength) {
      this.all = merged(this.all, now, WIDTH.kept);
      this.#mergeAtLength = this.all.length + 8;
    }
    return settled;
  }

  save(now: number): SavedCohorts {
    const copies = this.all.map((cohort) => ({ ...cohort, profiles: undefined }));
    const unsettledFrom = this.#firstUnsettled();
    const cohorts = [
      ...merged(copies.slice(0, unsettledFrom), now, WIDTH.saved),
      ...copies.slice(unsettledFrom),
    ];
    return { method: this.method, isObserved: this.isObserved, ladder: this.ladder, cohorts };
  }

  load({ ladder, cohorts }: SavedCohorts): void {
    Object.assign(this.ladder, ladder);
    this.all = cohorts;
    this.opensOrders = cohorts.some(({ opened }) => opened > 0);
  }

  #learnCurve(now: number, competitors: () => Cohorts[]): void {
    this.#curveAt = now;
    this.timeToPay = this.isObserved
      ? ASSUMED_TIME_TO_PAY
      : this.ladder.curve(competitors().map(({ ladder }) => ladder));
    if (this.timeToPay)
      this.#patienceMs = Math.max(PATIENCE.leastMs, PATIENCE.times * this.timeToPay.quantile(0.9));
  }

  #firstUnsettled(): number {
    return this.all.findLastIndex(({ isSettled }) => isSettled) + 1;
  }

  #cohortOf(slot: number, now: number, age: number): Cohort {
    const place = this.all.findLastIndex(({ from }) => from <= slot);
    const known = this.all[place];
    if (known && slot <= known.to) return known;
    const next = this.all[place + 1];
    // Cohorts are settled in order, so a straggler joins a settled neighbour.
    if (next?.isSettled) {
      next.from = slot;
      return next;
    }
    const cohort: Cohort = {
      from: slot,
      to: slot,
      heardAt: now,
      age,
      step: 0,
      paidBefore: 0,
      isSettled: false,
      profiles: new Map(),
      sent: 0,
      paid: 0,
      declined: 0,
      faults: 0,
      opened: 0,
      converted: 0,
    };
    this.all.splice(place + 1, 0, cohort);
    return cohort;
  }
}

function addProfile({ profiles }: Cohort, features: string, counts: Partial<Counts>): void {
  if (!profiles) return;
  if (!profiles.has(features) && profiles.size < PROFILES.perCohort) profiles.set(features, noCounts());
  const profile = profiles.get(features);
  if (profile) addCounts(profile, counts);
}

/** Joins neighbours that together span no more than `width` of their age, and drops the oldest. */
function merged(cohorts: Cohort[], now: number, width: number): Cohort[] {
  const kept: Cohort[] = [];
  // The attempts since the last success stay apart from it, so that it can still be told when a collapse began.
  const firstUnpaid = cohorts[cohorts.findLastIndex(({ paid }) => paid > 0) + 1];
  for (const cohort of cohorts) {
    const waited = now - cohort.heardAt;
    if (waited > KEPT_MS && cohort.isSettled) continue;
    if (waited > PROFILES.keptMs && cohort.paid === 0) cohort.profiles = undefined;
    const older = kept.at(-1);
    if (
      !older ||
      cohort === firstUnpaid ||
      !isAlike(older, cohort) ||
      cohort.to - older.from > width * waited
    ) {
      kept.push(cohort);
      continue;
    }
    const part = Math.max(1, cohort.sent) / (Math.max(1, older.sent) + Math.max(1, cohort.sent));
    older.to = cohort.to;
    older.heardAt += part * (cohort.heardAt - older.heardAt);
    older.age += part * (cohort.age - older.age);
    older.paidBefore += cohort.paidBefore;
    addCounts(older, cohort);
    if (!cohort.profiles) older.profiles = undefined;
    for (const [features, counts] of cohort.profiles ?? []) addProfile(older, features, counts);
  }
  return kept;
}

function isAlike(one: Cohort, other: Cohort): boolean {
  return one.isSettled === other.isSettled && one.step === other.step;
}
