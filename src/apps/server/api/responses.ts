// The service's answers, for the OpenAPI document. The compiler checks each against the library's type.
// A title is the schema's name in the document, and so its class's name in a generated client.
import { z } from "zod";
import { actions, outcomes, paymentStates } from "../../../payments/outcomes.js";
import type { Advice, Choice, Decision, PaymentPage, PaymentView } from "../../../payments/types.js";
import type {
  EditResult,
  Explanation,
  FleetEvent,
  HistoryEntry,
  Preview,
  Status,
} from "../../../router/types.js";
import { channelStates } from "../../../routing/channel-state.js";
import { capPeriods, codeOutcomes, strategyNames } from "../../../table/types.js";
import type { Point } from "../series.js";
import { statusByCode } from "./problems.js";

const text = z.string();
const whole = z.int();
const figure = z.number();
const flag = z.boolean();
const time = z.string().meta({ format: "date-time" });
const state = z.enum(channelStates).meta({ title: "ChannelState" });
export const outcomeSchema = z.enum(outcomes).meta({ title: "Outcome" });

export const choiceSchema = z
  .object({
    channel: text,
    name: text,
    provider: text.optional(),
    meta: z.record(text, z.unknown()).optional().describe("The channel's `meta`."),
  })
  .meta({ title: "Choice" }) satisfies z.ZodType<Omit<Choice, "provider">>;

export const decisionSchema = choiceSchema
  .extend({
    paymentId: text,
    merchant: text.optional(),
    attempt: whole,
    reference: text.describe("The order number to give the provider."),
    codes: z.record(text, z.enum(codeOutcomes)).optional().describe("The channel's `codes`, for `classify`."),
    repeat: flag.describe("This attempt was given before. Query the provider, and do not charge again."),
    version: whole,
    degraded: flag,
  })
  .meta({ title: "Decision" }) satisfies z.ZodType<Omit<Decision, "provider">>;

export const adviceSchema = z
  .object({ action: z.enum(actions), degraded: flag })
  .meta({ title: "Advice" }) satisfies z.ZodType<Advice>;

const attentionReason = z
  .enum(["doublePayment", "wrongAmount", "overdue"])
  .meta({ title: "AttentionReason" });

export const paymentViewSchema = z
  .object({
    id: text,
    merchant: text.optional(),
    state: z.enum(paymentStates),
    reroute: z.enum(["possible", "no_other_channel", "exhausted"]).optional(),
    amount: whole.optional(),
    currency: text.optional(),
    method: text.optional(),
    country: text.optional(),
    attempts: z.array(
      z
        .object({
          attempt: whole,
          channel: text,
          reference: text,
          amount: whole.optional(),
          currency: text.optional(),
          method: text.optional(),
          country: text.optional(),
          attributes: z.record(text, z.union([text, figure, flag])).optional(),
          fee: whole.optional(),
          at: time,
          expiresAt: time,
          open: flag,
          inDoubt: flag.optional(),
          outcome: outcomeSchema.optional(),
          answeredAt: time.optional(),
          code: text.optional(),
          providerId: text.optional(),
          why: z
            .object({
              version: whole,
              rule: text.optional(),
              chance: figure,
              basis: z
                .enum(["holdout", "outage", "probe", "sameChannel", "fallback", "lastResort"])
                .optional(),
            })
            .meta({ title: "Why" })
            .optional(),
          reversed: flag.optional(),
          wrongAmount: flag.optional(),
          reason: text.optional().describe("`why` as an English sentence. Only a look-up gives it."),
          reservedUntil: time.optional(),
        })
        .meta({ title: "Attempt" }),
    ),
    refunds: z
      .array(z.object({ id: text, reference: text, amount: whole, at: time }).meta({ title: "Refund" }))
      .optional(),
    attention: z.array(attentionReason).optional(),
    interventions: z
      .array(
        z
          .object({
            by: text,
            at: time,
            note: text.optional(),
            reference: text.optional(),
            outcome: outcomeSchema.optional(),
            dismissed: z.array(attentionReason).optional(),
          })
          .meta({ title: "Intervention" }),
      )
      .optional(),
  })
  .meta({ title: "PaymentView" }) satisfies z.ZodType<PaymentView>;

export const paymentPageSchema = z
  .object({
    payments: z.array(paymentViewSchema),
    next: text.optional().describe("Give this as `after` for the next page."),
  })
  .meta({ title: "PaymentPage" }) satisfies z.ZodType<PaymentPage>;

const learned = {
  conversionRate: figure
    .optional()
    .describe("Of the orders that the channel opened, the part that get paid."),
  medianTimeToPayMs: figure.optional(),
  findings: z
    .array(
      z.object({ feature: text, rate: figure, elsewhere: figure, detail: text }).meta({ title: "Finding" }),
    )
    .optional(),
};

export const explanationSchema = z
  .object({
    version: whole,
    rule: text.optional(),
    channels: z.array(
      z.object({
        id: text,
        name: text,
        state,
        eligible: flag,
        reason: text.optional(),
        tier: whole.optional(),
        steps: z.array(z.object({ name: text, value: figure, detail: text.optional() })),
        weight: figure,
        share: figure,
        ...learned,
      }),
    ),
  })
  .meta({ title: "Explanation" }) satisfies z.ZodType<Explanation>;

const cap = z
  .object({ per: z.enum(capPeriods), currency: text.optional(), limit: whole, used: whole })
  .meta({ title: "CapStatus" });

const shares = z.object({
  share: figure,
  actualShare: figure.optional(),
  successRate: figure.optional(),
  p95LatencyMs: figure.optional(),
});

export const statusSchema = z
  .object({
    pool: text,
    version: whole,
    strategy: z.enum(strategyNames),
    degraded: flag,
    seedIgnored: flag,
    backlog: whole,
    refused: whole,
    trustedSince: time.optional(),
    historyLost: flag,
    channels: z.array(
      z.object({
        id: text,
        name: text,
        merchant: z.array(text).optional(),
        provider: text.optional(),
        fee: text.optional(),
        state,
        reason: text.optional(),
        weight: figure,
        liveWeight: figure,
        ...shares.shape,
        methods: z
          .array(z.object({ method: text, share: figure, actualShare: figure.optional() }))
          .optional(),
        lastUsedAt: text.optional(),
        ...learned,
        caps: z.array(cap),
        volume: z.record(text, whole),
        rebate: z
          .object({
            currency: text,
            volume: whole,
            forecast: figure,
            rate: figure,
            next: z.object({ from: whole, rate: figure, reachable: flag }).optional(),
          })
          .optional(),
      }),
    ),
  })
  .meta({ title: "Status" }) satisfies z.ZodType<Status>;

export const pointSchema = z
  .object({
    at: whole.describe("Milliseconds since 1970."),
    channels: z.record(text, shares.extend({ target: figure.optional() })),
  })
  .meta({ title: "Point" }) satisfies z.ZodType<Point>;

const event = z.object({ number: whole, at: time });
const payment = { paymentId: text, merchant: text.optional() };

export const eventSchema = z
  .discriminatedUnion("type", [
    event.extend({ type: z.literal("ejected"), channel: text, reason: text }),
    event.extend({ type: z.literal("recovered"), channel: text }),
    event.extend({ type: z.literal("capped"), channel: text, cap, merchant: text.optional() }),
    event.extend({ type: z.literal("capExceeded"), channel: text, cap, ...payment }),
    event.extend({ type: z.literal("doublePayment"), ...payment, channels: z.array(text) }),
    event.extend({
      type: z.literal("wrongAmount"),
      ...payment,
      channel: text,
      expected: text,
      paid: text,
    }),
    event.extend({ type: z.literal("abandoned"), ...payment, channel: text }),
    event.extend({
      type: z.literal("settledByHand"),
      ...payment,
      channel: text,
      outcome: outcomeSchema,
      by: text,
    }),
    event.extend({ type: z.literal("storeReset"), version: whole }),
  ])
  .meta({ title: "Event" }) satisfies z.ZodType<FleetEvent>;

export const editResultSchema = z
  .object({
    version: whole,
    changes: z.array(
      z
        .object({
          channel: text.optional(),
          field: text.optional(),
          from: z.unknown().optional(),
          to: z.unknown().optional(),
          at: whole.optional(),
        })
        .meta({ title: "TableChange" }),
    ),
  })
  .meta({ title: "EditResult" }) satisfies z.ZodType<EditResult>;

export const historyEntrySchema = editResultSchema
  .extend({
    at: time,
    by: text,
    action: z.enum(["seed", "apply", "update", "rollback", "restore"]),
    rolledBackTo: whole.optional(),
  })
  .meta({ title: "HistoryEntry" }) satisfies z.ZodType<HistoryEntry>;

const movement = { before: figure, after: figure };

export const previewSchema = editResultSchema
  .extend({
    shares: z.array(
      z.object({
        id: text,
        name: text,
        ...movement,
        methods: z.array(z.object({ method: text, ...movement })).optional(),
      }),
    ),
    reopens: z.array(text),
    fixesWeights: flag,
  })
  .meta({ title: "Preview" }) satisfies z.ZodType<Preview>;

export const problemSchema = z
  .object({
    title: text,
    status: whole,
    code: text.describe(`One of ${Object.keys(statusByCode).join(", ")}. More may come.`),
    detail: text,
    problems: z
      .array(
        z
          .object({
            file: text.optional(),
            row: whole.optional(),
            field: text.optional(),
            message: text,
            code: text
              .optional()
              .describe("For a table or its file: the kind of problem, such as needs_currency."),
            values: z.record(text, z.union([text, z.number()])).optional(),
          })
          .meta({ title: "InputProblem" }),
      )
      .optional(),
    reasons: z.record(text, text).optional().describe("With no_channel: why each channel is out."),
    retryAfterMs: whole.optional().describe("With no_channel: when a rate limit will next have room."),
    decision: decisionSchema.optional().describe("The attempt that stands in the way."),
  })
  .meta({ title: "Problem" });
