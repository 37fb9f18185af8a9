import { feeShare, marginOf, rebateRate, type Terms, termsOf } from "../../strategies/terms.js";
import { momentOf, monthSpan } from "../../table/calendar.js";
import { UNROUTED } from "./play.js";
import type { Amounts, Run } from "./result.js";
import type { Scenario } from "./scenario.js";
import { Series } from "./series.js";
import type { World } from "./world.js";

type Takings = Pick<Run, "volume" | "fees" | "rebates">;

/** Adds up the successes, fees and rebates of one run. */
export class Ledger {
  payments = 0;
  successes = 0;
  #unrouted = 0;
  readonly #scenario: Scenario;
  readonly #terms: Terms[];
  readonly #shares: Series;
  readonly #successRate: Series;
  readonly #volume: Amounts = {};
  readonly #fees: Amounts = {};
  /** By month, each channel's volume in the currency of its rebates. */
  readonly #monthly: Float64Array[] = [];
  #monthEnd = Number.NEGATIVE_INFINITY;

  constructor(scenario: Scenario) {
    this.#scenario = scenario;
    this.#terms = termsOf(scenario.table);
    this.#shares = new Series(scenario, this.#terms.length);
    this.#successRate = new Series(scenario, 1);
  }

  /** Counts the world's current payment, which was routed to `channel`. */
  enter(world: World, channel: number): void {
    this.payments++;
    this.#shares.payment(world.ms);
    this.#successRate.payment(world.ms);
    if (channel === UNROUTED) {
      this.#unrouted++;
      return;
    }
    this.#shares.add(channel, 1);
    if (world.outcome(channel) !== "success") return;

    const { amount, currency } = world.payment;
    const terms = this.#terms[channel]!;
    this.successes++;
    this.#successRate.add(0, 1);
    add(this.#volume, currency, amount);
    add(this.#fees, currency, amount * feeShare(terms, amount, currency));
    if (terms.rebates?.currency === currency)
      this.#volumesAt(this.#scenario.start + world.ms)[channel]! += amount;
  }

  /** The run's result, with its losses against `oracle`. The oracle's own run passes none. */
  close(name: Run["name"], oracle?: Run): Run {
    const rebates: Amounts = {};
    for (const volumes of this.#monthly) {
      for (const [channel, { rebates: deal }] of this.#terms.entries()) {
        if (deal) add(rebates, deal.currency, volumes[channel]! * rebateRate(deal.tiers, volumes[channel]!));
      }
    }
    const payments = Math.max(1, this.payments);
    const money = { volume: this.#volume, fees: rounded(this.#fees), rebates: rounded(rebates) };
    return {
      name,
      successes: this.successes,
      successRate: this.successes / payments,
      lost: oracle ? oracle.successes - this.successes : 0,
      moneyLost: this.#shortfall(money, oracle ?? money),
      unrouted: this.#unrouted,
      ...money,
      shares: this.#terms.map((_, channel) => this.#shares.total(channel) / payments),
      series: { successRate: this.#successRate.means()[0]!, shares: this.#shares.means() },
    };
  }

  #shortfall(own: Takings, best: Takings): Amounts {
    const margin = marginOf(this.#scenario.table);
    const earned = ({ volume, fees, rebates }: Takings, currency: string): number =>
      margin * (volume[currency] ?? 0) - (fees[currency] ?? 0) + (rebates[currency] ?? 0);
    const lost: Amounts = {};
    for (const currency in { ...best.volume, ...own.volume })
      lost[currency] = earned(best, currency) - earned(own, currency);
    return rounded(lost);
  }

  #volumesAt(at: number): Float64Array {
    const { timezone } = this.#scenario.table;
    if (at >= this.#monthEnd) {
      this.#monthEnd = monthSpan(momentOf(at, timezone).day, timezone).end;
      this.#monthly.push(new Float64Array(this.#terms.length));
    }
    return this.#monthly.at(-1)!;
  }
}

function add(amounts: Amounts, currency: string, amount: number): void {
  amounts[currency] = (amounts[currency] ?? 0) + amount;
}

function rounded(amounts: Amounts): Amounts {
  return Object.fromEntries(
    Object.entries(amounts).map(([currency, amount]) => [currency, Math.round(amount)]),
  );
}
