import { type Attempt, type Concern, isFullyRefunded, isOpen, isPaid, type PaymentRecord } from "./record.js";

/** The shop has this long after an order expires to close it, before the order needs attention. */
export const OVERDUE_AFTER_MS = 15 * 60_000;

/** What an operator should look at in a payment, and has not yet marked as dealt with. */
export function concernsOf(record: PaymentRecord): Concern[] {
  const { attempts, interventions = [] } = record;
  const holdsMoney = (attempt: Attempt): boolean => isPaid(attempt) && !isFullyRefunded(record, attempt);
  const isPaidTwice = attempts.length > 1 && attempts.filter(holdsMoney).length > 1;

  const concerns: Concern[] = [];
  for (const attempt of attempts) {
    const { reference } = attempt;
    if (isPaidTwice && holdsMoney(attempt)) concerns.push({ reason: "doublePayment", reference });
    if (attempt.wrongAmount && !isPaid(attempt)) concerns.push({ reason: "wrongAmount", reference });
    if (attempt.overdue && isOpen(attempt)) concerns.push({ reason: "overdue", reference });
  }
  return concerns.filter(
    ({ reason, reference }) =>
      !interventions.some(({ concerns = [] }) =>
        concerns.some((it) => it.reason === reason && it.reference === reference),
      ),
  );
}

export function needsAttention(record: PaymentRecord): boolean {
  return !isPlain(record) && concernsOf(record).length > 0;
}

/** Whether the payer may be owed money. Such a record is kept until someone has dealt with it. */
export function mayOweRefund(record: PaymentRecord): boolean {
  return !isPlain(record) && concernsOf(record).some(({ reason }) => reason !== "overdue");
}

/** A shortcut for nearly every write: one attempt, with nothing wrong. */
function isPlain({ attempts }: PaymentRecord): boolean {
  return attempts.length === 1 && !attempts[0]!.wrongAmount && !attempts[0]!.overdue;
}
