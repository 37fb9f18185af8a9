import { invalid } from "../../errors.js";
import { limits } from "../../limits.js";
import { timeIn } from "../../stores/listing.js";
import type { PaymentQuery, PoolStore, Position } from "../../stores/store.js";
import { isoTime } from "../../table/calendar.js";
import { concernsOf } from "../attention.js";
import {
  type Attempt,
  type Concern,
  type Intervention,
  idOf,
  isOpen,
  isPaid,
  numberOf,
  outcomeOf,
  type PaymentRecord,
  stateOf,
} from "../record.js";
import type { AttemptView, AttentionReason, InterventionView, PaymentPage, PaymentView } from "../types.js";

const DEFAULT_PAGE = 100;

export interface PageOptions {
  /** The `next` of the page before. */
  after?: string;
  /** 100 by default, and 1,000 at most. */
  limit?: number;
}

/** The record as callers see it. It shares no object with the record, so they may change it. */
export function viewOf(record: PaymentRecord): PaymentView {
  const { attempts, refunds, notes, followUpAt } = record;
  const { amount, currency, method, country } = attempts.find(isPaid) ?? attempts.at(-1)!;
  const view = {
    id: idOf(record),
    merchant: record.merchant,
    state: stateOf(record),
    amount,
    currency,
    method,
    country,
    attempts: attempts.map(attemptView),
    refunds: refunds?.map(({ id, reference, amount, at }) => ({ id, reference, amount, at: isoTime(at) })),
    attention: reasonsOf(concernsOf(record)),
    interventions: record.interventions?.map(interventionView),
    followUpAt: followUpAt === undefined ? undefined : isoTime(followUpAt),
  };
  // Notes hold payers' links. Not being enumerable, they stay out of every log, export and HTTP answer.
  return notes ? Object.defineProperty(view, "notes", { value: structuredClone(notes) }) : view;
}

function reasonsOf(concerns: readonly Concern[] = []): AttentionReason[] | undefined {
  return concerns.length === 0 ? undefined : [...new Set(concerns.map(({ reason }) => reason))];
}

function interventionView({ by, at, note, reference, outcome, concerns }: Intervention): InterventionView {
  return { by, at: isoTime(at), note, reference, outcome, dismissed: reasonsOf(concerns) };
}

function attemptView(attempt: Attempt): AttemptView {
  const { channel, reference, amount, currency, method, at, expiresAt, answeredAt, code, providerId, why } =
    attempt;
  return {
    attempt: numberOf(attempt),
    channel,
    reference,
    amount,
    currency,
    method,
    country: attempt.country,
    attributes: attempt.attributes && { ...attempt.attributes },
    fee: attempt.paidDay === undefined ? undefined : attempt.fee,
    at: isoTime(at),
    expiresAt: isoTime(expiresAt),
    open: isOpen(attempt),
    inDoubt: attempt.inDoubt,
    outcome: outcomeOf(attempt),
    answeredAt: answeredAt === undefined ? undefined : isoTime(answeredAt),
    code,
    providerId,
    why: why && { ...why },
    reversed: attempt.reversed,
    wrongAmount: attempt.wrongAmount,
    followedUp: attempt.followUpAt === undefined ? undefined : true,
    reservedUntil: attempt.reserved ? isoTime(expiresAt) : undefined,
  };
}

/** A payment keeps its place in the order by `routedAt`, so paging by that repeats none and skips none. */
export async function listPayments(
  store: PoolStore,
  query: Omit<PaymentQuery, "after" | "limit">,
  { after, limit = DEFAULT_PAGE }: PageOptions,
  isWanted?: (record: PaymentRecord) => boolean,
): Promise<PaymentPage> {
  if (!Number.isInteger(limit) || limit < 1 || limit > limits.paymentsPerPage) {
    throw invalid("invalid_input", [
      { field: "limit", message: `must be from 1 to ${limits.paymentsPerPage}` },
    ]);
  }
  const { newestFirst, from = -Infinity, to = Infinity } = query;
  let position = after === undefined ? undefined : positionOf(after);
  // The range may have moved past the cursor, as "the last hour" does between two pages.
  if (position && (newestFirst ? position.at > to : position.at < from)) position = undefined;
  // One more than a page shows whether there is another.
  const records: PaymentRecord[] = [];
  do {
    const page = await store.listPayments({
      ...query,
      after: position,
      limit: isWanted ? limits.paymentsPerPage : limit + 1 - records.length,
    });
    records.push(...(isWanted ? page.records.filter(isWanted) : page.records));
    position = page.next;
  } while (position && records.length <= limit);

  const payments = records.slice(0, limit).map(viewOf);
  const last = records.length > limit ? records[limit - 1] : undefined;
  return last ? { payments, next: `${timeIn[query.order](last)}.${last.key}` } : { payments };
}

function positionOf(cursor: string): Position {
  const match = /^(-?\d{1,16})\.([\da-f]{22})$/.exec(cursor);
  if (!match)
    throw invalid("invalid_input", [{ field: "after", message: "must be the `next` of an earlier page" }]);
  return { at: Number(match[1]), key: match[2]! };
}
