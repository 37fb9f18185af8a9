import { z } from "zod";
import { checked } from "../../../errors.js";
import { observationSchema, paymentSchema, reportSchema, traitsSchema } from "../../../payments/schema.js";
import type { Observation, Payment, PaymentTraits, Report } from "../../../payments/types.js";
import { classify } from "../../../providers/classify.js";
import { classifyInputSchema } from "../../../providers/schema.js";
import { isMapping } from "../../../table/json.js";
import { type Call, type Endpoint, endpoint } from "../api/endpoint.js";
import {
  adviceSchema,
  choiceSchema,
  decisionSchema,
  explanationSchema,
  outcomeSchema,
  paymentViewSchema,
} from "../api/responses.js";
import { named } from "../api/schemas.js";
import { bodyOf, confined, OWN_PAYMENTS } from "./confinement.js";

const OWN_CHANNELS = "It reaches only the channels that its merchant may use.";

const merchant = z.string().optional().describe("Needed where the table names merchants.");
const traitsBody = named("PaymentTraits", traitsSchema).optional();

export const paymentEndpoints: Endpoint[] = [
  endpoint({
    name: "pick",
    summary: "Draw a channel by weight, and record nothing",
    method: "POST",
    path: "/v1/pick",
    role: "route",
    forMerchant: OWN_CHANNELS,
    body: traitsBody,
    response: choiceSchema,
    errors: ["invalid_payment", "no_channel"],
    handle: (call) => call.router.pick(traitsIn(call)),
  }),
  endpoint({
    name: "route",
    summary: "Choose and record a payment's channel, or repeat its open attempt",
    method: "POST",
    path: "/v1/route",
    role: "route",
    forMerchant: OWN_CHANNELS,
    body: named("Payment", paymentSchema),
    response: decisionSchema,
    errors: [
      "invalid_payment",
      "no_channel",
      "payment_conflict",
      "already_paid",
      "attempts_exhausted",
      "history_lost",
      "store_unavailable",
    ],
    handle: (call) => call.router.route(bodyOf<Payment>(call)),
  }),
  endpoint({
    name: "report",
    summary: "Report an attempt's outcome, and get the action to take next",
    method: "POST",
    path: "/v1/report",
    role: "route",
    forMerchant: OWN_PAYMENTS,
    body: named("Report", reportSchema),
    response: adviceSchema,
    errors: ["invalid_report", "unknown_payment", "store_unavailable"],
    handle: (call) => call.router.report(bodyOf<Report>(call)),
  }),
  endpoint({
    name: "observe",
    summary: "Report an outcome on a channel that pick or the Redis List chose",
    method: "POST",
    path: "/v1/observe",
    role: "route",
    forMerchant: OWN_CHANNELS,
    body: named("Observation", observationSchema),
    response: z.object({}),
    errors: ["invalid_report", "unknown_channel"],
    handle(call): object {
      call.router.observe(bodyOf<Observation>(call));
      return {};
    },
  }),
  endpoint({
    name: "explain",
    summary: "Explain each channel's chance of getting a payment, or why it has none",
    method: "POST",
    path: "/v1/explain",
    role: "read",
    forMerchant: OWN_CHANNELS,
    body: traitsBody,
    response: explanationSchema,
    errors: ["invalid_payment"],
    handle: (call) => call.router.explain(traitsIn(call)),
  }),
  endpoint({
    name: "classify",
    summary: "Turn a provider's answer into the outcome to report",
    method: "POST",
    path: "/v1/classify",
    role: "read",
    forMerchant: "It reads nothing of any merchant's.",
    body: named("ProviderAnswer", classifyInputSchema),
    response: named("Classification", z.object({ outcome: outcomeSchema })),
    handle({ body }): object {
      const { provider, codes, ...answer } = checked(classifyInputSchema, body);
      return { outcome: classify({ provider, codes: codes ?? undefined }, answer) };
    },
  }),
  endpoint({
    name: "payment",
    summary: "Look a payment up",
    method: "GET",
    path: "/v1/payments/{id}",
    role: "read",
    forMerchant: OWN_PAYMENTS,
    query: { merchant },
    response: paymentViewSchema,
    errors: ["invalid_payment", "unknown_payment", "store_unavailable"],
    handle: (call) => call.router.payment({ paymentId: call.id, ...confined(call.query, call) }),
  }),
  endpoint({
    name: "paymentByQuery",
    summary: "Look up a payment whose id a path cannot carry, such as `..`",
    method: "GET",
    path: "/v1/payment",
    role: "read",
    forMerchant: OWN_PAYMENTS,
    query: { id: z.string("is needed"), merchant },
    response: paymentViewSchema,
    errors: ["invalid_payment", "unknown_payment", "store_unavailable"],
    handle(call): Promise<object> {
      const { id, merchant } = confined(call.query, call);
      return call.router.payment({ paymentId: id, merchant });
    },
  }),
];

/** Many clients cannot post an empty body, so `{}` also means that there is no payment. */
function traitsIn(call: Call): PaymentTraits | undefined {
  const fields = bodyOf<PaymentTraits>(call);
  return isMapping(fields) && Object.keys(fields).length === 0 ? undefined : fields;
}
