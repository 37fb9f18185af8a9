import { invalid } from "../errors.js";
import {
  eventOf,
  hasMovedOn,
  insert,
  markInDoubt,
  mayBeSuccessOf,
  replace,
  type Transition,
  withFollowUp,
} from "./edits.js";
import { isAnotherMerchants } from "./name.js";
import { MEANING, type Outcome, stateAfter } from "./outcomes.js";
import {
  type Attempt,
  amended,
  isOpen,
  isPaid,
  isStopped,
  numberOf,
  outcomeOf,
  type PaymentRecord,
  progressOf,
  refundedOf,
  unknownPayment,
} from "./record.js";
import type { PaymentEvent, Report } from "./types.js";

export interface ReportCommand {
  type: "report";
  report: Report;
  /** The day that a success counts on in the totals. */
  day: number;
  /** Its caller was told to query, so `failed` must not allow another channel now. */
  isFromBacklog?: boolean;
  /** The attempt to put back if the record lacks the one that the report names. */
  lostAttempt?: Attempt;
  /** The merchant who owns that attempt's channel. A record that is made again from a reference belongs to it. */
  owner?: string;
}

export function applyReport(found: PaymentRecord, command: ReportCommand, now: number): Transition {
  const { report } = command;
  if (isAnotherMerchants(found, report)) throw unknownPayment(report.reference!);
  const { record, attempt } = withReportedAttempt(found, command);
  if (attempt.reversed) return { record, events: [], counted: record };

  const isSuccess = report.outcome === "success";
  // Where the shop has recorded a refund of its own, the order was delivered, and stays paid.
  const isReversal = report.reversed === true && refundedOf(record, attempt) === 0;
  const next =
    isSuccess && !isPaid(attempt) && isWrongAmount(attempt, report)
      ? flagWrongAmount(record, attempt, report)
      : isReversal
        ? reverse(record, attempt, command, now)
        : answer(record, attempt, command, now);
  return { record: next.record, events: next.events, counted: record };
}

/** Finds the attempt that the report names, and first puts it back if the store has lost it. */
function withReportedAttempt(
  found: PaymentRecord,
  { report, lostAttempt, owner }: ReportCommand,
): { record: PaymentRecord; attempt: Attempt } {
  const stored =
    reportedAttempt(found, report) ?? found.attempts.find((it) => mayBeSuccessOf(it, lostAttempt));
  if (!stored) {
    const attempt = lostAttempt ?? refuseReport(found, report);
    return { record: insert(amended(found, { merchant: found.merchant ?? owner }), attempt), attempt };
  }
  // The counts that were restored after a loss follow the attempt as it was last seen, and not the store's older copy.
  const wasSeen = lostAttempt?.reference === stored.reference && !lostAttempt.unrouted;
  if (wasSeen && progressOf(lostAttempt) > progressOf(stored))
    return { record: replace(found, stored, lostAttempt), attempt: lostAttempt };
  return { record: found, attempt: stored };
}

/** Adds the report's outcome to the attempt. A duplicate gives back the same record. */
function answer(found: PaymentRecord, before: Attempt, command: ReportCommand, now: number): Transition {
  const { report, day, isFromBacklog } = command;
  const { outcome, code, latencyMs } = report;
  const { state, isCallFailure } = MEANING[outcome];
  const mayYetPay = state === "open" || (isCallFailure && isFromBacklog);
  const inDoubt = mayYetPay && !hasMovedOn(found, before) ? true : before.inDoubt;
  const reported = withOutcome(before.reported, outcome);
  const providerId = before.providerId ?? report.providerId;
  const previous = outcomeOf(before);
  const standing = reported.at(-1)!;
  const isNewAnswer = standing !== previous;

  const isDuplicate =
    reported === before.reported && inDoubt === before.inDoubt && providerId === before.providerId;
  const attempt = isDuplicate
    ? before
    : {
        ...before,
        reported,
        inDoubt,
        providerId,
        reserved: stateAfter(standing, inDoubt === true) === "open" ? before.reserved : undefined,
        answeredAt: isNewAnswer ? now : before.answeredAt,
        paidDay: isNewAnswer && outcome === "success" ? day : before.paidDay,
        code: isNewAnswer ? code : before.code,
      };
  const events: PaymentEvent[] = isNewAnswer
    ? [eventOf("answered", attempt, { outcome, previous, latencyMs })]
    : [];

  let record = replace(found, before, attempt);
  if (outcome === "voided" && report.reference === undefined) record = voidEarlier(record, attempt);
  if (outcome === "success") {
    // The checkout must hear of a success, even one that comes after it has finished with the payment.
    if ((record.notes || attempt.followUpAt !== undefined) && previous !== outcome)
      record = withFollowUp(record, now);
    // A duplicate raises this again, since the first report's process may have died before its alert.
    if (record.attempts.some((other) => other !== attempt && isPaid(other)))
      events.push({
        type: "doublePayment",
        channels: record.attempts.filter(isPaid).map(({ channel }) => channel),
      });
  }
  return { record, events };
}

/** A caller that uses no references has one provider order for each channel, so its earlier declines are voided too. */
function voidEarlier(record: PaymentRecord, voided: Attempt): PaymentRecord {
  return record.attempts
    .filter((it) => it.channel === voided.channel && numberOf(it) < numberOf(voided) && isStopped(it))
    .reduce((next, it) => replace(next, it, { ...it, reported: withOutcome(it.reported, "voided") }), record);
}

/** Closing the order gave back what the payer had just paid. It is voided, and counts as a payment with its refund. */
function reverse(found: PaymentRecord, before: Attempt, command: ReportCommand, now: number): Transition {
  const { reference, amount = 0, paidDay = command.day } = before;
  const reported = before.reported.filter((it) => it !== "success");
  const attempt: Attempt = { ...before, reversed: true, reported, paidDay };
  const { record, events } = answer(replace(found, before, attempt), attempt, command, now);
  const refund = { id: reference, reference, amount, at: now, day: command.day };
  return {
    record: amended(record, { refunds: [...(record.refunds ?? []), refund] }),
    events: [
      ...events.map((event) =>
        event.type === "answered" ? { ...event, previous: outcomeOf(before) } : event,
      ),
      eventOf("refunded", attempt, { id: reference, amount }),
    ],
  };
}

/** The success is not recorded. Money has moved all the same, so `failed` no longer allows another channel. */
export function flagWrongAmount(record: PaymentRecord, attempt: Attempt, paid: Paid): Transition {
  const { amount = attempt.amount!, currency = attempt.currency! } = paid;
  const flagged = attempt.wrongAmount ? attempt : { ...markInDoubt(record, attempt), wrongAmount: true };
  return {
    record: replace(record, attempt, flagged),
    events: [eventOf("wrongAmount", attempt, { amount, currency })],
  };
}

type Paid = Pick<Report, "amount" | "currency">;

export function isWrongAmount(
  attempt: Attempt,
  { amount = attempt.amount, currency = attempt.currency }: Paid,
): boolean {
  return attempt.amount !== undefined && (amount !== attempt.amount || currency !== attempt.currency);
}

/** The attempt that a report speaks of, if the record has it. */
export function reportedAttempt({ attempts }: PaymentRecord, report: Report): Attempt | undefined {
  const { reference, attempt: number, outcome } = report;
  if (reference !== undefined) return attempts.find((attempt) => attempt.reference === reference);

  const channel = report.channel?.toString();
  const named = channel === undefined ? attempts : attempts.filter((attempt) => attempt.channel === channel);
  if (number !== undefined) return named.find((attempt) => numberOf(attempt) === number);

  // With several attempts on the channel, this may be a late report on an earlier one, so only a success closes the latest.
  const latest = named.at(-1);
  if (outcome === "success") return named.find(isPaid) ?? latest;
  const mayClose = MEANING[outcome].state !== "open";
  return mayClose && named.length > 1 && isOpen(latest!) ? named.at(-2) : latest;
}

function refuseReport(record: PaymentRecord, { reference, attempt, channel }: Report): never {
  if (record.attempts.length === 0 || reference !== undefined) throw unknownPayment(reference ?? record.id!);
  const which = [attempt, channel !== undefined && `on channel ${JSON.stringify(String(channel))}`];
  const message = `payment ${JSON.stringify(record.id)} has no attempt ${which.filter(Boolean).join(" ")}`;
  const hasNumber = attempt === undefined || record.attempts.some((it) => numberOf(it) === attempt);
  throw invalid("invalid_report", [{ field: hasNumber ? "channel" : "attempt", message }]);
}

/** Keeps the list in order of precedence. */
function withOutcome(reported: readonly Outcome[], outcome: Outcome): readonly Outcome[] {
  if (reported.includes(outcome)) return reported;
  const place = reported.findLastIndex((it) => MEANING[it].precedence < MEANING[outcome].precedence);
  return reported.toSpliced(place + 1, 0, outcome);
}
