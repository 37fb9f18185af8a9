import { DAY_MS } from "../clock.js";
import { limits } from "../limits.js";
import { dayName, HOUR_MS } from "../table/calendar.js";
import { CounterCache, type CounterGroup, type SeenCounter, Trie } from "./counter-cache.js";
import type { Attempt, Cohort } from "./record.js";

// The counters that reports are made from. There is a group of each kind for each day, and a counter's name is
// a JSON list of its figure and its labels. These names are stored, and can never change.

export const dayFigures = ["attempts", "paid", "amount", "refunded", "fee"] as const;
export const hourFigures = ["paid", "amount"] as const;
/** `ordered` is the amount of all orders, paid or not. */
export const cohortFigures = ["orders", "ordered", "paid", "amount", "fee"] as const;

export type DayLabels = [channel: string, currency: string, merchant: string];
/** `hour` is in hours since 1970. */
export type HourLabels = [...DayLabels, hour: number];
export type CohortLabels = [currency: string, share: number, group: number, isHeldOut: boolean];

type Counters<Figures extends readonly string[]> = Record<Figures[number], SeenCounter>;

export function totalsGroup(day: number): CounterGroup {
  return { group: `totals:${dayName(day)}` };
}

export function hoursGroup(day: number): CounterGroup {
  return { group: `hours:${dayName(day)}`, keepMs: (limits.hourlyTotalsDays + 1) * DAY_MS };
}

export function holdoutGroup(day: number): CounterGroup {
  return { group: `holdout:${dayName(day)}` };
}

/** Finds the counters that an attempt adds to. It caches them, since building a name is slow. */
export class ReportingCounters {
  /** What is in this cache is saved in the snapshot file, and put back if the store loses it. */
  readonly #saved: CounterCache;
  #unsaved = new CounterCache();
  readonly #days = new Trie<Counters<typeof dayFigures>>();
  readonly #hours = new Trie<Counters<typeof hourFigures>>();
  readonly #cohorts = new Trie<Counters<typeof cohortFigures>>();

  constructor(saved: CounterCache) {
    this.#saved = saved;
  }

  forget(): void {
    for (const known of [this.#days, this.#hours, this.#cohorts]) known.clear();
    this.#unsaved = new CounterCache();
  }

  ofDay(merchant: string, { channel, currency = "" }: Attempt, day: number): Counters<typeof dayFigures> {
    const known = this.#days.at(day).at(currency).at(channel).at(merchant);
    known.value ??= countersIn(this.#saved, totalsGroup(day), dayFigures, [channel, currency, merchant]);
    return known.value;
  }

  ofHour(
    merchant: string,
    { channel, currency = "" }: Attempt,
    day: number,
    at: number,
  ): Counters<typeof hourFigures> {
    const hour = Math.floor(at / HOUR_MS);
    const known = this.#hours.at(day).at(hour).at(currency).at(channel).at(merchant);
    known.value ??= countersIn(this.#unsaved, hoursGroup(day), hourFigures, [
      channel,
      currency,
      merchant,
      hour,
    ]);
    return known.value;
  }

  ofCohort(
    { day, currency = "" }: Attempt,
    { share, group, isHeldOut }: Cohort,
  ): Counters<typeof cohortFigures> {
    const known = this.#cohorts.at(day).at(currency).at(share).at(isHeldOut).at(group);
    known.value ??= countersIn(this.#unsaved, holdoutGroup(day), cohortFigures, [
      currency,
      share,
      group,
      isHeldOut,
    ]);
    return known.value;
  }
}

function countersIn<Figures extends readonly string[]>(
  cache: CounterCache,
  group: CounterGroup,
  figures: Figures,
  labels: DayLabels | HourLabels | CohortLabels,
): Counters<Figures> {
  const counters = figures.map((figure) => [figure, cache.get(group, JSON.stringify([figure, ...labels]))]);
  return Object.fromEntries(counters);
}
