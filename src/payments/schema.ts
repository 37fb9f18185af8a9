import { z } from "zod";
import { checked, type ErrorCode, invalid } from "../errors.js";
import { limits } from "../limits.js";
import { daysOf } from "../table/calendar.js";
import { ALL_MERCHANTS } from "../table/merchants.js";
import { isCurrency } from "../table/money.js";
import { outcomes, paymentStates } from "./outcomes.js";
import { REFERENCE } from "./reference.js";
import { type DayRange, periods, type TotalsQuery } from "./reporting/types.js";
import type {
  ByHand,
  CheckedPayment,
  Observation,
  Payment,
  PaymentLocator,
  PaymentSearch,
  PaymentTraits,
  RefundRequest,
  Report,
  Settlement,
} from "./types.js";

function text(maxLength: number): z.ZodString {
  return z
    .string("must be text")
    .min(1, "must not be empty")
    .max(maxLength, `must be at most ${maxLength} characters`);
}

/** Half a surrogate pair does not survive UTF-8, so two such ids would become one in the store. */
function identifier(maxLength: number): z.ZodString {
  return text(maxLength).refine((id) => id.isWellFormed(), "must be well-formed Unicode");
}

const paymentId = identifier(limits.paymentIdLength);
export const merchantSchema = identifier(limits.merchantIdLength).refine(
  (id) => id !== ALL_MERCHANTS,
  "must be one merchant",
);
const trait = text(limits.paymentTextLength);
const channelId = z.union([text(limits.channelIdLength), z.number()], "must be a channel's id");
const outcome = z.enum(outcomes, `must be one of ${outcomes.join(", ")}`);
const latencyMs = z.number("must be a number of milliseconds").min(0, "must not be negative").optional();

const reference = z.string("must be text").regex(REFERENCE, "must be the `reference` of a decision");
const A_TIME =
  "must be milliseconds since 1970, or ISO 8601 with an offset, such as 2027-03-01T09:30:00+08:00";
const time = z.union(
  [z.number().min(0).max(8.64e15), z.iso.datetime({ offset: true, error: A_TIME })],
  A_TIME,
);
const minorUnits = z.int("must be a whole number of minor units (1999 for 19.99), below 2^53");

const segment = {
  merchant: merchantSchema.optional(),
  method: trait.optional(),
  currency: z
    .string("must be text")
    .toUpperCase()
    .refine(isCurrency, "must be an ISO 4217 code, such as CNY")
    .optional(),
  country: trait.toUpperCase().optional(),
};

const traits = {
  ...segment,
  amount: minorUnits
    .min(0, "must not be negative")
    .optional()
    .describe("Minor units by ISO 4217. Stripe's own units differ for ISK, UGX and MGA."),
  attributes: z
    .record(
      trait,
      z.union(
        [z.string().max(limits.paymentTextLength), z.number(), z.boolean()],
        `must be text of at most ${limits.paymentTextLength} characters, a number, true or false`,
      ),
    )
    .refine(
      (attributes) => Object.keys(attributes).length <= limits.paymentAttributes,
      `must have at most ${limits.paymentAttributes} keys`,
    )
    .optional(),
  channels: z.array(channelId, "must be a list of channel ids").max(limits.channels).optional(),
  stickyKey: trait.optional(),
  createdAt: time.optional(),
  expiresAt: time.optional(),
  first: z.boolean("must be true or false").optional(),
};

const hasCurrency = z.refine<{ amount?: number; currency?: string }>(
  ({ amount, currency }) => amount === undefined || currency !== undefined,
  { path: ["currency"], message: "is needed with an amount" },
);

export const traitsSchema = z
  .strictObject({ id: text(limits.paymentIdLength).optional(), ...traits })
  .check(hasCurrency);

export const paymentSchema = z.strictObject({ id: paymentId, ...traits }).check(hasCurrency);

const locator = {
  paymentId: paymentId.optional(),
  reference: reference.optional(),
  merchant: merchantSchema.optional(),
};

const namesPayment = z.refine<PaymentLocator>(
  ({ paymentId, reference }) => paymentId !== undefined || reference !== undefined,
  { path: ["paymentId"], message: "is needed, or else the reference" },
);

export const reportSchema = z
  .strictObject({
    ...locator,
    attempt: z
      .int("must be a whole number")
      .min(1, "counts from 1")
      .max(limits.attemptsPerPayment, `must be at most ${limits.attemptsPerPayment}`)
      .optional(),
    channel: channelId.optional(),
    outcome,
    latencyMs,
    code: trait.optional(),
    providerId: trait.optional(),
    amount: minorUnits.min(0, "must not be negative").optional(),
    currency: trait.toUpperCase().optional(),
    reversed: z.boolean("must be true or false").optional(),
  })
  .refine(({ reversed, outcome }) => !reversed || outcome === "voided", {
    path: ["reversed"],
    message: "goes only with voided",
  })
  .check(namesPayment)
  .refine(({ reference, attempt, channel }) => (reference ?? attempt ?? channel) !== undefined, {
    path: ["attempt"],
    message: "is needed, or else the channel or the reference",
  });

export const refundSchema = z
  .strictObject({ ...locator, id: paymentId, amount: minorUnits.min(1, "must be more than 0") })
  .check(namesPayment);

const byHand = { by: trait.optional(), note: trait.optional() };

export const settlementSchema = z.strictObject({
  reference,
  merchant: merchantSchema.optional(),
  outcome: z.enum(["success", "voided"], "must be success or voided"),
  ...byHand,
});

export const dismissalSchema = z.strictObject({ ...locator, ...byHand }).check(namesPayment);

const flag = z.boolean("must be true or false");
const A_DAY = 'a day such as "2027-03-01" or a month such as "2027-03"';
const day = z.string(`must be ${A_DAY}`).refine(daysOf, `must be ${A_DAY}`);
const dayRange = { from: day.optional(), to: day.optional() };
const timeOrDay = z.custom<PaymentSearch["from"]>(
  (given) => z.union([time, z.date(), day]).safeParse(given).success,
  `must be ${A_DAY}, milliseconds since 1970, or ISO 8601 with an offset`,
);

/** For a query string or a flag. Other numbers, such as the day 20270301 or a time in seconds, stay text and are refused. */
export function typedTime(text: string): string | number {
  return /^\d{12,13}$/.test(text) ? Number(text) : text;
}

const filters = { channel: channelId.optional(), merchant: merchantSchema.optional() };

const totalsQuerySchema = z.strictObject({
  ...dayRange,
  ...filters,
  per: z.enum(periods, `must be one of ${periods.join(", ")}`).optional(),
});

const searchSchema = z.strictObject({
  from: timeOrDay.optional(),
  to: timeOrDay.optional(),
  ...filters,
  state: z.enum(paymentStates, `must be one of ${paymentStates.join(", ")}`).optional(),
  reference: reference.optional(),
  open: flag.optional(),
  overdue: flag.optional(),
  attention: flag.optional(),
  newestFirst: flag.optional(),
  after: z.string("must be text").optional(),
  limit: z.number("must be a number").optional(),
});

export const observationSchema = z.strictObject({ channel: channelId, outcome, latencyMs, ...segment });

const parseTraits = parser<PaymentTraits>(traitsSchema, "invalid_payment");
const parsePayment = parser<Payment>(paymentSchema, "invalid_payment");

// Each check gives a copy, since the caller may reuse its object while the store is being asked.
export const checkTraits = (input: PaymentTraits): PaymentTraits => parseTraits(withoutDates(input));
export function checkPayment(input: Payment): CheckedPayment {
  const payment = parsePayment(withoutDates(input));
  for (const field of ["createdAt", "expiresAt"] as const) {
    const time = payment[field];
    if (typeof time === "string") payment[field] = Date.parse(time);
    else if (typeof time === "number") payment[field] = Math.trunc(time);
  }
  return payment as CheckedPayment;
}
export const checkReport = parser<Report>(reportSchema, "invalid_report");
export const checkRefund = parser<RefundRequest>(refundSchema, "invalid_report");
export const checkSettlement = parser<Settlement>(settlementSchema, "invalid_report");
export const checkDismissal = parser<PaymentLocator & ByHand>(dismissalSchema, "invalid_report");
export const checkDayRange = parser<DayRange>(z.strictObject(dayRange), "invalid_input");
export const checkTotalsQuery = parser<TotalsQuery>(totalsQuerySchema, "invalid_input");
export const checkSearch = parser<PaymentSearch>(searchSchema, "invalid_input");
export const checkObservation = parser<Observation>(observationSchema, "invalid_report");
export const checkLocator = parser<PaymentLocator>(
  z.strictObject(locator).check(namesPayment),
  "invalid_payment",
);

/** Gives whole milliseconds. */
export function checkFollowUpTime(at: number | undefined): number | undefined {
  if (at === undefined || (at >= 0 && at <= 8.64e15)) return at && Math.ceil(at);
  throw invalid("invalid_input", [{ field: "followUpAt", message: "must be milliseconds since 1970" }]);
}
export const checkStatusOptions = parser<{ merchant?: string }>(
  z.strictObject({ merchant: merchantSchema.optional() }),
  "invalid_input",
);

/** A compiled schema is ten times as fast. It is compiled at its first use, which a short command may never reach. */
function parser<T>(schema: z.ZodType<T>, code: ErrorCode): (input: unknown) => T {
  let compiled: z.ZodType<T> | undefined;
  return (input) => {
    compiled ??= z.compile(schema);
    return checked(compiled, input, code);
  };
}

/** The schemas also describe the HTTP API, and JSON has no dates. */
function withoutDates(input: PaymentTraits): PaymentTraits {
  if (!(input?.createdAt instanceof Date || input?.expiresAt instanceof Date)) return input;
  const plain = (time: PaymentTraits["createdAt"]): PaymentTraits["createdAt"] =>
    time instanceof Date ? time.getTime() : time;
  return { ...input, createdAt: plain(input.createdAt), expiresAt: plain(input.expiresAt) };
}
