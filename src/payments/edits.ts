import { type Attempt, amended, isOpen, numberOf, type PaymentRecord } from "./record.js";
import type { PaymentEvent } from "./types.js";

// The small steps that transitions are made of. Each gives back the very same object when it changes nothing.

export interface Transition {
  /** With no attempts left, the record is deleted. */
  record: PaymentRecord;
  events: PaymentEvent[];
  /** What the counters already include, if that is not the record that the command found. Only the difference is added. */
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

/** Whether the attempt is closed and has a successor. Putting it in doubt would then leave two attempts open. */
export function hasMovedOn(record: PaymentRecord, from: Attempt): boolean {
  return from !== record.attempts.at(-1) && !isOpen(from);
}

/** Brings the record's `followUpAt` forward to `at`, and never puts it off. */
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

/** An event about one attempt. */
export function eventOf<const Type extends PaymentEvent["type"], const Details extends object = object>(
  type: Type,
  attempt: Attempt,
  details?: Details,
): { type: Type; attempt: number; channel: string; reference: string } & Details {
  const { channel, reference } = attempt;
  return Object.assign({ type, attempt: numberOf(attempt), channel, reference }, details);
}
