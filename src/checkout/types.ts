import type { Decision, Payment, PaymentLocator, PaymentView, RefundRequest } from "../payments/types.js";
import type { Router } from "../router/types.js";
import type { Gateway, Reply } from "./gateway.js";

export interface CheckoutOptions {
  router: Router;
  /** By channel id. The checkout uses no channel that is missing here. */
  gateways: Record<string, Gateway>;
  /** Runs at least once for each paid order, and again if it throws or its process dies. */
  onPaid(payment: PaymentView): unknown;
  /** How long to wait for one call to a provider. Default: 10 seconds. */
  timeoutMs?: number;
  /** How many orders of one account all instances together query or close in a second. Default: 10. */
  ordersPerSecond?: number;
}

export interface CheckoutPayment extends Payment {
  amount: number;
  currency: string;
  /** The description that the payer sees. Default: the id. */
  subject?: string;
}

export interface StartedPayment {
  /** What the payer pays with: the text of a QR code, or a PaymentIntent's client secret. */
  link: string;
  decision: Decision;
}

export interface CallbackRequest {
  headers?: Record<string, string | string[] | undefined> | Headers;
  /** The bytes as they came, since the signature is over those. */
  body: string | Uint8Array;
}

export interface RefundResult {
  /** `success`: the provider has accepted it. `failed`: it refused. `unknown`: call again with the same id. */
  outcome: "success" | "failed" | "unknown";
  code?: string;
}

export interface Checkout {
  /** Routes the payment and gives its link, the same one each time. Any earlier link is closed first. */
  start(payment: CheckoutPayment): Promise<StartedPayment>;
  /** Takes a provider's callback, and gives the answer to send back. It never throws. */
  notified(channel: string | number, request: CallbackRequest): Promise<Reply>;
  /** Asks the provider now, and runs `onPaid` if that is due. */
  check(payment: string | PaymentLocator): Promise<PaymentView>;
  /** Closes the payment's orders. Its `state` is then `free`, unless it was paid or the provider did not confirm. */
  cancel(payment: string | PaymentLocator): Promise<PaymentView>;
  /** Refunds from the account that took the money, once for each id. */
  refund(refund: RefundRequest): Promise<RefundResult>;
  /** Stops the timers, and waits for the work under way. The router stays open. */
  close(): Promise<void>;
}
