import { DAY_MS } from "../../src/clock.js";
import type { Days } from "../../src/table/calendar.js";
import { minorDigits } from "../../src/table/money.js";
import { words } from "./index.js";

/** Stands where there is no figure yet. */
export const blank = "–";

const numbers = (options: Intl.NumberFormatOptions): Intl.NumberFormat =>
  new Intl.NumberFormat(words.locale, options);
const percents = numbers({ style: "percent", minimumFractionDigits: 1 });
const smallPercents = numbers({ style: "percent", maximumSignificantDigits: 2 });
const finePercents = numbers({ style: "percent", maximumSignificantDigits: 3 });
const figures = numbers({
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
const shortFigures = numbers({ notation: "compact", maximumSignificantDigits: 3, roundingMode: "trunc" });
const clock = new Intl.DateTimeFormat(words.locale, { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat(words.locale, { dateStyle: "medium" });
// A day of the table's zone is a number of days since 1970, which UTC writes as it is.
const days = new Intl.DateTimeFormat(words.locale, {
  year: "numeric",
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});
const shortDays = new Intl.DateTimeFormat(words.locale, { month: "short", day: "numeric", timeZone: "UTC" });
const months = new Intl.DateTimeFormat(words.locale, { month: "long", timeZone: "UTC" });
const ages = new Intl.RelativeTimeFormat(words.locale, { style: "short" });
const lists = new Intl.ListFormat(words.locale);
const namesListed = 5;
const tinyShare = 0.0001;

export function percent(fraction: number | undefined): string {
  if (fraction === undefined) return blank;
  if (fraction === 0 || fraction >= 0.01) return percents.format(fraction);
  // Among a thousand channels every share is small, and must not be rounded to 0%.
  return fraction < tinyShare ? `<${smallPercents.format(tinyShare)}` : smallPercents.format(fraction);
}

export const finePercent = (fraction: number): string => finePercents.format(fraction);
export const figure = (value: number): string => figures.format(value);

export function latency(ms: number | undefined): string {
  if (ms === undefined) return blank;
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}

/** The totals have a row, with no currency, for payments that named no amount. */
const digitsOf = (currency: string): number => (currency ? minorDigits(currency) : 0);

export const money = (minorUnits: number, currency: string): string =>
  `${amountIn(minorUnits, currency)} ${currency}`;

/** With all its decimals, so that a column of them lines up. */
export function amountIn(minorUnits: number, currency: string): string {
  const digits = digitsOf(currency);
  return numbers({ minimumFractionDigits: digits }).format(minorUnits / 10 ** digits);
}

/** Exact, without the currency, and without decimals if it is whole. */
export function mainUnits(minorUnits: number, currency: string): string {
  const digits = minorDigits(currency);
  const format = numbers({ minimumFractionDigits: digits, trailingZeroDisplay: "stripIfInteger" });
  return format.format(minorUnits / 10 ** digits);
}

/** For estimates. */
export function shortMoney(minorUnits: number, currency: string): string {
  return shortFigures.format(minorUnits / 10 ** digitsOf(currency));
}

export const dayRange = ({ first, last }: Days): string => days.formatRange(first * DAY_MS, last * DAY_MS);
export const shortDay = (day: number): string => shortDays.format(day * DAY_MS);
export const monthOf = (day: number): string => months.format(day * DAY_MS);
export const hourIn = (at: Date, timeZone: string): string =>
  at.toLocaleTimeString(words.locale, { timeStyle: "short", hourCycle: "h23", timeZone });

export const timeOfDay = (at: number | Date): string => clock.format(at);

/** In the browser's time zone; today's date goes without saying. */
export function moment(at: string | number): string {
  const date = new Date(at);
  const day = calendar.format(date);
  return day === calendar.format() ? timeOfDay(date) : `${day} ${timeOfDay(date)}`;
}

/** How long ago, or undefined within the last minute. */
export function age(at: string, now: number): string | undefined {
  const minutes = Math.floor((now - Date.parse(at)) / 60_000);
  if (minutes < 1) return undefined;
  if (minutes < 120) return ages.format(-minutes, "minute");
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? ages.format(-hours, "hour") : ages.format(-Math.floor(hours / 24), "day");
}

export function someNames(names: string[]): string {
  const rest = names.length - namesListed;
  return lists.format(rest > 1 ? [...names.slice(0, namesListed), words.others(rest)] : names);
}
