import { limits } from "../limits.js";
import type { PaymentTraits } from "../payments/types.js";
import { fitShares, marginalLeader } from "./bounds.js";
import { Pacing } from "./pacing.js";
import { rebateStatus } from "./rebates.js";
import { scaleOdds } from "./statistics/beta.js";
import type { Group } from "./statistics/channel.js";
import { NO_EFFECT } from "./statistics/effects.js";
import type { Candidates, Factor, RebateStatus } from "./strategy.js";
import type { TableView } from "./table-view.js";
import { feeShare, hasBounds, marginOf, percent, type Terms } from "./terms.js";
import { Amounts, AVERAGE, ChannelEstimate, type FeatureProspect, type Smallness } from "./trials.js";
import { Weighted } from "./weighted.js";

/** The table's weights count until the competing channels have had this many outcomes. */
const OUTCOMES_TO_GO_ON = 20;
/** Odds against the leader: those that put a channel at its greatest share, and the least that any channel has. */
const ODDS = { full: 1e9, least: 1e-6 };
/** The least odds of a channel that may be blocked. Left with no orders, it would never be ejected or reported. */
const UNDECIDED_ODDS = 1 / 3;
/** One payment in so many is sampled for rebates. It is a prime, so that traffic with a pattern is sampled evenly. */
const PAYMENTS_PER_SURVEY = 13;
/** Estimates are noisy, so a detour for a rebate goes on until it seems to lose this part of the margin. */
const WOBBLE = 0.04;
/** In minor units, for a payment that names no amount while none has been seen. */
const SOME_AMOUNT = 10_000;
/** What a returning channel is taken to gain over the next best, and the most payments that pass between its probes. */
const PROBE = { usualGap: 0.05, mostPaymentsBetween: 180 };
/** Not every order is paid, so such a channel is probed about once a minute, if that is a small part of the traffic. */
const ORDER_PROBE = { everySeconds: 60, leastPaymentsBetween: 30 };
/** An account that has never been paid is probed so many times less often, since it waits for someone to mend it. */
const NEVER_PAID_RARER = 4;

/** What one channel offers for the payment in hand. */
interface Offer {
  estimate: ChannelEstimate;
  terms: Terms;
  /** How the payment's features together change the channel's odds. */
  oddsRatio: number;
  chance: number;
  /** What a success keeps, as a part of the amount. */
  worth: number;
  /** The chance times the worth. */
  value: number;
}

/** The candidates' offers, by place, and the one that the others are tried against. */
interface Ranking {
  offers: Offer[];
  leader: Offer;
}

/** What is kept for one set of candidates, so that weighing a payment is mostly arithmetic. */
interface Contest extends Ranking {
  round: number;
  /** The sum of the estimates' versions. */
  version: number;
  /** By feature, and then by place. */
  readonly prospects: Map<string, FeatureProspect[]>;
  /** By currency. */
  readonly amounts: Map<string | undefined, Amounts>;
}

/** Sends payments where they are worth most, and tries the other channels as often as that pays. */
export class Adaptive extends Weighted {
  readonly #margin: number;
  readonly #pacing: Pacing;
  readonly #isBounded: boolean;
  /** By channel index. */
  readonly #estimates: (ChannelEstimate | undefined)[];
  readonly #contests = new WeakMap<Group, Contest>();
  #plannedInRound = -1;
  #payments = 0;

  constructor(view: TableView) {
    super(view);
    this.#margin = marginOf(view.context.table);
    this.#pacing = new Pacing(view);
    this.#isBounded = hasBounds(view.terms);
    this.#estimates = view.terms.map(() => undefined);
  }

  override weigh(candidates: Candidates, payment: PaymentTraits | undefined, isHypothetical = false): void {
    const hasRebates = this.#pacing.pursuits.size > 0;
    const traffic = isHypothetical ? undefined : payment;
    const ranking = this.#rank(this.view.compete(candidates, traffic), candidates, payment);
    if (traffic?.amount !== undefined) this.#noteAmount(ranking, traffic.amount, traffic.currency);
    if (hasRebates && traffic?.amount && this.#payments++ % PAYMENTS_PER_SURVEY === 0) {
      const unpaced = { ...candidates, weights: [...candidates.weights] };
      this.#bound(unpaced, traffic, undefined);
      this.#pacing.survey(unpaced, traffic.amount, traffic.currency);
    }
    if (this.#isBounded || hasRebates) this.#bound(candidates, payment, ranking);
  }

  override explain({ count, indexes, weights }: Candidates, payment: PaymentTraits | undefined): Factor[][] {
    const { terms } = this.view;
    const live = { count, indexes, weights: [...weights] };
    const ranking = this.#rank(this.view.compete(live, undefined), live, payment);
    const { offers, leader } = ranking;
    const ranked = offers.map(({ value }, place) => (value > leader.value ? 1 : live.weights[place]!));
    const least =
      this.#isBounded || this.#pacing.pursuits.size > 0 ? this.#bound(live, payment, ranking) : [];
    return offers.map(({ chance, worth, value }, place) => {
      const odds = ranked[place]!;
      const standing = value >= leader.value ? "among the best" : "tried in case it is better";
      const detail = `${percent(chance)} success × ${percent(worth)} kept of each amount: ${standing}`;
      const factors: Factor[] = [{ name: "value", value: odds / weights[place]!, detail }];
      const fitted = live.weights[place]! / odds;
      if ((least[place] ?? 0) > terms[indexes[place]!]!.minShare)
        factors.push({ name: "rebate", value: fitted, detail: "paced to reach its next tier" });
      else if (fitted !== 1) factors.push({ name: "bounds", value: fitted });
      return factors;
    });
  }

  override rebate(index: number): RebateStatus | undefined {
    const pursuit = this.#pacing.pursuits.get(index);
    if (pursuit) this.#replan();
    return rebateStatus(this.view, this.view.terms[index]!, pursuit?.greatestPace);
  }

  /** A probe loses a whole payment, and a late return only the gap to the next best. So long outages are probed less. */
  isWorthProbing(index: number): boolean {
    const { statistics } = this.#estimateOf(index);
    const { age, usedAtAge, paidAtAge, group, opensOrders } = statistics;
    const paymentsOut = Math.max(0, usedAtAge - paidAtAge) / group.agePerAttempt;
    const inTime = ORDER_PROBE.everySeconds / group.secondsPerAttempt;
    const most =
      opensOrders && inTime >= ORDER_PROBE.leastPaymentsBetween ? inTime : PROBE.mostPaymentsBetween;
    let wait = Math.min(most, Math.sqrt((2 * paymentsOut) / PROBE.usualGap));
    if (opensOrders && paidAtAge === 0) wait *= NEVER_PAID_RARER;
    return Math.max((age - usedAtAge) / group.agePerAttempt, statistics.passOver()) >= wait;
  }

  #replan(): void {
    const { statistics, watch } = this.view;
    if (this.#plannedInRound === statistics.round) return;
    this.#plannedInRound = statistics.round;
    if (this.#pacing.pursuits.size > 0) this.#pacing.replan();
    watch();
  }

  #estimateOf(index: number): ChannelEstimate {
    const { statistics, terms } = this.view;
    this.#estimates[index] ??= new ChannelEstimate(statistics.channel(terms[index]!.id));
    return this.#estimates[index];
  }

  #contestOf(group: Group, indexes: number[]): Contest {
    const { statistics, terms } = this.view;
    let contest = this.#contests.get(group);
    if (contest?.round === statistics.round) return contest;
    if (!contest) {
      const offers = indexes.map((index) => ({
        estimate: this.#estimateOf(index),
        terms: terms[index]!,
        oddsRatio: 1,
        chance: 0,
        worth: 0,
        value: 0,
      }));
      contest = {
        offers,
        leader: offers[0]!,
        round: -1,
        version: -1,
        prospects: new Map(),
        amounts: new Map(),
      };
      this.#contests.set(group, contest);
    }
    contest.round = statistics.round;
    group.refresh(statistics.round, statistics.now);
    this.#replan();
    let version = 0;
    for (const { estimate } of contest.offers) {
      estimate.refresh(statistics.round);
      version += estimate.version;
    }
    if (version !== contest.version || contest.prospects.size > limits.featuresPerChannel)
      contest.prospects.clear();
    contest.version = version;
    return contest;
  }

  /** Sets each weight to the channel's odds against the leader. What it gives holds until it is next called. */
  #rank(group: Group, { count, indexes, weights }: Candidates, payment: PaymentTraits | undefined): Contest {
    const contest = this.#contestOf(group, indexes);
    const { offers } = contest;
    const columns = payment ? this.#prospectsOf(contest, payment) : [];

    let leader = offers[0]!;
    for (let place = 0; place < count; place++) {
      const offer = offers[place]!;
      let oddsRatio = 1;
      for (let at = 0; at < columns.length; at++) oddsRatio *= columns[at]![place]!.oddsRatio;
      offer.oddsRatio = oddsRatio;
      offer.chance = scaleOdds(offer.estimate.chance, oddsRatio);
      offer.worth = this.#worth(indexes[place]!, payment);
      offer.value = offer.chance * offer.worth;
      if (offer.value > leader.value) leader = offer;
    }
    if (leader.estimate.hasNeverFailed) leader = cheapestOfFlawless(offers, leader);
    if (this.#isBounded)
      leader = marginalLeader(
        offers,
        offers.map(({ terms }) => terms),
      );
    contest.leader = leader;

    const smallness = this.#smallness(contest, payment);
    const isNew = group.outcomes < OUTCOMES_TO_GO_ON;
    // Nothing can do better than a cheaper channel that never fails.
    const isUnbeatable = !isNew && leader.estimate.hasNeverFailed;
    for (let place = 0; place < count; place++) {
      const { estimate, oddsRatio, worth, value } = offers[place]!;
      let odds = value > leader.value ? ODDS.full : 1;
      if (value < leader.value) {
        const trial =
          isUnbeatable && worth < leader.worth
            ? 0
            : estimate.trialOdds(leader.value / worth, oddsRatio, columns, place, smallness);
        const least = estimate.statistics.needsOrders ? UNDECIDED_ODDS * smallness.odds : ODDS.least;
        odds = Math.min(1, Math.max(least, trial));
      }
      weights[place] = isNew ? weights[place]! * odds : odds;
    }
    return contest;
  }

  /** By feature, and then by place. A feature that every payment has is left out. */
  #prospectsOf({ offers, prospects }: Contest, payment: PaymentTraits): FeatureProspect[][] {
    const columns: FeatureProspect[][] = [];
    for (const id of this.view.statistics.features.of(payment)) {
      let column = prospects.get(id);
      if (!column) {
        column = offers.map(({ estimate }) => estimate.prospectOf(id));
        if (column.every(({ effect }) => effect === NO_EFFECT)) column = [];
        prospects.set(id, column);
      }
      if (column.length > 0) columns.push(column);
    }
    return columns;
  }

  #smallness({ amounts }: Contest, payment: PaymentTraits | undefined): Smallness {
    if (payment?.amount === undefined) return AVERAGE;
    return amounts.get(payment.currency)?.smallness(payment.amount, this.view.statistics.round) ?? AVERAGE;
  }

  #noteAmount({ amounts }: Contest, amount: number, currency: string | undefined): void {
    if (!amounts.has(currency)) amounts.set(currency, new Amounts());
    amounts.get(currency)!.add(amount);
  }

  #worth(index: number, payment: PaymentTraits | undefined): number {
    const terms = this.view.terms[index]!;
    let worth = this.#margin - terms.feeRate;
    if (terms.fixedFee) {
      const currency = payment?.currency ?? terms.fixedFee.currency;
      const amount = payment?.amount ?? (this.view.statistics.volumes.typicalAmount(currency) || SOME_AMOUNT);
      // A payment of nothing, such as a card check, is the smallest of payments.
      worth = this.#margin - feeShare(terms, Math.max(1, amount), currency);
    }
    if (earnsRebate(terms, payment)) worth += this.#pacing.pursuits.get(index)!.rate;
    // The worth stays above 0 even where fees exceed the margin, or the channel that fails most would win.
    const least = this.#margin / 100;
    return worth > least ? worth : (least * least) / (2 * least - worth);
  }

  /**
   * Applies the table's bounds, and, given a leader to detour from, the least shares that rebates need.
   * Gives the least share that each candidate was held to.
   */
  #bound(
    { indexes, weights }: Candidates,
    payment: PaymentTraits | undefined,
    ranking: Ranking | undefined,
  ): number[] {
    const channels = indexes.map((index) => this.view.terms[index]!);
    let room = channels.reduce((left, { minShare }) => left - minShare, 1);
    const least = channels.map((channel, place) => {
      if (!ranking || !earnsRebate(channel, payment)) return channel.minShare;
      const { share, price } = this.#pacing.pursuits.get(indexes[place]!)!;
      const { value, chance } = ranking.offers[place]!;
      if (ranking.leader.value - value > price * chance + WOBBLE * this.#margin) return channel.minShare;
      const raise = Math.max(0, Math.min(room, Math.min(share, channel.maxShare) - channel.minShare));
      room -= raise;
      return channel.minShare + raise;
    });
    fitShares(
      weights,
      channels.map(({ maxShare }, place) => ({ minShare: least[place]!, maxShare })),
    );
    return least;
  }
}

/**
 * Channels that have never failed differ only in how often they were tried, which says nothing for the busier
 * one. So they all get the leader's chance, and the fee decides.
 */
function cheapestOfFlawless(offers: Offer[], leader: Offer): Offer {
  let cheapest = leader;
  for (const offer of offers) {
    if (!offer.estimate.hasNeverFailed || offer.worth <= leader.worth) continue;
    offer.chance = leader.chance;
    offer.value = offer.chance * offer.worth;
    if (offer.value > cheapest.value) cheapest = offer;
  }
  return cheapest;
}

function earnsRebate({ rebates }: Terms, payment: PaymentTraits | undefined): boolean {
  return rebates !== undefined && (payment?.currency ?? rebates.currency) === rebates.currency;
}
