import { formatMoney } from "../../../table/money.js";

// These avoid Intl, since loading it would noticeably slow the start of every command.

/** 1234567 is "1,234,567". */
export function grouped(value: number | string): string {
  return String(value).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** "1 channel", "4 channels". */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** 0.375 is "37.50%". What is above 0 never reads as 0. */
export function percent(fraction: number): string {
  return fraction > 0 && fraction < 0.00005 ? "<0.01%" : `${(fraction * 100).toFixed(2)}%`;
}

/** A bar that is `cells` long at 1, in eighths of a cell. */
export function bar(fraction: number, cells: number): string {
  const eighths = fraction > 0 ? Math.max(1, Math.round(fraction * cells * 8)) : 0;
  return "█".repeat(eighths >> 3) + " ▏▎▍▌▋▊▉"[eighths & 7]!.trim();
}

/** A weight or a factor, to four digits or to its whole part. */
export function rounded(value: number): string {
  return grouped(value >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}

/** An ISO 8601 time as "2027-02-01 09:30:00 UTC". */
export function moment(iso: string): string {
  return `${new Date(iso).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** A difference of two fractions in percentage points: 0.018 is "+1.80". */
export function points(fraction: number): string {
  const size = Math.abs(fraction * 100).toFixed(2);
  return size === "0.00" ? size : `${fraction < 0 ? "-" : "+"}${size}`;
}

/** Minor units as "1,234.50 CNY". */
export function money(amount: number, currency: string): string {
  return grouped(formatMoney({ amount, currency }));
}

/** The line that ends a list of which only the first `shown` are printed. There is none if those are all. */
export function andMore(all: readonly unknown[], shown: number): string[] {
  return all.length > shown ? [`and ${grouped(all.length - shown)} more (--json lists them)`] : [];
}
