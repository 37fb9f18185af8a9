import { roomUnderCaps } from "./rebates.js";
import type { Average } from "./statistics/average.js";
import type { Candidates } from "./strategy.js";
import type { TableView } from "./table-view.js";
import { feeShare, marginOf, rebateRate, type Tier } from "./terms.js";

/** Detours are meant to be over this much of the month early, which leaves room for a slow week or an outage. */
const SPARE_MONTH = 0.1;
/** Long enough to take in nights and days. */
const TRAFFIC_MEMORY_MS = 3 * 86_400_000;
const COSTS_AVERAGED = 100;
/** Standard errors by which two usual rates must differ before a detour is charged for it. */
const SIGNIFICANT = 2.5;

/** What a channel with rebates is doing about them. */
export interface Pursuit {
  survey: Survey;
  /** The rebate that its next payment is expected to earn. */
  rate: number;
  /** The least share of each payment that keeps it on course for its tier. */
  share: number;
  /** The most that a detour may cost, as a part of its volume, for the tier to be worth it. */
  price: number;
  /** The most volume that it could be sent, a millisecond. */
  greatestPace: number;
}

/** Successful volume: so far this month, yet to come with no detour, and to be had by detours at `cost`. */
interface Supply {
  volume: number;
  natural: number;
  detours: number;
  cost: number;
}

/** Decides which rebate tiers to go for, and how much traffic each takes. */
export class Pacing {
  /** By channel index. */
  readonly pursuits = new Map<number, Pursuit>();
  readonly #view: TableView;
  readonly #margin: number;

  constructor(view: TableView) {
    this.#view = view;
    this.#margin = marginOf(view.context.table);
    for (const [index, { rebates }] of view.terms.entries()) {
      if (rebates)
        this.pursuits.set(index, { survey: new Survey(), rate: 0, share: 0, price: 0, greatestPace: 0 });
    }
  }

  /** Learns from one payment. The candidates' weights are their shares with no detours. */
  survey({ count, indexes, weights }: Candidates, amount: number, currency: string | undefined): void {
    const { terms, statistics } = this.#view;
    const pursuitOf = (index: number): Pursuit | undefined =>
      terms[index]!.rebates?.currency === currency ? this.pursuits.get(index) : undefined;
    for (const index of this.pursuits.keys()) pursuitOf(index)?.survey.count(amount);

    const offerAt = (place: number, withRebate: boolean): Offer => {
      const index = indexes[place]!;
      const rebate = withRebate ? (pursuitOf(index)?.rate ?? 0) : 0;
      const worth = this.#margin - feeShare(terms[index]!, amount, currency) + rebate;
      return { usual: statistics.channel(terms[index]!.id).rate.usual, worth };
    };
    const offers = Array.from({ length: count }, (_, place) => offerAt(place, true));
    const [best, second] = offers.toSorted((a, b) => assured(b) - assured(a));
    for (const [place, offer] of offers.entries()) {
      const rival = offer === best ? second : best;
      const cost = rival ? detourCost(offerAt(place, false), rival) : 0;
      pursuitOf(indexes[place]!)?.survey.offer(amount, weights[place]!, cost);
    }
  }

  /** The richest tiers have first call on the month's remaining traffic. */
  replan(): void {
    const { context, terms, statistics, clock } = this.#view;
    const now = clock.now();
    const { start, end } = context.month();
    const left = Math.max(1, end - now);
    const spare = SPARE_MONTH * (end - start);
    const hurry = left / Math.max(left - spare, Math.min(left / 4, spare / 20));
    // At most 95% of the forecast traffic is relied on, and none of it in the month's last hours.
    const trust = Math.max(0, 0.95 - spare / 10 / left);

    const unclaimed = new Map<string, number>();
    const contenders = [...this.pursuits].map(([index, pursuit]) => {
      const { id, maxShare, rebates } = terms[index]!;
      const { currency, tiers } = rebates!;
      const { survey } = pursuit;
      const coming = statistics.volumes.pace(currency, now) * left;
      survey.fade(now);
      unclaimed.set(currency, coming);
      const open = coming * survey.open * maxShare;
      pursuit.greatestPace = open / left;
      const volume = context.volume(id, currency);
      const room = roomUnderCaps(rebates!, volume, left);
      const natural = Math.min(room, coming * survey.natural);
      const detours = Math.max(0, Math.min(room, open) - natural);
      const supply = { volume, natural, detours, cost: survey.cost };
      return { pursuit, currency, tiers, coming, supply, gain: bestTier(tiers, supply).gain };
    });

    for (const { pursuit, currency, tiers, coming, supply } of contenders.sort((a, b) => b.gain - a.gain)) {
      const { volume, natural } = supply;
      supply.detours = Math.min(supply.detours, unclaimed.get(currency)!);
      const { from, rate } = bestTier(tiers, supply);
      const need = Math.max(0, from - volume);
      unclaimed.set(currency, Math.max(0, unclaimed.get(currency)! - need));
      // Aiming a little past the tier keeps the last stretch from dragging on.
      const detour = need > 0 ? need + from / 500 - trust * natural : 0;
      pursuit.rate = rate;
      pursuit.share =
        detour > 0 ? Math.min(1, (detour * hurry) / Math.max(1, coming * pursuit.survey.open - natural)) : 0;
      pursuit.price = detour > 0 ? ((rate - rebateRate(tiers, volume)) * (volume + natural)) / detour : 0;
    }
  }
}

/** The tier that gains most over staying at the present one, which is from 0. */
function bestTier(tiers: Tier[], { volume, natural, detours, cost }: Supply): Tier & { gain: number } {
  const worth = ({ from, rate }: Tier): number => {
    // Detours that pay by themselves are all taken; of others, only those that the tier needs.
    const taken = rate > cost ? detours : Math.max(0, from - volume - natural);
    return rate * (volume + natural) + (rate - cost) * taken;
  };
  const present = { from: 0, rate: rebateRate(tiers, volume) };
  let best = { ...present, gain: 0 };
  for (const tier of tiers) {
    if (tier.from <= volume || tier.from > volume + natural + detours) continue;
    const gain = worth(tier) - worth(present);
    if (gain > best.gain) best = { ...tier, gain };
  }
  return best;
}

/** A channel's offer for one payment: its usual success rate, and the part of the amount that it leaves. */
interface Offer {
  usual: Average;
  worth: number;
}

/** What an offer is worth, at the least that the evidence allows. */
function assured({ usual, worth }: Offer): number {
  return (usual.rate - SIGNIFICANT * usual.error) * worth;
}

/** What is lost by taking `own` over `rival`, as a part of the successful volume that it brings. */
function detourCost(own: Offer, rival: Offer): number {
  const gap = rival.usual.rate - own.usual.rate;
  const shown = Math.max(0, Math.abs(gap) - SIGNIFICANT * Math.hypot(rival.usual.error, own.usual.error));
  return rival.worth * (1 + (Math.sign(gap) * shown) / Math.max(0.01, own.usual.rate)) - own.worth;
}

/** How the traffic in one currency stands to one channel, from a sample of payments. */
class Survey {
  /** The mean cost of a detour to it. */
  cost = 0;
  #costed = 0;
  #all = 0;
  #natural = 0;
  #open = 0;
  #fadedAt: number | undefined;

  /** The part of the traffic that it gets with no detour. */
  get natural(): number {
    return this.#all > 0 ? this.#natural / this.#all : 0;
  }

  /** The part that it can take at all. */
  get open(): number {
    return this.#all > 0 ? this.#open / this.#all : 1;
  }

  /** Call for every payment in the sample. */
  count(amount: number): void {
    this.#all += amount;
  }

  /** Call too for one that the channel can take, with the share that it has with no detour. */
  offer(amount: number, share: number, cost: number): void {
    this.#open += amount;
    this.#natural += amount * share;
    const detour = amount * (1 - share);
    this.#costed = this.#costed * (1 - (1 - share) / COSTS_AVERAGED) + detour;
    if (detour > 0) this.cost += ((cost - this.cost) * detour) / this.#costed;
  }

  fade(now: number): void {
    const kept = Math.exp(-Math.max(0, now - (this.#fadedAt ?? now)) / TRAFFIC_MEMORY_MS);
    this.#fadedAt = now;
    this.#all *= kept;
    this.#natural *= kept;
    this.#open *= kept;
  }
}
