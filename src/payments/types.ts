import type { CodeOutcome } from "../table/types.js";
import type { Action, Outcome, PaymentState } from "./outcomes.js";

export type { Action, Outcome, PaymentState };

/** Milliseconds since 1970, a Date, or ISO 8601 with an offset. */
export type Time = number | string | Date;

/** What matchers, rules and strategies see of a payment. */
export interface PaymentTraits {
  id?: string;
  /** Only on a table that names merchants. Ids are each merchant's own. */
  merchant?: string;
  /** Whole minor units of `currency`, by ISO 4217. Stripe's own units differ for ISK, UGX and MGA. */
  amount?: number;
  currency?: string;
  method?: string;
  country?: string;
  attributes?: Record<string, string | number | boolean>;
  /** Narrows the choice to these channels. */
  channels?: (string | number)[];
  /** Payments with the same key, such as a customer's id, go to the same channel. */
  stickyKey?: string;
  /** When the shop made the order. It shows whether an id with no record can be trusted to be new. */
  createdAt?: Time;
  /** When the order can no longer be paid, and its reservation against caps ends. */
  expiresAt?: Time;
  /** The caller's promise that this order has never been routed, which lets it be routed without the store. */
  first?: boolean;
}

export interface Payment extends PaymentTraits {
  id: string;
}

/** A payment that has been checked. Its times are whole milliseconds. */
export interface CheckedPayment extends Payment {
  createdAt?: number;
  expiresAt?: number;
}

export interface Choice {
  channel: string;
  name: string;
  provider: string | undefined;
  /** The channel's `meta`. It is frozen. */
  meta?: Readonly<Record<string, unknown>>;
}

export interface Decision extends Choice {
  paymentId: string;
  merchant?: string;
  /** From 1. */
  attempt: number;
  /** The order number to give the provider: 32 letters and digits. */
  reference: string;
  /** The channel's `codes`, for `classify`. */
  codes?: Record<string, CodeOutcome>;
  /** This attempt was given before. Query the provider, and do not charge again. */
  repeat: boolean;
  /** The table's version. */
  version: number;
  degraded: boolean;
}

/** Names its attempt by `reference`, or by `paymentId` with the attempt's number, its channel or both. */
export interface Report extends PaymentLocator {
  attempt?: number;
  channel?: string | number;
  outcome: Outcome;
  latencyMs?: number;
  /** The provider's result code, and its own number for the order. */
  code?: string;
  providerId?: string;
  /** What the provider says was paid. If it is not the attempt's, a success is not recorded, and raises `wrongAmount`. */
  amount?: number;
  currency?: string;
  /** With `voided`: it had been paid, and closing it refunded the payer. It counts as a payment with its refund. */
  reversed?: boolean;
}

export interface RouteOptions {
  /** Stored in the same step as a new attempt, so that `followUps` lists the payment even if the caller then dies. */
  followUpAt?: number;
}

/** Names a payment by its id, or by the reference of one of its attempts. */
export interface PaymentLocator {
  paymentId?: string;
  reference?: string;
  /** Where the table names merchants, an id needs it. With a reference, only this merchant's payments are found. */
  merchant?: string;
}

/** `reference` is needed where the payment was paid more than once. */
export interface RefundRequest extends PaymentLocator {
  /** The shop's own id for the refund. */
  id: string;
  amount: number;
}

/** Who does something by hand, and why. It is kept with the payment. */
export interface ByHand {
  /** Left out: user@host. */
  by?: string;
  note?: string;
}

/** What an operator has found out from the provider about an open attempt. */
export interface Settlement extends ByHand {
  reference: string;
  /** If given, the payment must be this merchant's. */
  merchant?: string;
  outcome: "success" | "voided";
}

export type AttentionReason = "doublePayment" | "wrongAmount" | "overdue";

/** Every filter that is given must hold. */
export interface PaymentSearch {
  /** When it was first routed. Both ends are included, and "2027-03-01" or "2027-03" is all of that day or month. */
  from?: Time;
  to?: Time;
  /** Some attempt was on this channel. */
  channel?: string | number;
  merchant?: string;
  state?: PaymentState;
  /** Some attempt has this reference. */
  reference?: string;
  /** Some attempt is open, as one may be in a payment that is paid. */
  open?: boolean;
  /** Some open attempt is past its `expiresAt`. */
  overdue?: boolean;
  /** Only those that need attention. */
  attention?: boolean;
  newestFirst?: boolean;
  /** The `next` of the page before. */
  after?: string;
  /** 100 by default, and 1,000 at most. */
  limit?: number;
}

/** What a caller keeps with a payment. It replaces the annotation before it. */
export interface Annotation {
  /** Plain JSON. */
  notes?: Record<string, unknown>;
  /** From this time, in milliseconds since 1970, `followUps` lists the payment. So does a later success. */
  followUpAt?: number;
}

/** One thing that a change did to a payment. */
export type PaymentEvent =
  | (AttemptName & { type: "routed" | "repeated" | "withdrawn" | "expired" | "overdue" | "abandoned" })
  | (AttemptName & { type: "answered"; outcome: Outcome; previous?: Outcome; latencyMs?: number })
  | (AttemptName & { type: "refunded"; id: string; amount: number })
  | (AttemptName & { type: "wrongAmount"; amount: number; currency: string })
  | { type: "doublePayment"; channels: string[] }
  | (AttemptName & { type: "settledByHand"; outcome: Outcome; by: string })
  | { type: "dismissed"; by: string }
  | { type: "annotated" };

interface AttemptName {
  attempt: number;
  channel: string;
  reference: string;
}

export interface Advice {
  action: Action;
  degraded: boolean;
}

/** An outcome for a channel that `pick` or the Redis List chose. */
export interface Observation {
  channel: string | number;
  /** If given, the channel must be one that this merchant may use. */
  merchant?: string;
  outcome: Outcome;
  latencyMs?: number;
  method?: string;
  currency?: string;
  country?: string;
}

/** What the function given to `execute` answers. */
export interface CallResult<T> {
  outcome: Outcome;
  value?: T;
}

export interface Execution<T> {
  decision: Decision;
  outcome: Outcome;
  action: Action;
  value?: T;
  error?: unknown;
}

/** A stored payment, as an operator looks it up. Times are ISO 8601. */
export interface PaymentView {
  id: string;
  merchant?: string;
  state: PaymentState;
  /** From `payment`, for a `free` one: whether a channel that has not failed it could take it now. */
  reroute?: "possible" | "no_other_channel" | "exhausted";
  /** This and the next three are of the attempt that was paid, or else of the latest. */
  amount?: number;
  currency?: string;
  method?: string;
  country?: string;
  attempts: AttemptView[];
  refunds?: RefundView[];
  /** Why an operator should look at it. Left out if there is no need. */
  attention?: AttentionReason[];
  interventions?: InterventionView[];
  /** Not enumerable, so JSON, logs and spread copies leave it out. */
  readonly notes?: Record<string, unknown>;
  followUpAt?: string;
}

/** What an operator did by hand: settle the attempt `reference` with `outcome`, or mark something as dealt with. */
export interface InterventionView {
  by: string;
  at: string;
  note?: string;
  reference?: string;
  outcome?: Outcome;
  dismissed?: AttentionReason[];
}

export interface RefundView {
  id: string;
  reference: string;
  amount: number;
  at: string;
}

export interface AttemptView {
  attempt: number;
  channel: string;
  reference: string;
  amount?: number;
  currency?: string;
  method?: string;
  country?: string;
  /** Only those that a matcher named. */
  attributes?: Record<string, string | number | boolean>;
  /** What the channel charged, once it is paid. */
  fee?: number;
  at: string;
  expiresAt: string;
  open: boolean;
  /** It was handed out twice, or reported `pending` or `unknown`, so `failed` would not allow another channel. */
  inDoubt?: boolean;
  /** Left out until something is reported. */
  outcome?: Outcome;
  answeredAt?: string;
  code?: string;
  providerId?: string;
  why?: Why;
  /** `why` as an English sentence. Only `payment` gives it. */
  reason?: string;
  /** It was paid, and refunded by the call that closed it. */
  reversed?: boolean;
  /** A success was reported for another amount or currency, and was not recorded. */
  wrongAmount?: boolean;
  /** It was routed with a `followUpAt`, as the checkout's attempts are. */
  followedUp?: boolean;
  /** Set while the attempt holds a reservation against a cap. */
  reservedUntil?: string;
}

export interface PaymentPage {
  payments: PaymentView[];
  /** Give this as `after` for the next page; left out on the last. */
  next?: string;
}

/** Why an attempt went where it did. */
export interface Why {
  /** The table's version. */
  readonly version: number;
  readonly rule?: string;
  /** The probability that this channel had. */
  readonly chance: number;
  /** Left out for an ordinary draw by the table's strategy. */
  readonly basis?: "holdout" | "outage" | "probe" | "sameChannel" | "fallback" | "lastResort";
}
