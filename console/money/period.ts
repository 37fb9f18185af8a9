import { type Days, dayName, daysOf, daysOfMonth, startOfDay } from "../../src/table/calendar.js";

export const spans = ["week", "day", "month"] as const;
export type Span = (typeof spans)[number];

/** The days shown: one day, the seven that end with it, or its calendar month. None is later than today. */
export function periodOf(span: Span, chosen: string | undefined, today: number): Days {
  const day = Math.min(daysOf(chosen ?? "")?.last ?? today, today);
  if (span !== "month") return { first: span === "day" ? day : day - 6, last: day };
  const { first, last } = daysOfMonth(day);
  return { first, last: Math.min(last, today) };
}

/** Figures are shown under the name that their channel had at this time. */
export function endOf({ last }: Days, timezone: string | undefined): string {
  return new Date(startOfDay(last + 1, timezone) - 1).toISOString();
}

export function rangeOf({ first, last }: Days): { from: string; to: string } {
  return { from: dayName(first), to: dayName(last) };
}
