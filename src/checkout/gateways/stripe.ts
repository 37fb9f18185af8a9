import { classifyWithCode, type ProviderAnswer } from "../../providers/classify.js";
import type { Body } from "../../providers/code-list.js";
import { shiftDecimal } from "../../table/decimal.js";
import type { Gateway, GatewayOptions, GatewayResult, Order, OrderState } from "../gateway.js";
import { extraFields, refundNumber, requireSettings } from "./requests.js";

/** What the gateway uses of a `Stripe` client. */
export interface StripeClient {
  paymentIntents: {
    create(fields: { amount: number; currency: string }, options: { idempotencyKey: string }): Promise<Body>;
    retrieve(id: string): Promise<Body>;
    cancel(id: string): Promise<Body>;
  };
  refunds: {
    create(fields: Body, options: { idempotencyKey: string }): Promise<Body>;
    list(filter: { payment_intent: string; limit: number }): AsyncIterable<Body>;
  };
  webhooks: { constructEvent(body: string, signature: string, secret: string): Body };
}

export interface StripeOptions extends GatewayOptions {
  /** The signing secret of the webhook endpoint, `whsec_…`. */
  webhookSecret: string;
}

/** The currencies in which Stripe's amounts have more, or fewer, decimal places than ISO 4217 gives. */
const extraDigits: Record<string, number> = { ISK: 2, UGX: 2, MGA: -2 };
const refundOutcomes: Record<string, GatewayResult["outcome"]> = {
  succeeded: "success",
  pending: "pending",
  requires_action: "pending",
  failed: "failed",
  canceled: "failed",
};

/** Stripe's PaymentIntents. The link is the intent's client secret, for Stripe.js to confirm. */
export function stripe(sdk: StripeClient, options: StripeOptions): Gateway {
  requireSettings("stripe", { paymentIntents: sdk?.paymentIntents, webhookSecret: options?.webhookSecret });

  async function createIntent(order: Order): Promise<Body> {
    const { reference, paymentId, currency, subject } = order;
    const extra: Body = extraFields(options, order);
    const fields = {
      description: subject,
      ...extra,
      amount: toStripe(order.amount, currency),
      currency: currency.toLowerCase(),
      metadata: { ...extra.metadata, reference, paymentId },
    };
    return sdk.paymentIntents.create(fields, { idempotencyKey: reference });
  }

  /** If the create's answer was lost, its idempotency key finds the intent. */
  const intentId = async (order: Order): Promise<string> =>
    order.providerId ?? (await createIntent(order)).id;

  async function send(
    call: ProviderAnswer["call"],
    { codes }: Order,
    request: Promise<Body>,
  ): Promise<OrderState & { link?: string }> {
    const answer = await request.catch((error) => error);
    const result = classifyWithCode({ provider: "stripe", codes }, { call, answer });
    return answer instanceof Error ? result : { ...stateOf(result, answer), link: answer.client_secret };
  }

  return {
    async create(order) {
      // A create that fails is taken to have moved no money, so it must not charge.
      if (extraFields(options, order).confirm) return { outcome: "rejected", code: "CONFIRM_NOT_ALLOWED" };
      if (!Number.isInteger(toStripe(order.amount, order.currency)))
        return { outcome: "rejected", code: "WHOLE_UNITS_ONLY" };
      return send("create", order, createIntent(order));
    },

    query: async (order) => send("query", order, sdk.paymentIntents.retrieve(await intentId(order))),
    close: async (order) => send("close", order, sdk.paymentIntents.cancel(await intentId(order))),

    verify({ headers, body }) {
      const event = sdk.webhooks.constructEvent(
        body,
        headers["stripe-signature"] ?? "",
        options.webhookSecret,
      );
      // A connected account sets its own metadata, so a reference in its event cannot be trusted.
      if (event.account) throw new Error("it is for a connected account");
      const intent = event.data?.object;
      if (intent?.object !== "payment_intent" || !intent.metadata?.reference) return undefined;
      const result = classifyWithCode("stripe", { call: "notify", answer: intent });
      return {
        ...stateOf(result, intent),
        reference: intent.metadata.reference,
        paymentId: intent.metadata.paymentId,
      };
    },

    async refund(order, { id, amount }) {
      const [payment_intent, number] = [await intentId(order), refundNumber(order, id)];
      // An idempotency key is forgotten after a day, and a refund may be repeated later than that.
      for await (const earlier of sdk.refunds.list({ payment_intent, limit: 100 })) {
        if (earlier.metadata?.number === number) return refundResult(earlier);
      }
      const fields = { payment_intent, amount: toStripe(amount, order.currency), metadata: { number } };
      return sdk.refunds
        .create(fields, { idempotencyKey: number })
        .then(refundResult, ({ code, rawType, statusCode }) => {
          const isRefusal =
            statusCode === 400 && rawType === "invalid_request_error" && code !== "rate_limit";
          return { outcome: isRefusal ? "failed" : "unknown", code };
        });
    },
  };
}

function stateOf(result: GatewayResult, intent: Body): OrderState {
  const currency = String(intent.currency).toUpperCase();
  return {
    ...result,
    outcome: intent.status === "canceled" ? "voided" : result.outcome,
    amount: Number(
      shiftDecimal(String(intent.amount_received ?? intent.amount), -(extraDigits[currency] ?? 0)),
    ),
    currency,
    providerId: intent.id,
  };
}

function toStripe(amount: number, currency: string): number {
  return Number(shiftDecimal(String(amount), extraDigits[currency] ?? 0));
}

function refundResult({ status }: Body): GatewayResult {
  return { outcome: refundOutcomes[status] ?? "unknown", code: status };
}
