import { COHORT_GROUPS } from "../../routing/cohort.js";
import { dayName } from "../../table/calendar.js";
import { parsePercent } from "../../table/fee.js";
import { type CohortLabels, type cohortFigures, holdoutGroup } from "../reporting-counters.js";
import { checkDayRange } from "../schema.js";
import { checkedDays, readCounters } from "./days.js";
import type { Source } from "./totals.js";
import type { CurrencyGain, DayRange, HoldoutResult, Interval } from "./types.js";

// Each figure is a ratio of sums, and its variance is estimated by the method of random groups: a hash splits the
// orders into groups, whose ratios vary as those of independent experiments would. All the orders of one sticky key are
// in one group, so a frequent customer does not count as many independent ones.

/** With fewer than this in either arm, the interval would be unreliable. */
const FEWEST = { orders: 200, paid: 20 };
/** Student's t for 95%, at `COHORT_GROUPS` - 1 degrees of freedom. */
const T_95 = 2.093;

type Sums = Record<(typeof cohortFigures)[number], number>;

interface Ratio {
  of(sums: Sums): number;
  to(sums: Sums): number;
}

export async function readHoldout({ store, live, today }: Source, input: DayRange): Promise<HoldoutResult> {
  const days = checkedDays(checkDayRange(input), today);
  const all = new Experiment();
  const byCurrency = new Map<string, Experiment>();
  await readCounters<CohortLabels>(store, holdoutGroup, days, ({ figure, labels, value }) => {
    const [currency] = labels;
    all.add(labels, figure as keyof Sums, value);
    if (currency === "") return;
    const experiment = byCurrency.get(currency) ?? new Experiment();
    byCurrency.set(currency, experiment);
    experiment.add(labels, figure as keyof Sums, value);
  });

  const margin = parsePercent(live.table.margin ?? "100%");
  const counts = ({ total: { orders, paid } }: ArmSums): HoldoutResult["holdout"] => ({ orders, paid });
  const paidRate = all.gain({ of: ({ paid }) => paid, to: ({ orders }) => orders });
  return {
    from: dayName(days.first),
    to: dayName(days.last),
    strategy: counts(all.strategy),
    holdout: counts(all.holdout),
    tooEarly: paidRate === undefined,
    paidRate,
    currencies: [...byCurrency.keys()]
      .sort()
      .map((code) => currencyGain(code, byCurrency.get(code)!, margin)),
  };
}

function currencyGain(currency: string, experiment: Experiment, margin: number): CurrencyGain {
  const figures = ({ total: { ordered: _ordered, ...shown } }: ArmSums): CurrencyGain["holdout"] => shown;
  const inMoney = (ratio: Ratio): Interval | undefined => {
    const gain = experiment.gain(ratio);
    const times = (part: number): number => Math.round(part * ratio.to(experiment.strategy.total)) || 0;
    return gain && { estimate: times(gain.estimate), low: times(gain.low), high: times(gain.high) };
  };
  return {
    currency,
    strategy: figures(experiment.strategy),
    holdout: figures(experiment.holdout),
    fees: inMoney({ of: ({ fee }) => -fee, to: ({ amount }) => amount }),
    // Dividing by the amount ordered, and not by the number of orders, corrects for one arm getting more large orders.
    money: inMoney({ of: ({ amount, fee }) => margin * amount - fee, to: ({ ordered }) => ordered }),
  };
}

class Experiment {
  readonly strategy = new ArmSums();
  readonly holdout = new ArmSums();

  /** A holdout order is weighted by the holdout's size when it was routed, so changing that size biases nothing. */
  add([, share, group, isHeldOut]: CohortLabels, figure: keyof Sums, value: number): void {
    if (isHeldOut) this.holdout.add(group, figure, value, (1 - share) / share);
    else this.strategy.add(group, figure, value, 1);
  }

  /** The strategy's ratio minus the holdout's, or undefined if it is too early to tell. */
  gain(ratio: Ratio): Interval | undefined {
    const [strategy, holdout] = [this.strategy.estimate(ratio), this.holdout.estimate(ratio)];
    if (!strategy || !holdout) return undefined;
    // A small holdout may have had none of the rare large unpaid orders, so it is taken to vary at least as the
    // strategy does.
    const asStrategyVaries = (strategy.variance * this.strategy.size) / this.holdout.size;
    const margin = T_95 * Math.sqrt(strategy.variance + Math.max(holdout.variance, asStrategyVaries));
    const estimate = strategy.value - holdout.value;
    return { estimate, low: estimate - margin, high: estimate + margin };
  }
}

class ArmSums {
  readonly total = noSums();
  /** The weighted sums of each random group. */
  readonly #groups = Array.from({ length: COHORT_GROUPS }, noSums);
  #weights = 0;
  #squaredWeights = 0;

  /** Kish's effective sample size: the number of orders, or fewer where their weights differ. */
  get size(): number {
    return Math.round(this.#weights ** 2 / this.#squaredWeights);
  }

  add(group: number, figure: keyof Sums, value: number, weight: number): void {
    this.total[figure] += value;
    this.#groups[group]![figure] += value * weight;
    if (figure !== "orders") return;
    this.#weights += value * weight;
    this.#squaredWeights += value * weight ** 2;
  }

  estimate({ of, to }: Ratio): { value: number; variance: number } | undefined {
    const sum = (term: (sums: Sums) => number): number => this.#groups.reduce((all, it) => all + term(it), 0);
    const isEnough =
      this.size >= FEWEST.orders &&
      this.total.paid >= FEWEST.paid &&
      this.#groups.every(({ orders }) => orders > 0);
    if (!isEnough || sum(to) === 0) return undefined;
    const value = sum(of) / sum(to);
    const squares = sum((sums) => (of(sums) - value * to(sums)) ** 2);
    return { value, variance: (squares / sum(to) ** 2) * (COHORT_GROUPS / (COHORT_GROUPS - 1)) };
  }
}

function noSums(): Sums {
  return { orders: 0, ordered: 0, paid: 0, amount: 0, fee: 0 };
}
