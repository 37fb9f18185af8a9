import { scaleOdds } from "./beta.js";
import { Cohorts, type SavedCohorts } from "./cohorts.js";
import { type Conversion, conversionOf } from "./conversion.js";
import type { ChannelDelta, Row } from "./delta.js";
import { FeatureEffects, type Host, type SavedEffect } from "./effects.js";
import { likePeers } from "./likeness.js";
import { PeerGroup } from "./peers.js";
import { type Possibility, RateEstimator, type SavedEstimator } from "./rate-estimator.js";
import { type Answers, RecentAnswers } from "./recent.js";
import { type PoolBudget, SuccessRate } from "./success-rate.js";

/** What a channel is expected to achieve before anything is known of it or of its competitors. */
const FIRST_LEVEL = 0.9;
/** So many methods are kept apart on a channel, and any others are counted together. */
const METHODS = 8;
/** A retry or an ejection makes a smaller group for a while, so a channel stays with its larger one for this long. */
const GROUP_LASTS_MS = 600_000;
/** A finding needs this chance that the effect is the channel's own, and this gap beyond its usual one to competitors. */
const FINDING = { chance: 0.6, gap: 0.05 };

export type Group = PeerGroup<ChannelStatistics>;

/** The pool, as its channels need it. */
export interface Pool extends PoolBudget {
  /** Rises each time that deltas are learned from. */
  readonly round: number;
  /** The time of that. */
  readonly now: number;
}

export interface SavedChannel {
  id: string;
  age: number;
  level: number;
  outcomes: number;
  usedAtAge: number;
  paidAtAge: number;
  recent: Answers;
  rate: SavedEstimator | undefined;
  effects: SavedEffect[];
  methods: SavedCohorts[];
}

/** Everything known of one channel. */
export class ChannelStatistics implements Host {
  readonly id: string;
  readonly recent = new RecentAnswers();
  readonly effects: FeatureEffects;
  readonly methods: Cohorts[] = [];
  attempts = 0;
  /** How many final answers it has given. */
  outcomes = 0;
  /** Its age when it was last handed out, and when it was last paid. */
  usedAtAge = 0;
  paidAtAge = 0;
  /** Its orders seem to have stopped being paid, and it takes a few more to prove that and eject it. */
  needsOrders = false;
  readonly #pool: Pool;
  #group: Group;
  /** Its age, less that of its group. */
  #ageOffset = 0;
  readonly #groupsByMethod = new Map<string, Group>();
  #competitors: { among: readonly ChannelStatistics[]; others: ChannelStatistics[] } | undefined;
  #passedOver = { age: 0, payments: 0 };
  #rate: SuccessRate | undefined;
  #conversion: { round: number; figures: Conversion } | undefined;
  #current: { round: number; estimator: RateEstimator } | undefined;

  constructor(id: string, pool: Pool, level = FIRST_LEVEL) {
    this.id = id;
    this.#pool = pool;
    this.effects = new FeatureEffects(this, () => pool.size);
    this.#group = new PeerGroup<ChannelStatistics>([this], level);
  }

  /** The largest group of channels that it competes in. */
  get group(): Group {
    this.#group.refresh(this.#pool.round, this.#pool.now);
    return this.#group;
  }

  get age(): number {
    return this.group.age + this.#ageOffset;
  }

  get now(): number {
    return this.#pool.now;
  }

  get mean(): number {
    return this.#rate?.mean ?? this.#group.level;
  }

  get away(): number {
    return this.#current?.estimator.away ?? 0;
  }

  get competitors(): readonly ChannelStatistics[] {
    const among = this.#group.busiest;
    if (this.#competitors?.among !== among) this.#competitors = { among, others: this.#others(among) };
    return this.#competitors.others;
  }

  get rate(): SuccessRate {
    this.#rate ??= new SuccessRate(RateEstimator.fresh(this.age, this.group), this.effects, this.#pool);
    return this.#rate;
  }

  /** Its success rate on an ordinary payment, with the evidence of orders that are still unpaid. */
  get estimator(): RateEstimator {
    const { round, now } = this.#pool;
    if (this.#current?.round !== round)
      this.#current = { round, estimator: this.rate.current(this.methods, now, this.age, this.group) };
    return this.#current.estimator;
  }

  /** What that rate may be now, with weights that sum to 1. */
  get outlook(): Possibility[] {
    const { estimator } = this;
    const competitors = this.competitors.map((other) => other.estimator);
    return likePeers(estimator.outlook(this.age, this.group), estimator, competitors);
  }

  /** Notes that a payment of this method was drawn among the group. A `pick` has none, and counts only until one comes. */
  join(group: Group, method: string | undefined): void {
    const replaces = (known: Group | undefined): boolean =>
      !known || group.members.length >= known.members.length || group.seenAt - known.seenAt > GROUP_LASTS_MS;
    if (method !== undefined) {
      const isFirst = this.#groupsByMethod.size === 0;
      const key = this.#groupsByMethod.has(method) || this.#groupsByMethod.size < METHODS ? method : "";
      if (replaces(this.#groupsByMethod.get(key))) this.#groupsByMethod.set(key, group);
      if (!isFirst && !replaces(this.#group)) return;
    } else if (this.#groupsByMethod.size > 0 || !replaces(this.#group)) return;
    this.#moveTo(group);
  }

  /** Swaps each of its groups for what `replacementOf` gives, and lets go of the competitors that it had in them. */
  regroup(replacementOf: (group: Group) => Group): void {
    for (const [method, group] of this.#groupsByMethod)
      this.#groupsByMethod.set(method, replacementOf(group));
    this.#moveTo(replacementOf(this.#group));
    this.effects.refresh();
  }

  /**
   * Counts a payment that comes while the channel is ejected, and gives how many have since its age last moved.
   * Its age stands still if they all go to another tier, or if it was ejected before this router started.
   */
  passOver(): number {
    const { age } = this;
    if (age !== this.#passedOver.age) this.#passedOver = { age, payments: 0 };
    return ++this.#passedOver.payments;
  }

  /** Whether this router has seen for itself whom the channel competes with for these attempts. */
  hasCompeted({ isObserved }: Cohorts): boolean {
    return isObserved ? Number.isFinite(this.#group.seenAt) : this.#groupsByMethod.size > 0;
  }

  /** The channels that compete for payments of this method, each with its own cohorts of that method. */
  competitorsFor({ method, isObserved }: Cohorts): { channel: ChannelStatistics; cohorts: Cohorts }[] {
    return this.#others((this.#groupsByMethod.get(method) ?? this.#group).busiest).flatMap((channel) => {
      const cohorts = channel.#find(method, isObserved);
      return cohorts ? { channel, cohorts } : [];
    });
  }

  /** Call for every delta of a round before `learn`, since the attempts in them all make the group older. */
  count({ rows }: ChannelDelta): void {
    for (const { slot, sent = 0, paid = 0, declined = 0, faults = 0, opened = 0 } of rows) {
      // An observed success is another attempt, unless it is that of an order.
      const isAttempt = slot === undefined && opened === 0 && !this.opensOrders;
      this.attempts += Math.max(0, sent) + (isAttempt ? paid : 0);
      this.outcomes += paid + declined + faults;
    }
  }

  learn({ handedOut, rows, latencies }: ChannelDelta, now: number): void {
    const { age } = this;
    for (const cohorts of this.methods) cohorts.advance(now);
    const answers = { successes: 0, failures: 0, latencies };
    for (const row of rows) {
      this.#cohortsOf(row).add(row, now, age, (counts) => this.rate.correct(counts, this.group));
      answers.successes += row.paid ?? 0;
      answers.failures += (row.declined ?? 0) + (row.faults ?? 0);
    }
    if (handedOut > 0) this.usedAtAge = age;
    if (answers.successes > 0) this.paidAtAge = age;
    this.recent.fade(now, age);
    this.recent.add(answers);
  }

  /** Lets time pass. Gives how long its youngest unsettled cohort has waited, if it has one. */
  review(now: number): number | undefined {
    let heardAt: number | undefined;
    for (const cohorts of this.methods) {
      cohorts.advance(now);
      for (const cohort of cohorts.settle(now, () =>
        this.competitorsFor(cohorts).map((other) => other.cohorts),
      )) {
        this.rate.settle(cohort, this.group);
      }
      const newest = cohorts.all.at(-1);
      if (newest?.isSettled === false) heardAt = Math.max(heardAt ?? newest.heardAt, newest.heardAt);
    }
    return heardAt === undefined ? undefined : now - heardAt;
  }

  get opensOrders(): boolean {
    return this.methods.some(({ opensOrders }) => opensOrders);
  }

  get conversion(): Conversion {
    const { round, now } = this.#pool;
    if (this.#conversion?.round !== round)
      this.#conversion = { round, figures: conversionOf(this.methods, now) };
    return this.#conversion.figures;
  }

  /** Where it does clearly better or worse than its competitors on payments with this feature. */
  findingOn(id: string): { rate: number; elsewhere: number } | undefined {
    const rateOn = (channel: ChannelStatistics): number =>
      scaleOdds(channel.estimator.mean, channel.effects.estimate(id).oddsRatio);
    if (this.effects.estimate(id).own < FINDING.chance || this.competitors.length === 0) return undefined;
    const others = { payments: 0, successes: 0, ordinarySuccesses: 0 };
    for (const other of this.competitors) {
      const payments = other.effects.paymentsWith(id) + 0.01;
      others.payments += payments;
      others.successes += payments * rateOn(other);
      others.ordinarySuccesses += payments * other.estimator.mean;
    }
    const finding = { rate: rateOn(this), elsewhere: others.successes / others.payments };
    const gap = finding.rate - finding.elsewhere;
    const ordinaryGap = this.estimator.mean - others.ordinarySuccesses / others.payments;
    const isClear =
      Math.min(Math.abs(gap), Math.abs(gap - ordinaryGap)) >= FINDING.gap && gap * (gap - ordinaryGap) > 0;
    return isClear ? finding : undefined;
  }

  save(found: ReadonlySet<string>): SavedChannel {
    const { id, age, group, outcomes, usedAtAge, paidAtAge, recent } = this;
    const methods = this.methods.map((cohorts) => cohorts.save(this.#pool.now));
    const rate = this.#rate?.save(group);
    return {
      id,
      age,
      level: group.level,
      outcomes,
      usedAtAge,
      paidAtAge,
      recent,
      rate,
      effects: this.effects.save(found),
      methods,
    };
  }

  load({ age, outcomes, usedAtAge, paidAtAge, recent, rate, effects, methods }: SavedChannel): void {
    this.#ageOffset = age - this.group.age;
    this.outcomes = outcomes;
    this.usedAtAge = usedAtAge;
    this.paidAtAge = paidAtAge;
    this.recent.add(recent);
    if (rate) this.#rate = new SuccessRate(new RateEstimator(rate), this.effects, this.#pool);
    this.effects.load(effects);
    for (const saved of methods) {
      const cohorts = new Cohorts(saved.method, saved.isObserved);
      cohorts.load(saved);
      this.methods.push(cohorts);
    }
  }

  #moveTo(group: Group): void {
    const { age } = this;
    this.#group = group;
    this.#ageOffset = age - this.group.age;
  }

  #others(channels: readonly ChannelStatistics[]): ChannelStatistics[] {
    return channels.filter((channel) => channel !== this);
  }

  #find(method: string, isObserved: boolean): Cohorts | undefined {
    return this.methods.find((cohorts) => cohorts.method === method && cohorts.isObserved === isObserved);
  }

  #cohortsOf({ method = "", slot }: Row): Cohorts {
    const isObserved = slot === undefined;
    const known = this.#find(method, isObserved);
    if (known) return known;
    if (method !== "" && this.methods.length >= METHODS) return this.#cohortsOf({ slot, features: "" });
    const cohorts = new Cohorts(method, isObserved);
    this.methods.push(cohorts);
    return cohorts;
  }
}
