import { weightedAt } from "../../routing/draw/linear.js";
import type { Money } from "../../table/money.js";
import { normal } from "./seeded.js";

const DEFAULT_AMOUNT: Money = { amount: 10_000, currency: "CNY" };
/** The 95th percentile of the standard normal distribution. */
const Z_95 = 1.645;

/** One amount, or amounts that are log-normal. */
export type AmountMix = Money | { median: Money; p95: Money };

/** An attribute's values with their weights, or how many equally likely values it has. */
type Values = Record<string, number> | number;

interface Mix {
  amount?: AmountMix;
  attributes?: Record<string, Values>;
}

interface Traffic extends Mix {
  segments?: (Mix & { weight?: number; method?: string; country?: string })[];
}

/** A kind of payment, with its defaults filled in. */
export interface Segment {
  weight: number;
  method: string | undefined;
  country: string | undefined;
  median: Money;
  /** The standard deviation of the amount's logarithm. */
  spread: number;
  attributes: { name: string; values: number | { value: string; weight: number }[] }[];
}

export interface SimulatedPayment extends Money {
  method: string | undefined;
  country: string | undefined;
  attributes: Record<string, string> | undefined;
}

/** The payments that a change is confined to. */
export interface When {
  method?: string[];
  currency?: string[];
  country?: string[];
  amount?: { min?: Money; max?: Money };
  attributes?: Record<string, string[]>;
}

export function segmentsOf(traffic: Traffic): Segment[] {
  return (traffic.segments ?? [{}]).map(({ weight = 1, method, country, ...own }) => {
    const amounts = own.amount ?? traffic.amount ?? DEFAULT_AMOUNT;
    const { median, p95 } = "median" in amounts ? amounts : { median: amounts, p95: amounts };
    const attributes = Object.entries({ ...traffic.attributes, ...own.attributes }).map(([name, values]) => ({
      name,
      values:
        typeof values === "number"
          ? values
          : Object.entries(values).map(([value, weight]) => ({ value, weight })),
    }));
    return {
      weight,
      method,
      country,
      median,
      spread: Math.log(p95.amount / median.amount) / Z_95,
      attributes,
    };
  });
}

export function peakRateOf({ rate, changes = [] }: { rate: number; changes?: { rate: number }[] }): number {
  return Math.max(rate, ...changes.map((change) => change.rate));
}

export function drawPayment(segment: Segment, random: () => number): SimulatedPayment {
  const { method, country, median, spread } = segment;
  const scale = spread === 0 ? 1 : Math.exp(spread * normal(random));
  const amount = Math.min(Math.ceil(median.amount * scale), Number.MAX_SAFE_INTEGER);
  const drawn = segment.attributes.map(({ name, values }) => [
    name,
    typeof values === "number"
      ? String(1 + Math.floor(random() * values))
      : weightedAt(values, ({ weight }) => weight, random()).value,
  ]);
  const attributes = drawn.length > 0 ? Object.fromEntries(drawn) : undefined;
  return { amount, currency: median.currency, method, country, attributes };
}

export function applies(when: When, payment: SimulatedPayment): boolean {
  if (!fitsKind(when, payment, payment.currency) || !fitsAmount(when, payment.amount)) return false;
  for (const name in when.attributes) {
    if (!when.attributes[name]!.includes(payment.attributes?.[name] ?? "")) return false;
  }
  return true;
}

/** Whether the change applies to any payment of the segment. */
export function mayApply(when: When, segment: Segment): boolean {
  const mayHave = (name: string, wanted: string): boolean => {
    const values = segment.attributes.find((attribute) => attribute.name === name)?.values ?? [];
    return typeof values === "number"
      ? /^[1-9]\d*$/.test(wanted) && Number(wanted) <= values
      : values.some(({ value }) => value === wanted);
  };
  return (
    fitsKind(when, segment, segment.median.currency) &&
    (segment.spread > 0 || fitsAmount(when, segment.median.amount)) &&
    Object.entries(when.attributes ?? {}).every(([name, all]) => all.some((wanted) => mayHave(name, wanted)))
  );
}

function fitsKind(when: When, kind: Pick<Segment, "method" | "country">, currency: string): boolean {
  return (
    (when.method?.includes(kind.method ?? "") ?? true) &&
    (when.country?.includes(kind.country ?? "") ?? true) &&
    (when.currency?.includes(currency) ?? true) &&
    (when.amount?.min?.currency ?? currency) === currency &&
    (when.amount?.max?.currency ?? currency) === currency
  );
}

function fitsAmount({ amount: range }: When, amount: number): boolean {
  return amount >= (range?.min?.amount ?? amount) && amount <= (range?.max?.amount ?? amount);
}
