import { isDeepStrictEqual } from "node:util";
import { DAY_MS } from "../clock.js";
import { invalid, PaydrawError } from "../errors.js";
import { limits } from "../limits.js";
import {
  type Attempt,
  type Cohort,
  hasFailed,
  hasFault,
  isOpen,
  isPaid,
  isStopped,
  numberOf,
  type PaymentRecord,
  stateOf,
  type Terms,
} from "../payments/record.js";
import { referenceOf } from "../payments/reference.js";
import type { Command } from "../payments/transition.js";
import type { CheckedPayment, Decision, Payment, PaymentView, Why } from "../payments/types.js";
import { HOUR_MS } from "../table/calendar.js";
import { feeOn } from "../table/fee.js";
import { cohortOf } from "./cohort.js";
import type { CompiledChannel } from "./compiled-channel.js";
import { seedOf, winner } from "./draw/rendezvous.js";
import { CandidateSelector, Rank, type Selection, type SelectionOptions, totalWeight } from "./selector.js";
import type { RoutingSnapshot } from "./snapshot.js";

const DEFAULT_EXPIRY_MS = 2 * HOUR_MS;
/** How many channels that look full one payment may still try at the store. Each try is a round trip. */
const MOST_REFUSALS = 8;

/** What one call of `route` decides from, besides the payment and its record. */
export interface RouteContext extends Pick<SelectionOptions, "offline" | "throttled"> {
  snapshot: RoutingSnapshot;
  now: number;
  maxChannels: number;
  /** Channels whose caps the store has said this payment does not fit. */
  refused?: ReadonlySet<string>;
  /** The ejected channel that this payment is to probe. */
  probe?: string;
  followUpAt?: number;
}

export type RouteCommand = Extract<Command, { type: "open" | "repeat" }>;

interface Draw {
  channel: CompiledChannel;
  rule: string | undefined;
  chance: number;
  basis?: Why["basis"];
  cohort?: Cohort;
}

/** Hands the open attempt out again, or opens a new one. It throws where it can do neither. */
export function nextAttempt(
  payment: CheckedPayment,
  record: PaymentRecord,
  context: RouteContext,
): RouteCommand {
  const state = stateOf(record);
  if (state === "free") return open(payment, record, drawChannel(payment, record, context), context);

  const { attempts } = record;
  const attempt = attempts.find(isPaid) ?? attempts.findLast(isOpen) ?? attempts.findLast(isStopped)!;
  const refuse = (code: "already_paid" | "payment_conflict", why: string): PaydrawError =>
    new PaydrawError(code, `${named(payment)} ${why}.`, {
      decision: decisionOf(payment, attempt, true, context),
    });
  if (state === "paid") throw refuse("already_paid", "is already paid");
  if (
    attempt.amount !== payment.amount ||
    attempt.currency !== payment.currency ||
    attempt.method !== payment.method
  )
    throw refuse(
      "payment_conflict",
      "was routed with another amount, currency or method: void that attempt first",
    );

  const channel = context.snapshot.table.byId.get(attempt.channel);
  const selector = new CandidateSelector(context.snapshot, payment, selectionOptions(record, context));
  if (channel && !selector.table.channel(channel.id))
    throw refuse(
      "payment_conflict",
      "is on a channel that is no longer its merchant's: void that attempt first",
    );
  if (state === "open") {
    if (channel && !selector.suits(channel) && isAnotherOrder(payment, attempt, channel, context.snapshot))
      throw refuse(
        "payment_conflict",
        "is open on a channel that this payment could not use: is the id another order's?",
      );
    return { type: "repeat", attempt };
  }
  // The payer may yet pay the order that was declined, so the next must be on the same channel.
  if (channel && selector.retryAfterMs(channel)) throw selector.noChannel(undefined, [channel]);
  if (!channel || selector.whyOut(channel) !== undefined || context.refused?.has(channel.id))
    throw refuse(
      "payment_conflict",
      "is bound to a channel that can no longer take it: void that attempt first",
    );
  return open(
    payment,
    record,
    { channel, rule: selector.rule.name, chance: 1, basis: "sameChannel" },
    context,
  );
}

/** Whether a payment that has been freed could go at once to a channel that has not failed it. */
export function rerouteOf(record: PaymentRecord, context: Omit<RouteContext, "now">): PaymentView["reroute"] {
  const last = record.attempts.at(-1)!;
  if (whyExhausted(last, record, context) !== undefined) return "exhausted";
  const rankOf = ({ id }: CompiledChannel): number =>
    record.attempts.some((attempt) => attempt.channel === id && hasFailed(attempt)) ? Rank.never : Rank.first;
  const payment = { ...last, merchant: record.merchant };
  const { count } = new CandidateSelector(context.snapshot, payment, {
    rankOf,
    offline: context.offline,
  }).bestGroup();
  return count > 0 ? "possible" : "no_other_channel";
}

export function decisionOf(
  { id: paymentId, merchant }: Payment,
  attempt: Attempt,
  repeat: boolean,
  { snapshot, offline }: RouteContext,
): Decision {
  const { channel } = attempt;
  // The channel may have left the table, or become another merchant's, since it was chosen.
  const found = snapshot.table.forMerchant(merchant).channel(channel);
  const { name = channel, provider, meta } = found?.choice ?? {};
  const codes = found?.channel.codes;
  return {
    channel,
    name,
    provider,
    ...(meta && { meta }),
    ...(codes && { codes: { ...codes } }),
    paymentId,
    ...(merchant && { merchant }),
    attempt: numberOf(attempt),
    reference: attempt.reference,
    repeat,
    version: snapshot.version,
    degraded: offline !== undefined,
  };
}

function drawChannel(payment: Payment, record: PaymentRecord, context: RouteContext): Draw {
  const { snapshot, refused } = context;
  const { table, signer } = snapshot;
  const exhausted = whyExhausted(payment, record, context);
  if (exhausted !== undefined)
    throw new PaydrawError("attempts_exhausted", `${named(payment)} ${exhausted}.`);

  const key = payment.stickyKey ?? payment.id;
  // An order stays in the arm that it began in. In an outage both arms go by the table's weights, so neither counts it.
  const [first] = record.attempts;
  const cohort = first || context.offline ? undefined : cohortOf(snapshot, key);
  const isHeldOut = (first?.cohort ?? cohort)?.isHeldOut;
  const options = selectionOptions(record, context, isHeldOut);
  const selector = new CandidateSelector(snapshot, payment, options);
  const rule = selector.rule.name;
  const probe =
    context.probe === undefined || record.attempts.length > 0 || refused
      ? undefined
      : table.byId.get(context.probe);
  // The table may have changed while the probe was being claimed.
  if (probe && selector.whyOut(probe) === undefined)
    return { channel: probe, rule, chance: 1, basis: "probe", cohort };

  let candidates = selector.weigh();
  // Before giving up, ask the store about the other caps too, since room may have been freed.
  if (candidates.count === 0 && refused && refused.size < MOST_REFUSALS)
    candidates = new CandidateSelector(snapshot, payment, { ...options, leavesCapsToStore: true }).weigh();
  if (candidates.count === 0)
    throw new CandidateSelector(snapshot, payment, { ...options, leavesCapsToStore: false }).noChannel(
      "has too little left of a cap",
    );

  const place = candidates.count === 1 ? 0 : winner(seedOf(signer.secret, key), table.seeds, candidates);
  const chance = candidates.weights[place]! / totalWeight(candidates);
  const channel = table.channels[candidates.indexes[place]!]!;
  return { channel, rule, chance, basis: basisOf(channel, candidates, options, snapshot), cohort };
}

function basisOf(
  { index }: CompiledChannel,
  { tier }: Selection,
  { offline, isHeldOut }: SelectionOptions,
  { availability }: RoutingSnapshot,
): Why["basis"] {
  if (tier === undefined) return "fallback";
  if (availability[index] === "ejected") return "lastResort";
  if (offline) return "outage";
  return isHeldOut ? "holdout" : undefined;
}

/** Ranks the channels by the payment's past. The first draw ignores caps that look full, since room may have been freed. */
function selectionOptions(
  { attempts }: PaymentRecord,
  { refused, throttled, offline, now }: RouteContext,
  isHeldOut?: boolean,
): SelectionOptions {
  const rankOf = ({ id }: CompiledChannel): number => {
    if (refused?.has(id)) return Rank.never;
    const tried = attempts.filter(({ channel }) => channel === id);
    const lastFailure = attempts.findLastIndex((attempt) => attempt.channel === id && hasFailed(attempt));
    if (lastFailure >= 0) return Rank.lastResort + lastFailure;
    return tried.some(hasFault) ? Rank.afterAllTiers : tried.length > 0 ? Rank.lastInTier : Rank.first;
  };
  return {
    rankOf: attempts.length > 0 || refused ? rankOf : undefined,
    leavesCapsToStore: !refused && !offline,
    offline,
    now,
    throttled,
    isHeldOut,
  };
}

/** Only channels that failed count, and only for one method, so a payer may switch wallets freely. */
function whyExhausted(
  { method }: Terms,
  { attempts }: PaymentRecord,
  { maxChannels }: { maxChannels: number },
): string | undefined {
  if (attempts.length < maxChannels) return undefined;
  if (attempts.length >= limits.attemptsPerPayment) return `has used its ${attempts.length} attempts`;
  const failed = new Set(
    attempts.filter((it) => it.method === method && hasFailed(it)).map(({ channel }) => channel),
  );
  return failed.size >= maxChannels ? `has failed on ${failed.size} channels` : undefined;
}

/** An open attempt is repeated even where the table has since ruled its channel out, but only for the same order. */
function isAnotherOrder(
  payment: Payment,
  attempt: Attempt,
  channel: CompiledChannel,
  snapshot: RoutingSnapshot,
): boolean {
  return (
    new CandidateSelector(snapshot, { ...attempt, merchant: payment.merchant }).suits(channel) ||
    payment.country !== attempt.country ||
    !isDeepStrictEqual(payment.channels?.map(String), attempt.channels?.map(String)) ||
    Object.entries(attempt.attributes ?? {}).some(
      ([name, value]) => `${payment.attributes?.[name]}` !== `${value}`,
    )
  );
}

function open(
  payment: CheckedPayment,
  record: PaymentRecord,
  draw: Draw,
  context: RouteContext,
): RouteCommand {
  const { snapshot, now, offline } = context;
  const { id, caps, rateLimit, fee } = draw.channel;
  const { amount, currency, method, country, channels } = payment;
  const number = record.attempts.length === 0 ? 1 : numberOf(record.attempts.at(-1)!) + 1;
  if (number > limits.attemptsPerPayment)
    throw new PaydrawError(
      "attempts_exhausted",
      `${named(payment)} has used its ${limits.attemptsPerPayment} attempts.`,
    );
  const attempt: Attempt = {
    channel: id,
    reference: referenceOf(snapshot.signer, record.key, number, id),
    at: now,
    day: snapshot.capDay,
    hour: caps?.isHourly ? snapshot.capHour : undefined,
    rated: rateLimit?.per,
    expiresAt: expiryOf(payment, now),
    amount,
    currency,
    method,
    country,
    attributes: payment.attributes && snapshot.table.forMerchant(payment.merchant).namedAttributes(payment),
    channels,
    features: snapshot.strategy.featuresOf(payment),
    reserved: caps?.kindsFor(currency),
    reported: [],
    // Without the store, another router may be handing out the same attempt, so `failed` must not allow another channel.
    inDoubt: offline && true,
    probe: snapshot.availability[draw.channel.index] === "ejected" || undefined,
    followUpAt: context.followUpAt,
    why: { version: snapshot.version, rule: draw.rule, chance: rounded(draw.chance), basis: draw.basis },
    cohort: draw.cohort,
    fee: fee && feeOn(fee, amount ?? 0, currency),
    // A report sets these. A copy that adds a field is ten times as slow as one that changes it, so they start here.
    answeredAt: undefined,
    paidDay: undefined,
    code: undefined,
    providerId: undefined,
  };
  return { type: "open", attempt };
}

function expiryOf({ expiresAt }: CheckedPayment, now: number): number {
  if (expiresAt === undefined) return now + DEFAULT_EXPIRY_MS;
  // Seconds, or a duration, given by mistake would let every reservation expire at once.
  if (expiresAt >= now - DAY_MS) return expiresAt;
  const message = `is ${new Date(expiresAt).toISOString()}, long past; give milliseconds since 1970`;
  throw invalid("invalid_payment", [{ field: "expiresAt", message }]);
}

function named({ id }: Payment): string {
  return `Payment ${JSON.stringify(id)}`;
}

/** Seven places keep the record short. A chance too small for them must not become 0. */
function rounded(chance: number): number {
  return Math.round(chance * 1e7) / 1e7 || chance;
}
