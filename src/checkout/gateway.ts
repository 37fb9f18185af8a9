import type { Outcome } from "../payments/types.js";
import type { CodeOverrides } from "../providers/code-list.js";

/** One attempt of a payment, as its provider knows it. */
export interface Order {
  /** The order number to give the provider. */
  reference: string;
  paymentId: string;
  /** Where the table names merchants. */
  merchant?: string;
  /** The channel's `meta`. */
  meta?: Record<string, unknown>;
  /** In the minor units of ISO 4217. */
  amount: number;
  currency: string;
  /** The description that the payer sees. */
  subject: string;
  /** Milliseconds since 1970. */
  expiresAt: number;
  /** The provider's own id for the order, once it has given one. */
  providerId?: string;
  /** The channel's `codes`, for `classify`. */
  codes?: CodeOverrides;
}

export interface GatewayResult {
  /** `refunded`: the order was paid, but all the money has gone back. */
  outcome: Outcome | "refunded";
  /** The provider's code, for the payment's record. */
  code?: string;
  providerId?: string;
}

export interface OrderState extends GatewayResult {
  /** What was paid, in the minor units of ISO 4217. A success for another amount than the order's is refused. */
  amount?: number;
  currency?: string;
  /** The provider has no such order. It counts as voided only once the order's expiry is well past. */
  missing?: boolean;
}

/** What a callback says. `paymentId` is given if it was sent through the provider's passthrough field. */
export interface Notification extends OrderState {
  reference: string;
  paymentId?: string;
}

/** A provider's callback. Header names are in lower case. */
export interface Callback {
  headers: Record<string, string | undefined>;
  body: string;
}

export interface Reply {
  status: number;
  body: string;
}

type Answer<T> = T | Promise<T>;

/** One account at one provider. A throw from `create` counts as `failed`, and from any other call as `unknown`. */
export interface Gateway {
  /** Makes the order, and moves no money. Called again with the same reference, it gives the same order. */
  create(order: Order): Answer<GatewayResult & { link?: string }>;
  /** `voided` means that the order is closed and was never paid. */
  query(order: Order): Answer<OrderState>;
  /** Gives `voided` only if the order can certainly never be paid, and `needsCancel` if only `cancel` can end it. */
  close(order: Order): Answer<GatewayResult & { needsCancel?: boolean }>;
  /** Ends an order even if it has just been paid, by refunding it. `unknown` means that it must be sent again. */
  cancel?(order: Order): Answer<GatewayResult>;
  /** Throws on a bad signature or another account. Gives nothing for a callback that is about no order of ours. */
  verify(callback: Callback): Answer<Notification | undefined>;
  /** The answer to a callback, as the provider wants it. If it is not `ok`, the provider is to send it again. */
  reply?(ok: boolean): Answer<Reply>;
  /** Called again with the same `id`, it refunds nothing more. `pending` means accepted, and not yet paid out. */
  refund(order: Order, refund: { id: string; amount: number }): Answer<GatewayResult>;
  /** How long a link works at most, where the provider limits that. */
  linkLifeMs?: number;
}

export interface GatewayOptions {
  /** More fields for the create call, under the provider's names. They must be the same each time for one order. */
  fields?: Record<string, unknown> | ((order: Order) => Record<string, unknown>);
}
