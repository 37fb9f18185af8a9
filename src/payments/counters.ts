import { DAY_MS } from "../clock.js";
import { dayName, monthName } from "../table/calendar.js";
import type { RatePeriod } from "../table/types.js";
import { CounterCache, type CounterGroup, type SeenCounter, Trie } from "./counter-cache.js";
import { RateWindows } from "./rate-windows.js";
import { type Attempt, attemptOf, type CapKind, isPaid, type PaymentRecord, tookMoney } from "./record.js";
import { ReportingCounters, totalsGroup } from "./reporting-counters.js";

/** A late success counts in the month in which it was routed, so that month's counters must still be there. */
const USAGE_KEEP_MS = 100 * DAY_MS;

/** A success counts against every kind of cap, set or not, so that a cap set at noon knows of the morning. */
const CAP_KINDS: readonly CapKind[] = ["day:count", "day:amount", "month:count", "month:amount"];

/** Few channels have hourly caps, so only their attempts are counted by the hour. */
const KINDS_WITH_HOUR: readonly CapKind[] = [...CAP_KINDS, "hour:count", "hour:amount"];

const VOLUME = "volume:";

/** What one channel has used of an hour, a day and its month: successes and reservations together. */
export interface CapUsage extends Record<CapKind, SeenCounter> {
  /** The month's successes alone, less refunds. */
  volume: SeenCounter;
}

export interface CounterAdd {
  counter: SeenCounter;
  amount: number;
  /** Set where the add is a reservation, which a cap may refuse. */
  limit?: number;
}

/** The limits that a new attempt must stay within. */
export interface Limits {
  ofCap(attempt: Attempt, kind: CapKind): number | undefined;
  ofRate(attempt: Attempt): number | undefined;
}

/** Says what a payment's record counts for, against caps and in the totals. */
export class PaymentCounters {
  readonly cache = new CounterCache();
  readonly #usage = new Trie<CapUsage>();
  readonly #reporting = new ReportingCounters(this.cache);
  readonly #rates = new Map<string, RateWindows>();
  #today = Number.NaN;
  #hour = 0;

  /** The groups that today's caps are counted in. */
  get usageGroups(): CounterGroup[] {
    return [dayGroup(this.#today), monthGroup(this.#today), hourGroup(this.#hour)];
  }

  /** Those, and the group of today's totals. */
  get currentGroups(): CounterGroup[] {
    return [...this.usageGroups, totalsGroup(this.#today)];
  }

  /** Forgets the counters of other days, and of the hour that has passed. */
  turnTo(day: number, hour: number): void {
    if (hour !== this.#hour) {
      this.cache.forget(hourGroup(this.#hour));
      this.#usage.clear();
      this.#hour = hour;
    }
    if (day === this.#today) return;
    this.#today = day;
    this.#usage.clear();
    this.#reporting.forget();
    this.cache.keepOnly(this.currentGroups);
  }

  usage(
    channel: string,
    currency: string | undefined,
    day: number = this.#today,
    hour: number = this.#hour,
  ): CapUsage {
    const known = this.#usage.at(day).at(hour).at(currency).at(channel);
    if (!known.value) {
      const [count, amount] = [`count:${channel}`, `amount:${currency}:${channel}`];
      known.value = {
        "hour:count": this.cache.get(hourGroup(hour), count),
        "hour:amount": this.cache.get(hourGroup(hour), amount),
        "day:count": this.cache.get(dayGroup(day), count),
        "day:amount": this.cache.get(dayGroup(day), amount),
        "month:count": this.cache.get(monthGroup(day), count),
        "month:amount": this.cache.get(monthGroup(day), amount),
        volume: this.cache.get(monthGroup(day), `${VOLUME}${currency}:${channel}`),
      };
    }
    return known.value;
  }

  rateWindows(channel: string, per: RatePeriod): RateWindows {
    const key = `${per}:${channel}`;
    if (!this.#rates.has(key)) this.#rates.set(key, new RateWindows(channel, per));
    return this.#rates.get(key)!;
  }

  /** This month's volume, by channel and then currency. */
  volumes(): Map<string, Record<string, number>> {
    const volumes = new Map<string, Record<string, number>>();
    for (const { name, value } of this.cache.inGroup(monthGroup(this.#today).group)) {
      if (!name.startsWith(VOLUME) || value === 0) continue;
      const currency = name.slice(VOLUME.length, name.indexOf(":", VOLUME.length));
      const channel = name.slice(`${VOLUME}${currency}:`.length);
      volumes.set(channel, { ...volumes.get(channel), [currency]: value });
    }
    return volumes;
  }

  /**
   * What writing `after` over `before` must add: the difference between what the two count for. A duplicate report
   * therefore adds nothing. With `keepsReservations`, an attempt that ends unpaid does not release its reservation.
   */
  adds(
    before: PaymentRecord,
    after: PaymentRecord,
    limits?: Limits,
    keepsReservations = false,
  ): CounterAdd[] {
    const adds: CounterAdd[] = [];
    // A record that was made again from a bare reference may learn its merchant later, and its totals then move.
    const isSameMerchant = before.merchant === after.merchant;
    for (const was of before.attempts) {
      const is = attemptOf(after, was);
      if (!is) this.#countRate(adds, was, -1);
      if (is && isSameMerchant && countAlike(was, is)) continue;
      if (!keepsReservations || tookMoney(was) || (is && tookMoney(is))) this.#countUsage(adds, was, -1);
      this.#countTotals(adds, before, was, -1);
    }
    for (const is of after.attempts) {
      const was = attemptOf(before, is);
      if (was && isSameMerchant && countAlike(was, is)) continue;
      this.#countUsage(adds, is, 1, limits);
      this.#countTotals(adds, after, is, 1);
      if (!was) this.#countRate(adds, is, 1, limits);
    }
    this.#countInHoldout(adds, before, -1);
    this.#countInHoldout(adds, after, 1);
    if (before.refunds !== after.refunds || !isSameMerchant) {
      this.#countRefunds(adds, before, -1);
      this.#countRefunds(adds, after, 1);
    }
    return adds.filter(({ amount }) => amount !== 0);
  }

  /** A success counts against every kind of cap, and an open attempt against those that it has reserved. */
  #countUsage(adds: CounterAdd[], attempt: Attempt, sign: number, limits?: Limits): void {
    const { channel, currency, amount = 0, day, hour } = attempt;
    const paid = tookMoney(attempt);
    const kinds = paid ? (hour === undefined ? CAP_KINDS : KINDS_WITH_HOUR) : attempt.reserved;
    if (!kinds) return;
    const usage = this.usage(channel, currency, day, hour);
    for (const kind of kinds) {
      const limit = paid ? undefined : limits?.ofCap(attempt, kind);
      add(adds, usage[kind], sign * (kind.endsWith("count") ? 1 : amount), limit);
    }
    if (paid) add(adds, usage.volume, sign * amount);
  }

  #countTotals(adds: CounterAdd[], { merchant = "" }: PaymentRecord, attempt: Attempt, sign: number): void {
    const { amount = 0, fee = 0, day, paidDay = day, answeredAt } = attempt;
    if (!attempt.unrouted) add(adds, this.#reporting.ofDay(merchant, attempt, day).attempts, sign);
    if (!tookMoney(attempt)) return;
    const ofDay = this.#reporting.ofDay(merchant, attempt, paidDay);
    add(adds, ofDay.paid, sign);
    add(adds, ofDay.amount, sign * amount);
    add(adds, ofDay.fee, sign * fee);
    if (answeredAt === undefined) return;
    const ofHour = this.#reporting.ofHour(merchant, attempt, paidDay, answeredAt);
    add(adds, ofHour.paid, sign);
    add(adds, ofHour.amount, sign * amount);
  }

  #countRefunds(adds: CounterAdd[], record: PaymentRecord, sign: number): void {
    for (const refund of record.refunds ?? []) {
      const attempt = attemptOf(record, refund)!;
      const amount = sign * refund.amount;
      add(adds, this.usage(attempt.channel, attempt.currency, refund.day).volume, -amount);
      add(adds, this.#reporting.ofDay(record.merchant ?? "", attempt, refund.day).refunded, amount);
    }
  }

  #countRate(adds: CounterAdd[], attempt: Attempt, sign: number, limits?: Limits): void {
    if (!attempt.rated) return;
    const limit = limits?.ofRate(attempt);
    for (const window of this.rateWindows(attempt.channel, attempt.rated).covering(attempt.at))
      add(adds, window, sign, limit);
  }

  /** The holdout compares orders, so each counts once, on the day that it was first routed. */
  #countInHoldout(adds: CounterAdd[], { attempts }: PaymentRecord, sign: number): void {
    const first = attempts.find(({ cohort }) => cohort !== undefined);
    if (!first) return;
    const sums = this.#reporting.ofCohort(first, first.cohort!);
    add(adds, sums.orders, sign);
    add(adds, sums.ordered, sign * (first.amount ?? 0));
    const paid = attempts.find(isPaid);
    if (paid) add(adds, sums.paid, sign);
    if (!paid || paid.currency !== first.currency) return;
    add(adds, sums.amount, sign * (paid.amount ?? 0));
    add(adds, sums.fee, sign * (paid.fee ?? 0));
  }
}

/** Merges adds to the same counter, since a write may name each only once. */
function add(adds: CounterAdd[], counter: SeenCounter, amount: number, limit?: number): void {
  for (const earlier of adds) {
    if (earlier.counter !== counter) continue;
    earlier.amount += amount;
    return;
  }
  adds.push({ counter, amount, limit });
}

function countAlike(a: Attempt, b: Attempt): boolean {
  return a.reserved === b.reserved && a.unrouted === b.unrouted && tookMoney(a) === tookMoney(b);
}

function hourGroup(start: number): CounterGroup {
  return { group: `hour:${start}`, keepMs: DAY_MS };
}

function dayGroup(day: number): CounterGroup {
  return { group: dayName(day), keepMs: USAGE_KEEP_MS };
}

function monthGroup(day: number): CounterGroup {
  return { group: monthName(day), keepMs: USAGE_KEEP_MS };
}
