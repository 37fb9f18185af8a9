import { invalid, type PaydrawError } from "../errors.js";
import { limits } from "../limits.js";
import { applyReport, flagWrongAmount, isWrongAmount, type ReportCommand } from "./apply-report.js";
import { concernsOf, OVERDUE_AFTER_MS } from "./attention.js";
import {
  eventOf,
  insert,
  markInDoubt,
  mayBeSuccessOf,
  replace,
  type Transition,
  unchanged,
  withFollowUp,
} from "./edits.js";
import {
  type Attempt,
  amended,
  attemptOf,
  type Concern,
  type Intervention,
  isOpen,
  isPaid,
  outcomeOf,
  type PaymentRecord,
  type Refund,
  refundedOf,
} from "./record.js";
import type { Annotation, PaymentEvent, RefundRequest, Settlement } from "./types.js";

// The state machine. Every change to a payment is a command, and `transition` is the only code that makes a new
// record. A command that changes nothing gives back the very same record, which is how a duplicate counts once.

export type Command =
  /** Adds an attempt. One made without the store may be there already, and is then merged. */
  | { type: "open"; attempt: Attempt }
  /** Hands an open attempt out again. */
  | { type: "repeat"; attempt: Attempt }
  /** Takes back the attempt of a write that was never answered, if the record is still as that write left it. */
  | { type: "withdraw"; revision: number }
  | ReportCommand
  | { type: "refund"; refund: RefundRequest; day: number }
  /** An operator's report on an attempt that is still open. */
  | { type: "settle"; settlement: Settlement & Author; day: number }
  /** Marks all that needs attention in the payment as dealt with. */
  | ({ type: "dismiss" } & Author)
  /** Frees the reservations that have run out, marks overdue orders, and gives up a payment that has been open for too long. */
  | { type: "expire" }
  | { type: "annotate"; annotation: Annotation | undefined };

type Author = Pick<Intervention, "by" | "note">;

export function transition(record: PaymentRecord, command: Command, now: number): Transition {
  switch (command.type) {
    case "open": {
      const { record: opened, events } = open(record, command.attempt);
      return { record: withFollowUp(opened, command.attempt.followUpAt), events };
    }
    case "repeat":
      return {
        record: replace(record, command.attempt, markInDoubt(record, command.attempt)),
        events: command.attempt.inDoubt ? [] : [eventOf("repeated", command.attempt)],
      };
    case "withdraw":
      return withdraw(record, command.revision);
    case "report":
      return applyReport(record, command, now);
    case "refund":
      return refund(record, command.refund, command.day, now);
    case "settle":
      return settle(record, command.settlement, command.day, now);
    case "dismiss":
      return dismiss(record, command, now);
    case "expire":
      return expire(record, now);
    case "annotate":
      if (!command.annotation) return unchanged(record);
      return {
        record: amended(record, {
          notes: command.annotation.notes,
          followUpAt: command.annotation.followUpAt,
        }),
        events: [{ type: "annotated" }],
      };
  }
}

function open(record: PaymentRecord, attempt: Attempt): Transition {
  const events: PaymentEvent[] = [eventOf("routed", attempt)];
  const known = attemptOf(record, attempt) ?? record.attempts.find((other) => mayBeSuccessOf(other, attempt));
  if (!known) return { record: insert(record, attempt), events };
  if (!known.unrouted) return { record: replace(record, known, markInDoubt(record, known)), events: [] };
  const joined = joinRouting(record, known, attempt);
  return { record: joined.record, events: [...events, ...joined.events] };
}

/** The attempt's success reached the store first. What had to be guessed then is replaced, and its outcome is kept. */
function joinRouting(record: PaymentRecord, known: Attempt, attempt: Attempt): Transition {
  const { unrouted, channel, reference, at, day, expiresAt, amount, currency, ...answer } = known;
  const moved = (refund: Refund): Refund => ({
    ...refund,
    reference: attempt.reference,
    // A reversal gave back the whole amount, which may not have been known.
    ...(known.reversed && { id: attempt.reference, amount: attempt.amount ?? 0 }),
  });
  const others = amended(record, {
    attempts: record.attempts.filter((it) => it !== known),
    refunds: record.refunds?.map((refund) => (refund.reference === reference ? moved(refund) : refund)),
  });
  if (!known.reversed && isWrongAmount(attempt, unrouted!))
    return flagWrongAmount(insert(others, attempt), attempt, unrouted!);
  return { record: insert(others, { ...attempt, ...answer, reserved: undefined }), events: [] };
}

function withdraw(record: PaymentRecord, revision: number): Transition {
  if (record.revision !== revision) return unchanged(record);
  return {
    record: amended(record, { attempts: record.attempts.slice(0, -1) }),
    events: [eventOf("withdrawn", record.attempts.at(-1)!)],
  };
}

function refund(record: PaymentRecord, request: RefundRequest, day: number, now: number): Transition {
  const { id, amount, reference } = request;
  const { refunds = [] } = record;
  const refuse = (field: string, message: string): PaydrawError =>
    invalid("invalid_report", [{ field, message }]);

  const known = refunds.find((it) => it.id === id);
  if (known?.amount === amount && known.reference === (reference ?? known.reference))
    return unchanged(record);
  if (known) throw refuse("id", `is already that of another refund of this payment, for ${known.amount}`);
  if (refunds.length >= limits.refundsPerPayment)
    throw refuse("id", `would pass the limit of ${limits.refundsPerPayment} refunds for one payment`);

  const [attempt, other] = record.attempts.filter(
    (it) => isPaid(it) && it.reference === (reference ?? it.reference),
  );
  if (!attempt) throw refuse(reference === undefined ? "paymentId" : "reference", "has not been paid");
  if (other) throw refuse("reference", "is needed, since this payment was paid more than once");
  if (attempt.amount === undefined) throw refuse("amount", "cannot be checked: the payment has no amount");
  const left = attempt.amount - refundedOf(record, attempt);
  if (amount > left) throw refuse("amount", `is more than the ${left} that is left to refund`);
  return {
    record: amended(record, {
      refunds: [...refunds, { id, reference: attempt.reference, amount, at: now, day }],
    }),
    events: [eventOf("refunded", attempt, { id, amount })],
  };
}

function settle(found: PaymentRecord, settlement: Settlement & Author, day: number, now: number): Transition {
  const { reference, outcome, by, note } = settlement;
  const attempt = attemptOf(found, settlement)!;
  if (outcomeOf(attempt) === outcome) return unchanged(found);
  if (!isOpen(attempt)) {
    const message = `is no longer open: it has been reported as ${outcomeOf(attempt)}`;
    throw invalid("invalid_report", [{ field: "reference", message }]);
  }
  const { record, events } = applyReport(found, { type: "report", report: { reference, outcome }, day }, now);
  // The operator has looked the order up at the provider, so its wrong amount needs no more attention.
  const concerns: Concern[] | undefined = attempt.wrongAmount
    ? [{ reason: "wrongAmount", reference }]
    : undefined;
  return {
    record: withIntervention(record, { by, at: now, note, reference, outcome, concerns }),
    events: [...events, eventOf("settledByHand", attempt, { outcome, by })],
  };
}

function dismiss(record: PaymentRecord, { by, note }: Author, now: number): Transition {
  const concerns = concernsOf(record);
  if (concerns.length === 0) return unchanged(record);
  return {
    record: withIntervention(record, { by, at: now, note, concerns }),
    events: [{ type: "dismissed", by }],
  };
}

function withIntervention(record: PaymentRecord, intervention: Intervention): PaymentRecord {
  return amended(record, { interventions: [...(record.interventions ?? []), intervention] });
}

function expire(record: PaymentRecord, now: number): Transition {
  const expired = record.attempts.filter(({ reserved, expiresAt }) => reserved && expiresAt <= now);
  if (expired.length > 0) {
    return {
      record: expired.reduce((next, it) => replace(next, it, { ...it, reserved: undefined }), record),
      events: expired.map((attempt) => eventOf("expired", attempt)),
    };
  }
  const stillOpen = record.attempts.filter(isOpen);
  if (stillOpen.length === 0 || record.keepUntil > now) {
    const overdue = stillOpen.filter((it) => !it.overdue && it.expiresAt + OVERDUE_AFTER_MS <= now);
    return {
      record: overdue.reduce((next, it) => replace(next, it, { ...it, overdue: true as const }), record),
      events: overdue.map((attempt) => eventOf("overdue", attempt)),
    };
  }
  // The record is deleted, but what it added to caps and totals stays counted.
  const deleted = amended(record, { attempts: [] });
  const events = stillOpen.map((attempt): PaymentEvent => eventOf("abandoned", attempt));
  return { record: deleted, events, counted: deleted };
}

/** A transition that has been committed. Subscribers are told of each. */
export interface PaymentChange {
  command: Command;
  before: PaymentRecord;
  after: PaymentRecord;
  events: readonly PaymentEvent[];
}

/** Holds back the answer to the call that made the change until this work is done. */
export type WaitFor = (work: Promise<unknown>) => void;

/** An error, its own or that of its work, becomes a warning. */
export type Subscriber = (change: PaymentChange, waitFor: WaitFor) => void;
