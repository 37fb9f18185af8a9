import { DAY_MS } from "../clock.js";
import { offsetAt, parseInstant } from "./instant.js";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;

/** Every time zone starts its days, and changes its clocks, on a quarter of an hour. */
const QUARTER_HOUR_MS = 15 * MINUTE_MS;

/** An instant, as the table's wall clock shows it. */
export interface Moment {
  now: number;
  /** Days since 1970. */
  day: number;
  msOfDay: number;
  /** Until then the day stays the same, and the wall clock runs evenly. */
  steadyUntil: number;
}

export function momentOf(now: number, timezone: string | undefined): Moment {
  const wall = now + (timezone === undefined ? 0 : offsetAt(now, timezone));
  const day = Math.floor(wall / DAY_MS);
  const steadyUntil = (Math.floor(now / QUARTER_HOUR_MS) + 1) * QUARTER_HOUR_MS;
  return { now, day, msOfDay: wall - day * DAY_MS, steadyUntil };
}

/** "2027-01-31". */
export function dayName(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

const DATES_KEPT = 1000;
const dates = new Map<number, string>();

/** Gives the same as `toISOString`, several times as fast. An export formats five instants for each of its rows. */
export function isoTime(at: number): string {
  const day = Math.floor(at / DAY_MS);
  if (!dates.has(day)) {
    if (dates.size >= DATES_KEPT) dates.clear();
    dates.set(day, new Date(day * DAY_MS).toISOString().split("T")[0]!);
  }
  const part = (unitMs: number, units: number, digits = 2): string =>
    String(Math.floor((at - day * DAY_MS) / unitMs) % units).padStart(digits, "0");
  return `${dates.get(day)}T${part(HOUR_MS, 24)}:${part(MINUTE_MS, 60)}:${part(1000, 60)}.${part(1, 1000, 3)}Z`;
}

/** Writes instants as "2027-01-31T09:30:00.000+08:00". Looking an offset up is slow, so it keeps the last one. */
export function wallClock(timezone: string | undefined): (at: number) => string {
  let last = { quarter: Number.NaN, offsetMs: 0, suffix: "Z" };
  return (at) => {
    const quarter = Math.floor(at / QUARTER_HOUR_MS);
    if (timezone !== undefined && quarter !== last.quarter) {
      const offsetMs = offsetAt(at, timezone);
      const suffix = (offsetMs < 0 ? "-" : "+") + new Date(Math.abs(offsetMs)).toISOString().slice(11, 16);
      last = { quarter, offsetMs, suffix };
    }
    return isoTime(at + last.offsetMs).slice(0, -1) + last.suffix;
  };
}

/** "2027-01". */
export function monthName(day: number): string {
  return dayName(day).slice(0, 7);
}

export function startOfDay(day: number, timezone = "UTC"): number {
  return parseInstant(`${dayName(day)}T00:00`, timezone);
}

/** Days since 1970, with both ends included. */
export interface Days {
  first: number;
  last: number;
}

export function daysOfMonth(day: number): Days {
  const firstOfMonth = (someDay: number): number => someDay - (new Date(someDay * DAY_MS).getUTCDate() - 1);
  const first = firstOfMonth(day);
  return { first, last: firstOfMonth(first + 31) - 1 };
}

/** The days that "2027-01-31" or "2027-01" stands for. Any other text gives undefined. */
export function daysOf(name: string): Days | undefined {
  const day = /^[12]\d{3}-\d\d(-\d\d)?$/.test(name) ? Date.parse(name) / DAY_MS : Number.NaN;
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(day) || !dayName(day).startsWith(name)) return undefined;
  return name === monthName(day) ? daysOfMonth(day) : { first: day, last: day };
}

export function monthSpan(day: number, timezone: string | undefined): { start: number; end: number } {
  const { first, last } = daysOfMonth(day);
  return { start: startOfDay(first, timezone), end: startOfDay(last + 1, timezone) };
}
