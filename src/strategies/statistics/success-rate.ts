import { Batch } from "./batch.js";
import { type Evidence, scaleOdds, writtenOff } from "./beta.js";
import type { Cohort, Cohorts } from "./cohorts.js";
import { addCounts, type Counts, noCounts, unanswered } from "./counts.js";
import type { FeatureEffects } from "./effects.js";
import { idsIn } from "./features.js";
import type { PoolPrior, RateEstimator, SavedEstimator } from "./rate-estimator.js";

/** To save work, evidence is held back until it is this old, or is this many outcomes from what was expected. */
const HELD = { age: 4, surprise: 1.5 };
/** Unsettled cohorts are taken together while the oldest is no more than this many times as old as the newest. */
const TOGETHER_RATIO = 1.6;
/** The error allowed for in the learned time to pay, as a part of the payments that have yet to come. */
const CURVE_ERROR = 0.3;
/** The latest outcomes are kept in so many batches, of so many rows in all: for one channel, and for a whole pool. */
const KEPT = { batches: 12, rows: 1_500, rowsInPool: 100_000 };
/** Effects are fitted again once the kept outcomes have grown by this part, or some are this old; but not too often. */
const REFIT = { growth: 1 / 5, age: 100, leastMs: 2_000 };
/**
 * A surprising run of outcomes calls for a fit at once, and so does an effect that has moved here or on a competitor.
 * Heavy traffic brings both all the time, so such fits are at least this far apart.
 */
const PROMPT_FIT_MS = 250;

/** Evidence is held longer in a large group, where each channel has little traffic and is less likely to change. */
const heldAge = ({ improvementPrior }: PoolPrior): number => HELD.age / improvementPrior;

/** The evidence of some unsettled cohorts together. */
class Unsettled {
  successes = 0;
  declines = 0;
  faults = 0;
  unpaid = 0;
  due = 0;
  age = 0;

  get size(): number {
    return this.successes + this.declines + this.faults + this.unpaid;
  }

  add({ successes, declines, faults, unpaid, unpaidOdds, to }: Batch, paidBy: number, rate: number): void {
    this.successes += successes;
    this.declines += declines;
    this.faults += faults;
    this.unpaid += unpaid;
    // An order that had a poor chance is given up sooner than an ordinary one.
    if (unpaid > 0) this.due += unpaid * scaleOdds(paidBy, 1 / (1 - rate + (rate * unpaidOdds) / unpaid));
    this.age = to;
  }

  /** Scales the evidence down, since an error in the time to pay does not average out over many young orders. */
  tempered(rate: number): Evidence {
    const { successes, declines, faults, unpaid, due, size } = this;
    const paidBy = unpaid > 0 ? due / unpaid : 1;
    const error = CURVE_ERROR * Math.min(1 - paidBy, unpaid / size);
    const part = 1 / (1 + Math.max(successes, size * rate * paidBy) * error * error);
    return {
      successes: part * successes,
      declines: part * declines,
      faults: part * faults,
      unpaid: part * unpaid,
      due: part * due,
    };
  }
}

/** The room and the work that a pool's channels share. */
export interface PoolBudget {
  /** How many channels it has. */
  readonly size: number;
  /** Takes one of this round's fits, if any is left. */
  takeFit(): boolean;
}

/** A batch that the estimator has taken, and can take again. */
interface Update {
  before: RateEstimator;
  batch: Batch;
  /** Failures that were taken back after it. */
  retracted: number;
}

/**
 * A channel's success rate on an ordinary payment. Settled cohorts go into an estimator, and the latest of them go
 * in again whenever more is known of their features. The unsettled ones are tried on a copy of it each time, so that
 * an unpaid order counts for more as it ages, and for nothing once it is paid.
 */
export class SuccessRate {
  /** As last worked out. */
  mean: number;
  #settled: RateEstimator;
  /** Settled evidence that the estimator has yet to take. */
  #held: Batch | undefined;
  /** Oldest first. */
  readonly #updates: Update[] = [];
  #keptRows = 0;
  /** Of all settled evidence. */
  readonly #totals = { successes: 0, failures: 0 };
  #fitted = { rows: 0, age: 0, revision: 0 };
  #routineFitAt = 0;
  #promptFitAt = 0;
  #current: { estimator: RateEstimator; successes: number; failures: number; age: number } | undefined;
  readonly #effects: FeatureEffects;
  readonly #pool: PoolBudget;
  readonly #batches = new WeakMap<Cohort, { batch: Batch; sent: number; answers: number; acting: object }>();
  readonly #ratioOf = (id: string): number => this.#effects.estimate(id).oddsRatio;

  constructor(estimator: RateEstimator, effects: FeatureEffects, pool: PoolBudget) {
    this.#settled = estimator;
    this.#effects = effects;
    this.#pool = pool;
    this.mean = estimator.mean;
  }

  get usual(): RateEstimator["usual"] {
    return this.#settled.usual;
  }

  /** As of the last call of `current`. Young orders count as fractions of a failure, so up to half of one is allowed. */
  get hasNeverFailed(): boolean {
    return (this.#current?.failures ?? 0) < 0.5 && this.usual.outcomes * (1 - this.usual.rate) < 0.5;
  }

  settle(cohort: Cohort, prior: PoolPrior): void {
    const { mean, age } = this.#settled;
    this.#effects.refresh();
    this.#held ??= new Batch(cohort.age);
    const held = this.#held;
    held.to = cohort.age;
    for (const [features, counts] of profilesOf(cohort)) {
      const ids = idsIn(features);
      const ratio = held.add(ids, counts, this.#ratioOf);
      this.#effects.note(ids, counts.paid, counts.sent, scaleOdds(mean, ratio));
      this.#keptRows++;
      this.#fitted.rows++;
    }
    this.#totals.successes += cohort.paid;
    this.#totals.failures += Math.max(0, cohort.sent - cohort.paid);
    if (Math.abs(held.successes - held.size * mean) > HELD.surprise || held.to - age > heldAge(prior)) {
      this.#takeHeld(prior);
      if (!this.#current || this.#current.age < cohort.age) this.mean = this.#settled.mean;
    }
    const room = Math.min(KEPT.rows, KEPT.rowsInPool / this.#pool.size);
    if (this.#keptRows > room) this.#retire(room, prior);
  }

  /** Takes in a change to a cohort that is already settled, such as a success that came very late. */
  correct({ sent = 0, paid = 0 }: Partial<Counts>, prior: PoolPrior): void {
    const failures = sent - paid;
    if (failures < 0) {
      this.#takeHeld(prior);
      this.#settled.retract(-failures);
      const last = this.#updates.at(-1);
      if (last) last.retracted -= failures;
    }
    this.#held ??= new Batch(this.#settled.age);
    this.#held.add([], { ...noCounts(), sent: paid + Math.max(0, failures), paid }, this.#ratioOf);
    this.#keptRows++;
    this.#totals.successes += paid;
    this.#totals.failures += failures;
  }

  /** The estimator with all that is known now. It is the same object until there is reason for another. */
  current(methods: Iterable<Cohorts>, now: number, age: number, prior: PoolPrior): RateEstimator {
    const fitted = this.#fitted;
    const hasNews =
      fitted.rows > REFIT.growth * this.#keptRows || (fitted.rows > 0 && age - fitted.age > REFIT.age);
    const isDue = hasNews && Math.abs(now - this.#routineFitAt) >= REFIT.leastMs;
    const isCalledFor = this.#effects.needsFit || fitted.revision !== this.#effects.sharedRevision;
    const isPrompt = isCalledFor && Math.abs(now - this.#promptFitAt) >= PROMPT_FIT_MS;
    // A channel's own surprising outcomes never wait for a later round.
    if ((isPrompt && this.#effects.needsFit) || ((isDue || isPrompt) && this.#pool.takeFit())) {
      if (isDue) this.#routineFitAt = now;
      if (isPrompt) this.#promptFitAt = now;
      this.#fit(prior);
    }
    this.#effects.refresh();

    const open = openCohorts(methods, now);
    let { successes, failures } = this.#totals;
    for (const { cohort, paidBy } of open) {
      const unpaid = Math.max(0, unanswered(cohort));
      successes += cohort.paid;
      failures += cohort.declined + cohort.faults + writtenOff({ unpaid, due: unpaid * paidBy }, this.mean);
    }
    const last = this.#current;
    if (last && age - last.age < heldAge(prior)) {
      const gained = successes - last.successes;
      const lost = failures - last.failures;
      const surprise = Math.abs(gained * (1 - this.mean) - lost * this.mean);
      if (surprise < HELD.surprise && (gained + lost) * 16 < last.estimator.strength) return last.estimator;
    }

    const estimator = this.#settled.copy();
    if (this.#held) estimator.update(this.#held, this.#held.to, prior);
    for (const set of this.#together(open, now)) estimator.update(set.tempered(this.mean), set.age, prior);
    this.mean = estimator.mean;
    this.#current = { estimator, successes, failures, age };
    return estimator;
  }

  save(prior: PoolPrior): SavedEstimator {
    if (this.#fitted.rows > 0) this.#fit(prior);
    this.#takeHeld(prior);
    return this.#settled.save();
  }

  #takeHeld(prior: PoolPrior): void {
    const batch = this.#held;
    if (!batch) return;
    this.#held = undefined;
    this.#updates.push({ before: this.#settled.copy(), batch, retracted: 0 });
    this.#settled.update(batch, batch.to, prior);
    if (this.#updates.length > KEPT.batches) joinTwo(this.#updates);
  }

  /** Fits the effects, and takes again the batches that then count differently. */
  #fit(prior: PoolPrior): void {
    const updates = this.#updates;
    const batches = updates.map(({ batch }) => batch).concat(this.#held ?? []);
    // A fit that moves an effect is followed by another, since each effect was fitted given the others.
    this.#fitted = { rows: 0, age: batches.at(-1)?.to ?? 0, revision: this.#effects.sharedRevision };
    const first = this.#effects.fit(batches, updates[0]?.before ?? this.#settled);
    if (first < 0) return;
    this.#settled = updates[first]?.before ?? this.#settled;
    for (const update of updates.slice(first)) {
      update.before = this.#settled.copy();
      this.#settled.update(update.batch, update.batch.to, prior);
      if (update.retracted > 0) this.#settled.retract(update.retracted);
    }
    if (this.#current) this.#current.age = Number.NEGATIVE_INFINITY;
  }

  #retire(room: number, prior: PoolPrior): void {
    this.#takeHeld(prior);
    this.#fit(prior);
    const updates = this.#updates;
    while (this.#keptRows > (1 - REFIT.growth) * room) {
      const batches = updates.map(({ batch }) => batch);
      this.#effects.retire(batches, updates[0]!.before);
      this.#keptRows -= updates.shift()!.batch.rows.length;
    }
  }

  #together(open: OpenCohort[], now: number): Unsettled[] {
    const sets: Unsettled[] = [];
    let endsAtMs = Number.POSITIVE_INFINITY;
    for (const { cohort, paidBy } of open) {
      const waited = now - cohort.heardAt;
      if (waited < endsAtMs) {
        sets.push(new Unsettled());
        endsAtMs = waited / TOGETHER_RATIO;
      }
      sets.at(-1)!.add(this.#batchOf(cohort), paidBy, this.mean);
    }
    return sets.filter(({ size, unpaid, due }) => size - unpaid + due > 0.01);
  }

  #batchOf(cohort: Cohort): Batch {
    const { acting } = this.#effects;
    const answers = cohort.paid + cohort.declined + cohort.faults;
    const known = this.#batches.get(cohort);
    if (known?.sent === cohort.sent && known.answers === answers && known.acting === acting)
      return known.batch;
    const batch = new Batch(cohort.age);
    const isActing = (id: string): boolean => acting.has(id);
    if (acting.size === 0) batch.add([], cohort, this.#ratioOf);
    else
      for (const [features, counts] of profilesOf(cohort))
        batch.add(idsIn(features).filter(isActing), counts, this.#ratioOf);
    this.#batches.set(cohort, { batch, sent: cohort.sent, answers, acting });
    return batch;
  }
}

/** A cohort's counts by features. Those whose features are not known count as ordinary payments. */
function profilesOf(cohort: Cohort): [features: string, Counts][] {
  const rest = noCounts();
  addCounts(rest, cohort);
  const profiles = [...(cohort.profiles ?? [])].filter(([, { sent, paid }]) => sent > 0 && sent >= paid);
  for (const [, counts] of profiles) addCounts(rest, counts, -1);
  return rest.sent > 0 || rest.paid > 0 ? [...profiles, ["", rest]] : profiles;
}

/** Joins the two neighbouring batches that are most alike, and smallest compared with all that came after them. */
function joinTwo(updates: Update[]): void {
  let best = { cost: Number.POSITIVE_INFINITY, place: 1 };
  let newer = 4;
  for (let place = updates.length - 1; place > 0; place--) {
    const [older, { batch }] = [updates[place - 1]!.batch, updates[place]!];
    const size = older.size + batch.size;
    const gap = older.successes * batch.size - batch.successes * older.size;
    const unlikeness = (gap * gap) / (size * older.size * batch.size + 1e-9);
    const cost = (size / newer) * (1 + unlikeness) ** 2;
    if (cost < best.cost) best = { cost, place };
    newer += batch.size;
  }
  const [{ batch, retracted }] = updates.splice(best.place, 1) as [Update];
  updates[best.place - 1]!.batch.absorb(batch);
  updates[best.place - 1]!.retracted += retracted;
}

interface OpenCohort {
  cohort: Cohort;
  paidBy: number;
}

/** The unsettled cohorts that can be judged, oldest first. */
function openCohorts(methods: Iterable<Cohorts>, now: number): OpenCohort[] {
  const open: OpenCohort[] = [];
  for (const cohorts of methods) {
    for (const cohort of cohorts.unsettled)
      if (!cohorts.isYoung(cohort, now)) open.push({ cohort, paidBy: cohorts.paidBy(cohort, now) });
  }
  return open.sort((a, b) => a.cohort.heardAt - b.cohort.heardAt);
}
