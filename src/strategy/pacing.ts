import type { Average } from "../measurement/setting.js";
import type { PaymentTraits } from "../payment/types.js";
import type { Basis } from "./rebates.js";
import type { Candidates } from "./strategy.js";
import { feeShare, marginOf, rebateRate, type Terms } from "./terms.js";

/** A tier is aimed at this much of the month early, which leaves room for a slow week or an outage. */
const SPARE_MONTH = 0.1;
/** One payment in this many is surveyed, and the surveys of about this many are averaged. */
const SURVEY = { every: 4, reach: 20_000, cost: 200 };
/** Standard errors by which two usual rates must differ before the detour is charged for it. */
const SIGNIFICANT = 2.5;

/** What a channel with rebates is doing about them. Costs and prices are parts of its successful volume. */
export class Pursuit {
  /** The rebate that its next payment is expected to earn. */
  rate = 0;
  /** The share of the payments open to it that keeps it on course for its tier. */
  share = 0;
  /** The most that a detour may cost for the tier to be worth it. */
  price = 0;
  /** The most volume that it could still take this month. */
  capacity = 0;
  /** From surveys: amounts that it could take, among all in its currency, and what the detour would cost. */
  open = 0;
  all = 0;
  cost = 0;
  costed = 0;
}

interface Plan {
  gain: number;
  rate: number;
  need: number;
  from: number;
}

/** Decides which rebate tiers to go for, and how much traffic each takes. */
export class Pacing {
  /** By channel index. */
  readonly pursuits = new Map<number, Pursuit>();
  readonly #basis: Basis;
  readonly #margin: number;
  #payments = 0;

  constructor(basis: Basis) {
    this.#basis = basis;
    this.#margin = marginOf(basis.context.table);
    for (const [index, { rebates }] of basis.terms.entries())
      if (rebates) this.pursuits.set(index, new Pursuit());
  }

  /** Learns which traffic is open to each channel, and what it would lose against the best of the rest. */
  survey({ count, indexes }: Candidates, { amount, currency }: PaymentTraits): void {
    if (!amount || this.#payments++ % SURVEY.every > 0) return;
    const { terms, measurements } = this.#basis;
    const offers = Array.from(indexes.subarray(0, count), (index) => {
      const { usual } = measurements.record(terms[index]!.id).total;
      const worth = this.#margin - feeShare(terms[index]!, amount, currency);
      const net =
        worth + (terms[index]!.rebates?.currency === currency ? (this.pursuits.get(index)?.rate ?? 0) : 0);
      return { index, usual, worth, net, assured: (usual.rate - SIGNIFICANT * usual.error) * net };
    }).sort((a, b) => b.assured - a.assured);

    for (const [index, pursuit] of this.pursuits) {
      if (terms[index]!.rebates!.currency !== currency) continue;
      pursuit.all += amount - pursuit.all / SURVEY.reach;
      pursuit.open -= pursuit.open / SURVEY.reach;
    }
    for (const { index, usual, worth } of offers) {
      const pursuit = this.pursuits.get(index);
      if (!pursuit || terms[index]!.rebates!.currency !== currency) continue;
      const rival = offers[0]!.index === index ? offers[1] : offers[0];
      const cost = rival ? rival.net * advantage(rival.usual, usual) - worth : 0;
      pursuit.open += amount;
      pursuit.costed += amount - pursuit.costed / SURVEY.cost;
      pursuit.cost += ((cost - pursuit.cost) * amount) / pursuit.costed;
    }
  }

  /** The richest tiers have first call on the month's remaining traffic. */
  replan(): void {
    const { context, terms, measurements, clock } = this.#basis;
    const now = clock.now();
    const { start, end } = context.month();
    const left = Math.max(1, end - now);
    const spare = SPARE_MONTH * (end - start);
    const hurry = left / Math.max(left - spare, Math.min(left / 4, spare / 20));

    const unclaimed = new Map<string, number>();
    const contenders = [...this.pursuits].map(([index, pursuit]) => {
      const channel = terms[index]!;
      const { currency } = channel.rebates!;
      if (!unclaimed.has(currency)) unclaimed.set(currency, measurements.flows.pace(currency, now) * left);
      const open = unclaimed.get(currency)! * (pursuit.all > 0 ? pursuit.open / pursuit.all : 1);
      const volume = context.volume(channel.id, currency);
      pursuit.capacity = open * channel.maxShare;
      return {
        channel,
        pursuit,
        open,
        volume,
        gain: bestPlan(channel, volume, pursuit.capacity, pursuit.cost).gain,
      };
    });

    for (const { channel, pursuit, open, volume } of contenders.sort((a, b) => b.gain - a.gain)) {
      const { currency, tiers } = channel.rebates!;
      const capacity = Math.min(pursuit.capacity, unclaimed.get(currency)!);
      const { rate, need, from } = bestPlan(channel, volume, capacity, pursuit.cost);
      unclaimed.set(currency, unclaimed.get(currency)! - need);
      pursuit.rate = rate;
      // Aiming a little past the tier keeps the last stretch from dragging on.
      pursuit.share = need > 0 ? Math.min(1, ((need + from / 100) * hurry) / open) : 0;
      pursuit.price = need > 0 ? ((rate - rebateRate(tiers, volume)) * volume) / need : 0;
    }
  }
}

/** How many times likelier a payment is to succeed with the rival, as far as the evidence shows it. */
function advantage(rival: Average, own: Average): number {
  const gap = rival.rate - own.rate;
  const shown = Math.max(0, Math.abs(gap) - SIGNIFICANT * Math.hypot(rival.error, own.error));
  return 1 + (Math.sign(gap) * shown) / Math.max(0.01, own.rate);
}

/** The tier that gains most over staying at the present one, which is a plan that needs nothing. */
function bestPlan({ rebates }: Terms, volume: number, capacity: number, cost: number): Plan {
  const present = rebateRate(rebates!.tiers, volume);
  // Past the tier, more volume is taken only if it pays by itself.
  const worth = (rate: number, need: number): number =>
    rate * (volume + need) - cost * need + Math.max(0, rate - cost) * (capacity - need);
  let best: Plan = { gain: 0, rate: present, need: 0, from: 0 };
  for (const { from, rate } of rebates!.tiers) {
    const need = from - volume;
    const gain = worth(rate, need) - worth(present, 0);
    if (need > 0 && need <= capacity && gain > best.gain) best = { gain, rate, need, from };
  }
  return best;
}
