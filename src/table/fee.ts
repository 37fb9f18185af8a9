import { shiftDecimal } from "./decimal.js";
import { formatMoney, type Money, parseMoney } from "./money.js";
import { plainText } from "./text.js";
import { quote, refuse, refuseFormat } from "./wording.js";

export interface Fee {
  /** A fraction of the amount. */
  rate: number;
  fixed?: Money;
}

const placesToPercent: Record<string, number> = { "%": 0, "‰": -1, bp: -2, bps: -2 };

/** "0.55%", "5.5‰" or "55 bps", as a fraction. */
export function parsePercent(text: string): number {
  return fraction(percentFigure(text));
}

/** The one spelling that a checked table uses. */
export function tidyPercent(text: string): string {
  return `${percentFigure(text)}%`;
}

/** "0.55%", "0.30 USD" or "2.9% + 0.30 USD". */
export function parseFee(text: string): Fee {
  const { percent = "0", fixed } = feeParts(text);
  const rate = fraction(percent);
  return fixed ? { rate, fixed } : { rate };
}

/** In minor units, with a half rounded up. A fixed part in another currency is left out, since nothing is converted. */
export function feeOn({ rate, fixed }: Fee, amount: number, currency: string | undefined): number {
  // 0.0055 has no exact binary form, so a product that is truly a half may fall just short of it.
  return (
    Math.round(amount * rate * (1 + 2 * Number.EPSILON)) +
    (fixed && fixed.currency === currency ? fixed.amount : 0)
  );
}

export function tidyFee(text: string): string {
  const { percent, fixed } = feeParts(text);
  return [percent && `${percent}%`, fixed && formatMoney(fixed)].filter(Boolean).join(" + ");
}

function feeParts(text: string): { percent: string | undefined; fixed: Money | undefined } {
  const parts = plainText(text)
    .split("+", 3)
    .map((part) => part.trim());
  const percents = parts.filter((part, index) => /(%|‰|bps?)$/i.test(part) || (index === 0 && isBare(part)));
  const amounts = parts.filter((part) => /\d/.test(part) && !percents.includes(part));
  if (percents.length > 1 || amounts.length > 1 || percents.length + amounts.length < parts.length)
    refuse(`${quote(text)} is not a fee such as "0.55%" or "2.9% + 0.30 USD"`, "bad_format", {
      text,
      example: "2.9% + 0.30 USD",
    });
  const percent = percents[0] && percentFigure(percents[0]);
  if (Number(percent) > 100)
    refuse(`${quote(text)} is more than the whole payment`, "out_of_range", { min: "0%", max: "100%" });
  return { percent, fixed: amounts[0] === undefined ? undefined : parseMoney(amounts[0]) };
}

function fraction(percent: string): number {
  return Number(`${percent}e-2`);
}

function isBare(text: string): boolean {
  return /^-?[\d.,]+$/.test(text);
}

function percentFigure(text: string): string {
  // No percentage here reaches the thousands, so a comma is a decimal one.
  const match = /^(-?)(\d+(?:[.,]\d+)?|\.\d+) ?(%|‰|bps?)?$/.exec(plainText(text).toLowerCase());
  if (!match) refuseFormat(text, "a percentage", "0.55%");
  const [, minus, typed, unit] = match;
  if (minus) refuse(`${quote(text)} is negative`, "negative", { text });
  const figure = shiftDecimal(typed!.replace(",", "."), unit ? placesToPercent[unit]! : 0);
  if (!unit && figure !== "0")
    refuse(
      `${quote(text)} could mean ${figure}% or ${shiftDecimal(figure, 2)}%: write it with a percent sign`,
      "needs_percent_sign",
      { text },
    );
  return figure;
}
