import { type Attempt, amended, isOpen, numberOf, type PaymentRecord } from "./record.js";
import type { PaymentEvent } from "./types.js";

// The small steps that transitions are made of. Each gives back the very same object when it changes nothing.

export interface Transition {
  /** With no attempts left, the record is deleted. */
  record: PaymentRecord;
  events: PaymentEvent[];
  /** The record that the counters already stand for, where that is not the one that the command found. */
  counted?: PaymentRecord;
}

export function unchanged(record: PaymentRecord): Transition {
  return { record, events: [] };
}

export function replace(record: PaymentRecord, before: Attempt, after: Attempt): PaymentRecord {
  if (after === before) return record;
  return amended(record, {
    attempts: record.attempts.map((attempt) => (attempt === before ? after : attempt)),
  });
}

/** Attempts made without the store may reach it in any order. */
export function insert(record: PaymentRecord, attempt: Attempt): PaymentRecord {
  const place = record.attempts.findLastIndex((other) => numberOf(other) <= numberOf(attempt));
  return amended(record, { attempts: record.attempts.toSpliced(place + 1, 0, attempt) });
}

/** Another call may now pay on this attempt, so a failure no longer frees it. */
export function markInDoubt(record: PaymentRecord, attempt: Attempt): Attempt {
  return attempt.inDoubt || hasMovedOn(record, attempt) ? attempt : { ...attempt, inDoubt: true };
}

/** Such an attempt is never put in doubt, since that would reopen it beside a later one. */
export function hasMovedOn(record: PaymentRecord, from: Attempt): boolean {
  return from !== record.attempts.at(-1) && !isOpen(from);
}

export function withFollowUp(record: PaymentRecord, at: number | undefined): PaymentRecord {
  return at === undefined || (record.followUpAt ?? Number.POSITIVE_INFINITY) <= at
    ? record
    : amended(record, { followUpAt: at });
}

/** Whether `stored` is a success that came without its routing, and nothing in its report rules out that it was `other`'s. */
export function mayBeSuccessOf(stored: Attempt, other: Attempt | undefined): boolean {
  if (!stored.unrouted || !other) return false;
  const { reference, number } = other.unrouted ?? { reference: other.reference, number: numberOf(other) };
  const agree = (a: unknown, b: unknown): boolean => !a || !b || a === b;
  return (
    agree(stored.channel, other.channel) &&
    agree(stored.unrouted.reference, reference) &&
    agree(stored.unrouted.number, number)
  );
}

/** An event of one attempt, with what else that type of event has. */
export function eventOf<const Type extends PaymentEvent["type"], const Details extends object = object>(
  type: Type,
  attempt: Attempt,
  details?: Details,
): { type: Type; attempt: number; channel: string; reference: string } & Details {
  const { channel, reference } = attempt;
  return Object.assign({ type, attempt: numberOf(attempt), channel, reference }, details);
}
