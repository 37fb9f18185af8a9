import { MEANING } from "../../payments/outcomes.js";
import type { Outcome, PaymentTraits } from "../../payments/types.js";
import { minorDigits } from "../../table/money.js";

/** What a log says of a payment besides its amount. Attempts that agree on all of it share one object. */
export interface Segment {
  merchant?: string;
  method?: string;
  currency?: string;
  country?: string;
  attributes?: Record<string, string>;
}

export interface Attempt {
  /** Milliseconds since 1970. */
  time: number;
  channel: string;
  outcome: Outcome;
  segment: Segment;
  paymentId?: string | undefined;
  /** In main units, since a log need not name its currency. */
  amount?: number | undefined;
  latencyMs?: number | undefined;
  /** How long after `time` the payer finished, where the log says. */
  payerMs?: number | undefined;
  /** The probability that its channel had, where the log says. */
  chance?: number | undefined;
}

/** 1 or 0, to be summed. */
export function paid(attempt: Attempt): number {
  return attempt.outcome === "success" ? 1 : 0;
}

/** An order that was opened, and is still waiting for its payer or was closed unpaid. */
export function isUnpaidOrder({ outcome }: Attempt): boolean {
  const { counts } = MEANING[outcome];
  return counts === "opened" || counts === "unpaid";
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Key>(attempts: Attempt[], keyOf: (attempt: Attempt) => Key): Map<Key, Attempt[]> {
  const groups = new Map<Key, Attempt[]>();
  for (const attempt of attempts) {
    const key = keyOf(attempt);
    const group = groups.get(key);
    if (group) group.push(attempt);
    else groups.set(key, [attempt]);
  }
  return groups;
}

export function byChannel(attempts: Attempt[]): Map<string, Attempt[]> {
  return groupBy(attempts, ({ channel }) => channel);
}

export function successesOf(attempts: Attempt[]): number {
  return attempts.reduce((sum, attempt) => sum + paid(attempt), 0);
}

/** In minor units, where the log gives both amount and currency. */
export function minorAmount({ amount, segment: { currency } }: Attempt): number | undefined {
  if (amount === undefined || currency === undefined) return undefined;
  return Math.round(amount * 10 ** minorDigits(currency));
}

/** A logged attempt as a payment for the router. */
export function traitsOf(attempt: Attempt, channels?: string[]): PaymentTraits {
  const { method, currency, country, attributes } = attempt.segment;
  const code = country !== undefined && /^[A-Z]{2}$/.test(country) ? country : undefined;
  return { method, currency, country: code, attributes, amount: minorAmount(attempt), channels };
}
