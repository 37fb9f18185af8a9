import { PaydrawError } from "../errors.js";
import type { CapPeriod, RatePeriod } from "../table/types.js";
import { MEANING, type Outcome, type PaymentState, stateAfter } from "./outcomes.js";
import { parseReference } from "./reference.js";
import type { AttentionReason, Why } from "./types.js";

// Records are immutable, and every change makes a whole copy. That keeps the fields that a later release
// has added, so two releases can run side by side. Times are milliseconds since 1970.

/** All that is stored of one payment. */
export interface PaymentRecord {
  /** What the store finds it by: see `keyOf`. */
  readonly key: string;
  /** The shop's order id. It is missing only where a lost record was made again from a reference alone. */
  readonly id?: string;
  readonly merchant?: string;
  /** Oldest first, and never empty in the store. */
  readonly attempts: readonly Attempt[];
  readonly refunds?: readonly Refund[];
  /** What operators have done to it by hand, oldest first. */
  readonly interventions?: readonly Intervention[];
  /** JSON that the checkout keeps with the payment. */
  readonly notes?: Readonly<Record<string, unknown>>;
  /** When the checkout wants to see this payment again. */
  readonly followUpAt?: number;
  /** How many losses of data the pool had suffered when this payment was first routed. Missing: none, or not known. */
  readonly epoch?: number;
  /** A random number that is new with each write, for compare-and-set. It is 0 until the record is stored. */
  readonly revision: number;
  readonly keepUntil: number;
}

/** What an attempt was routed for. */
export interface Terms {
  readonly amount?: number;
  readonly currency?: string;
  readonly method?: string;
  readonly country?: string;
  /** Only those that a matcher names. */
  readonly attributes?: Record<string, string | number | boolean>;
  readonly channels?: (string | number)[];
}

/** A cap's period and unit, such as "day:amount". */
export type CapKind = `${CapPeriod}:${"count" | "amount"}`;

export interface Attempt extends Terms {
  /** Empty only in an `unrouted` attempt whose report did not show its channel. */
  readonly channel: string;
  /** The order number for the provider. It starts with the record's key. */
  readonly reference: string;
  /** When it was routed. */
  readonly at: number;
  /** The day whose caps it counts against, in days since 1970. */
  readonly day: number;
  /** The start of the hour whose caps it counts against. Only on a channel that has such a cap. */
  readonly hour?: number;
  /** The period of the rate limit that it counts against. Unlike a reservation, this is never given back. */
  readonly rated?: RatePeriod;
  readonly expiresAt: number;
  /** The caps that it holds a reservation against, until it closes or expires. */
  readonly reserved?: readonly CapKind[];
  /** Each outcome that has been reported, by rising precedence. The last one stands. */
  readonly reported: readonly Outcome[];
  /** It was handed out twice, or reported pending or unknown, so some call may yet take the money. */
  readonly inDoubt?: boolean;
  /** Its channel was ejected when it was routed. */
  readonly probe?: boolean;
  /** Set where only its success is known, because its routing was lost or has yet to reach the store. */
  readonly unrouted?: ReportedSuccess;
  /** When the caller who routed it asked to see the payment again. */
  readonly followUpAt?: number;
  /** It was paid, and the provider gave all the money back on closing it. It stays voided whatever comes later. */
  readonly reversed?: boolean;
  /** A success was reported for another amount or currency, and was not recorded. */
  readonly wrongAmount?: boolean;
  /** Short hashes of those of its attributes that statistics learn from. */
  readonly features?: string;
  readonly why?: Why;
  /** On a payment's first attempt, while the table has a holdout. */
  readonly cohort?: Cohort;
  /** It was still open a while after it expired. */
  readonly overdue?: true;
  /** What the channel charges if it is paid, in minor units, at the fee in force when it was routed. */
  readonly fee?: number;
  /** When the outcome that stands was reported. */
  readonly answeredAt?: number;
  /** The day on which its success counts in the totals. */
  readonly paidDay?: number;
  /** The provider's result code, and its own number for the order. */
  readonly code?: string;
  readonly providerId?: string;
}

/** What a success report said of an attempt that the store lacked. The routing is checked against it if it comes. */
export interface ReportedSuccess {
  readonly reference?: string;
  readonly number?: number;
  readonly amount?: number;
  readonly currency?: string;
}

/** An order's place in the holdout's experiment. */
export interface Cohort {
  /** The size of the holdout when it was routed, as a part of all orders. */
  readonly share: number;
  /** Its random group, from 0. */
  readonly group: number;
  readonly isHeldOut: boolean;
}

/** A reason for an operator to look at an attempt. */
export interface Concern {
  readonly reason: AttentionReason;
  readonly reference: string;
}

/** What an operator did: settle an attempt with an `outcome`, mark `concerns` as dealt with, or both. */
export interface Intervention {
  readonly by: string;
  readonly at: number;
  readonly note?: string;
  readonly reference?: string;
  readonly outcome?: Outcome;
  readonly concerns?: readonly Concern[];
}

export interface Refund {
  readonly id: string;
  /** Of the attempt that took the money. */
  readonly reference: string;
  readonly amount: number;
  readonly at: number;
  readonly day: number;
}

export type PaymentName = Pick<PaymentRecord, "key" | "id" | "merchant">;

/** The record of a payment that has never been routed. */
export function emptyRecord({ key, id, merchant }: PaymentName): PaymentRecord {
  return { key, id, merchant, attempts: [], epoch: undefined, revision: 0, keepUntil: 0 };
}

/** A copy with some fields changed. It avoids a spread, which Node 20 runs slowly on a copy of a copy. */
export function amended(record: PaymentRecord, changes: Partial<PaymentRecord>): PaymentRecord {
  return Object.assign({}, record, changes);
}

export function unknownPayment(name: string): PaydrawError {
  return new PaydrawError("unknown_payment", `There is no record of payment ${JSON.stringify(name)}.`);
}

/** A record that was made again from a reference has no id, so that reference stands in for it. */
export function idOf({ id, attempts }: PaymentRecord): string {
  return id ?? attempts[0]!.reference;
}

/** How an event names the payment. */
export function aboutPayment(record: PaymentRecord): { paymentId: string; merchant?: string } {
  const { merchant } = record;
  return { paymentId: idOf(record), ...(merchant && { merchant }) };
}

/** From 1. Routers that disagreed in an outage may have given two attempts one number. */
export function numberOf({ reference }: Attempt): number {
  return parseReference(reference).number;
}

export function attemptOf(
  { attempts }: PaymentRecord,
  { reference }: { reference: string },
): Attempt | undefined {
  return attempts.find((attempt) => attempt.reference === reference);
}

export function outcomeOf({ reported }: Attempt): Outcome | undefined {
  return reported.at(-1);
}

export function stateOfAttempt(attempt: Attempt): PaymentState {
  const outcome = outcomeOf(attempt);
  return outcome === undefined ? "open" : stateAfter(outcome, attempt.inDoubt === true);
}

export function isOpen(attempt: Attempt): boolean {
  return stateOfAttempt(attempt) === "open";
}

export function isStopped(attempt: Attempt): boolean {
  return stateOfAttempt(attempt) === "stopped";
}

export function isPaid(attempt: Attempt): boolean {
  return outcomeOf(attempt) === "success";
}

/** Whether it is in the provider's bill. A reversed attempt is, together with its refund. */
export function tookMoney(attempt: Attempt): boolean {
  return isPaid(attempt) || attempt.reversed === true;
}

/** How far it has come in what it counts for: reserved, freed or paid. Only a loss of data takes it back. */
export function progressOf(attempt: Attempt): number {
  return tookMoney(attempt) ? 3 : attempt.reserved ? 1 : 2;
}

/** Whether it was ever reported `failed` or `rejected`, whatever came afterwards. */
export function hasFailed({ reported }: Attempt): boolean {
  return reported.some((outcome) => MEANING[outcome].isCallFailure);
}

/** Whether it was ever reported `failed` or `unknown`, which count against the channel's health. */
export function hasFault({ reported }: Attempt): boolean {
  return reported.some((outcome) => MEANING[outcome].health === "fault");
}

export function stateOf({ attempts }: PaymentRecord): PaymentState {
  if (attempts.some(isPaid)) return "paid";
  if (attempts.some(isOpen)) return "open";
  // A declined order can still be paid, whatever has become of the attempts after it.
  return attempts.some(isStopped) ? "stopped" : "free";
}

/** A payment as its record or its view has it. */
interface Refundable {
  refunds?: readonly Pick<Refund, "reference" | "amount">[];
}

export function refundedOf({ refunds = [] }: Refundable, { reference }: Pick<Attempt, "reference">): number {
  return refunds.reduce((sum, refund) => (refund.reference === reference ? sum + refund.amount : sum), 0);
}

export function isFullyRefunded(
  payment: Refundable,
  attempt: Pick<Attempt, "reference" | "amount">,
): boolean {
  return !!attempt.amount && refundedOf(payment, attempt) >= attempt.amount;
}
