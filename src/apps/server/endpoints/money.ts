import { Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { paymentStates } from "../../../payments/outcomes.js";
import { periods } from "../../../payments/reporting/types.js";
import { dismissalSchema, refundSchema, settlementSchema, typedTime } from "../../../payments/schema.js";
import type { RefundRequest, Settlement } from "../../../payments/types.js";
import { exportFormats, exportPayments } from "../../export/payments.js";
import { totalsCsv } from "../../export/totals.js";
import { type Endpoint, endpoint } from "../api/endpoint.js";
import { flagText, wholeText } from "../api/input.js";
import { holdoutSchema, totalsSchema } from "../api/money-responses.js";
import { paymentPageSchema, paymentViewSchema } from "../api/responses.js";
import { named } from "../api/schemas.js";
import { bodyOf, confined, OWN_PAYMENTS } from "./confinement.js";
import { author, userHeader } from "./edit-headers.js";

/** A badge shows no more than this, and counting this many is one quick read. */
const MOST_COUNTED = 100;

const CONTENT_TYPES = { csv: "text/csv; charset=utf-8", jsonl: "application/x-ndjson; charset=utf-8" };

const text = z.string().optional();
const dayRange = {
  from: text.describe(
    "A day such as 2027-03-01, or a month such as 2027-03. Left out: the start of the month.",
  ),
  to: text.describe("The last day or month, which is included. Left out: today."),
};
const totalsQuery = { ...dayRange, per: z.enum(periods).optional(), channel: text, merchant: text };

const time = z.string().transform(typedTime).optional();
const paymentFilter = {
  from: time.describe(
    "When first routed: a day, a month, ISO 8601 with an offset, or milliseconds since 1970.",
  ),
  to: time.describe("As `from`. It is included, and a day or a month counts whole."),
  channel: text.describe("Some attempt was on this channel."),
  merchant: text,
  state: z.enum(paymentStates, `must be one of ${paymentStates.join(", ")}`).optional(),
  reference: text.describe("Some attempt has this reference."),
  open: flagText.describe("Only those with an open attempt."),
  overdue: flagText.describe("Only those with an open attempt past its `expiresAt`."),
  attention: flagText.describe("Only double payments, wrong amounts and orders long overdue."),
};

export const moneyEndpoints: Endpoint[] = [
  endpoint({
    name: "payments",
    summary: "Search the payments, oldest first",
    method: "GET",
    path: "/v1/payments",
    role: "read",
    forMerchant: OWN_PAYMENTS,
    query: {
      ...paymentFilter,
      newestFirst: flagText,
      after: text.describe("The last page's `next`."),
      limit: wholeText.optional().describe("100 by default, 1,000 at most."),
    },
    response: paymentPageSchema,
    errors: ["store_unavailable"],
    handle: (call) =>
      call.router.payments({ ...confined(call.query, call), after: call.query.after || undefined }),
  }),
  endpoint({
    name: "attention",
    summary: "Count the payments that need attention",
    method: "GET",
    path: "/v1/attention",
    role: "read",
    forMerchant: OWN_PAYMENTS,
    query: { merchant: text },
    response: named(
      "AttentionCount",
      z.object({ count: z.int(), more: z.boolean().describe(`Counting stops at ${MOST_COUNTED}.`) }),
    ),
    errors: ["store_unavailable"],
    async handle(call): Promise<object> {
      const search = { ...confined(call.query, call), attention: true, limit: MOST_COUNTED };
      const { payments, next } = await call.router.payments(search);
      return { count: payments.length, more: next !== undefined };
    },
  }),
  endpoint({
    name: "exportPayments",
    summary: "Download the payments as CSV or JSON Lines",
    method: "GET",
    path: "/v1/export",
    role: "read",
    forMerchant: OWN_PAYMENTS,
    query: { ...paymentFilter, format: z.enum(exportFormats).optional().describe("Left out: csv.") },
    response: "text",
    errors: ["store_unavailable"],
    async handle(call): Promise<Readable> {
      const { format = "csv", ...filter } = confined(call.query, call);
      const pages = exportPayments(call.router, filter, format, call.service.live.table.timezone);
      // A bad filter or an outage is answered with an error, before the download has begun.
      const first = await pages.next();
      async function* texts(): AsyncGenerator<string> {
        yield first.value.text;
        for await (const { text } of pages) yield text;
      }
      asDownload(call.reply, "payments", format);
      return Readable.from(texts(), { objectMode: false });
    },
  }),
  endpoint({
    name: "totals",
    summary: "Get each channel's payments, refunds and fees, by the hour, day or month",
    method: "GET",
    path: "/v1/totals",
    role: "read",
    forMerchant: OWN_PAYMENTS,
    query: totalsQuery,
    response: totalsSchema,
    errors: ["store_unavailable"],
    handle: async (call) => ({ totals: await call.router.totals(confined(call.query, call)) }),
  }),
  endpoint({
    name: "totalsCsv",
    summary: "Download the totals as CSV",
    method: "GET",
    path: "/v1/totals.csv",
    role: "read",
    forMerchant: OWN_PAYMENTS,
    query: totalsQuery,
    response: "text",
    errors: ["store_unavailable"],
    async handle(call): Promise<string> {
      const rows = await call.router.totals(confined(call.query, call));
      asDownload(call.reply, "totals", "csv");
      return totalsCsv(rows, call.query.per);
    },
  }),
  endpoint({
    name: "holdout",
    summary: "Compare the strategy's results with the holdout's",
    method: "GET",
    path: "/v1/holdout",
    role: "read",
    query: dayRange,
    response: holdoutSchema,
    errors: ["store_unavailable"],
    handle: ({ router, query }) => router.holdout(query),
  }),
  endpoint({
    name: "refund",
    summary: "Record a refund that the shop has made, once for each id",
    method: "POST",
    path: "/v1/refund",
    role: "route",
    forMerchant: OWN_PAYMENTS,
    body: named("RefundRequest", refundSchema),
    response: paymentViewSchema,
    errors: ["invalid_report", "unknown_payment", "store_unavailable"],
    handle: (call) => call.router.refund(bodyOf<RefundRequest>(call)),
  }),
  endpoint({
    name: "settle",
    summary: "Settle an open attempt by hand, as paid or voided",
    method: "POST",
    path: "/v1/settle",
    role: "admin",
    headers: userHeader,
    forMerchant: OWN_PAYMENTS,
    body: named("Settlement", z.strictObject(withoutAuthor(settlementSchema.shape))),
    response: paymentViewSchema,
    errors: ["invalid_report", "unknown_payment", "store_unavailable"],
    handle: (call) => call.router.settle({ ...bodyOf<Settlement>(call), by: author(call) }),
  }),
  endpoint({
    name: "dismiss",
    summary: "Take a payment off the list of those that need attention",
    method: "POST",
    path: "/v1/dismiss",
    role: "admin",
    headers: userHeader,
    forMerchant: OWN_PAYMENTS,
    body: named("Dismissal", z.strictObject(withoutAuthor(dismissalSchema.shape))),
    response: paymentViewSchema,
    errors: ["invalid_report", "unknown_payment", "store_unavailable"],
    handle: (call) => call.router.dismiss({ ...bodyOf(call), by: author(call) }),
  }),
];

/** The author is taken from the token, whatever the body says. */
function withoutAuthor({ by: _by, ...fields }: z.ZodRawShape): z.ZodRawShape {
  return fields;
}

function asDownload(reply: FastifyReply, name: string, format: keyof typeof CONTENT_TYPES): void {
  reply.type(CONTENT_TYPES[format]).header("content-disposition", `attachment; filename="${name}.${format}"`);
}
