import { DAY_MS } from "../clock.js";
import { MEANING } from "../payments/outcomes.js";
import type { AttemptView, PaymentView } from "../payments/types.js";
import type { Router } from "../router/types.js";

// What the checkout keeps on a payment's record, and what follows from it. Instances agree only through these
// notes, so each step that others must know of is noted before it is taken. Times are milliseconds since 1970.

export interface Notes {
  /** By reference. */
  orders: Record<string, OrderNote>;
  /** When the provider is next asked. */
  checkAt?: number;
  /** Until this time, one instance is asking it, and the others keep off. */
  leaseEnd?: number;
  /** When `onPaid` may next run. The instance that runs it moves this on first, as its lease. */
  deliverAt?: number;
  delivered?: true;
}

export interface OrderNote {
  link?: string;
  subject?: string;
  /** When its link stops working, if that is before the attempt expires. */
  endsAt?: number;
  /** Since this time it is being closed, and its link is given out no more. */
  closingAt?: number;
  /** No link had been given out by then, so nobody can pay it. */
  unused?: true;
  /** A cancel refunds what it finds paid. So once one is sent, only a query after its answer can show a success. */
  cancel?: "sent" | "answered";
  /** Cancels overlapped, or one was never answered. Until this time, a stray one may still reach the provider. */
  strayCancelUntil?: number;
  /** A callback has said that it was paid, despite the cancel. */
  calledPaid?: true;
  /** A callback named this other currency, which a query may not tell. */
  paidIn?: string;
}

/** How long other instances leave claimed work alone, beyond its calls to the provider. */
export const LEASE_MS = 60_000;
const FIRST_WAIT_MS = 5_000;
export const LONGEST_QUERY_WAIT_MS = 300_000;
const LONGEST_RETRY_WAIT_MS = 3_600_000;
/** The router, too, forgets an open payment this long after it expires, by default. */
const GIVE_UP_MS = 16 * DAY_MS;

export function notesOf(payment: PaymentView): Notes {
  return (payment.notes?.checkout as Notes | undefined) ?? { orders: {} };
}

export function noteOf(payment: PaymentView, { reference }: { reference: string }): OrderNote {
  return notesOf(payment).orders[reference] ?? {};
}

export function attemptIn(payment: PaymentView, { reference }: { reference: string }): AttemptView {
  return payment.attempts.find((attempt) => attempt.reference === reference)!;
}

/** Whether the checkout routed this attempt, as opposed to a plain call of `route`. */
export function isOurs(attempt: AttemptView): boolean {
  return attempt.followedUp === true;
}

/** The checkout's orders that can still be paid, a declined one too, or that a cancel has left in doubt. */
export function unsettled(payment: PaymentView): AttemptView[] {
  return payment.attempts.filter((attempt) => {
    if (!isOurs(attempt) || attempt.reversed) return false;
    const { cancel, calledPaid } = noteOf(payment, attempt);
    if (cancel && (calledPaid || attempt.outcome === "success")) return true;
    return attempt.open || MEANING[attempt.outcome!].state === "stopped";
  });
}

function endOf(payment: PaymentView, attempt: AttemptView): number {
  return noteOf(payment, attempt).endsAt ?? Date.parse(attempt.expiresAt);
}

export function mustClose(payment: PaymentView, attempt: AttemptView, now: number): boolean {
  const { closingAt, cancel } = noteOf(payment, attempt);
  return (
    closingAt !== undefined ||
    cancel !== undefined ||
    payment.state === "paid" ||
    endOf(payment, attempt) <= now
  );
}

/** A link given during an outage of the store is in no note, but its attempt has been reported pending. */
export function mayHaveLink(payment: PaymentView, attempt: AttemptView): boolean {
  return noteOf(payment, attempt).link !== undefined || attempt.outcome !== undefined;
}

/** Whether the shop has this attempt's money, or some of it, and no cancel may yet take it back. */
function isKept(payment: PaymentView, attempt: AttemptView): boolean {
  const refunds = payment.refunds?.filter(({ reference }) => reference === attempt.reference) ?? [];
  const refunded = refunds.reduce((sum, { amount }) => sum + amount, 0);
  return attempt.outcome === "success" && refunded !== attempt.amount && !noteOf(payment, attempt).cancel;
}

/** When `onPaid` is due. Infinity: there is nothing to deliver. */
export function deliveryTime(payment: PaymentView, now: number): number {
  const { delivered, deliverAt = now } = notesOf(payment);
  const isOwed = !delivered && payment.attempts.some((attempt) => isKept(payment, attempt));
  return isOwed ? deliverAt : Number.POSITIVE_INFINITY;
}

/** When a query or a close is due. Infinity: no order needs one. */
export function checkTime(payment: PaymentView, now: number): number {
  const { checkAt = now, leaseEnd = 0 } = notesOf(payment);
  const isFollowed = unsettled(payment).some(({ expiresAt }) => now < Date.parse(expiresAt) + GIVE_UP_MS);
  return isFollowed ? Math.max(checkAt, leaseEnd) : Number.POSITIVE_INFINITY;
}

/** Each wait is as long as all those before it, so that they double with no count to keep. */
export function retryTime(since: number, now: number, longestMs = LONGEST_RETRY_WAIT_MS): number {
  return now + Math.min(Math.max(now - since, FIRST_WAIT_MS), longestMs);
}

export function nextCheckTime(payment: PaymentView, now: number): number | undefined {
  const times = unsettled(payment).map((attempt) => {
    const { closingAt } = noteOf(payment, attempt);
    if (closingAt !== undefined) return retryTime(closingAt, now);
    if (payment.state === "paid") return now;
    return Math.min(retryTime(Date.parse(attempt.at), now, LONGEST_QUERY_WAIT_MS), endOf(payment, attempt));
  });
  return times.length > 0 ? Math.min(...times) : undefined;
}

/**
 * Changes the notes by compare-and-set. `edit` changes them in place, or returns false to leave them, and runs again
 * if the payment changes first. The time of the next follow-up is always worked out here, so none can be lost.
 */
export async function editNotes(
  router: Router,
  { reference }: { reference: string },
  edit: (notes: Notes, payment: PaymentView, now: number) => boolean | undefined,
): Promise<{ payment: PaymentView; isEdited: boolean }> {
  let isEdited = false;
  const payment = await router.annotate({ reference }, (found) => {
    const now = router.clock.now();
    const notes = notesOf(found);
    const payment = { ...found, notes: { ...found.notes, checkout: notes } };
    isEdited = edit(notes, payment, now) !== false;
    if (!isEdited) return undefined;
    notes.orders = stillNeeded(payment);
    const followUpAt = Math.min(checkTime(payment, now), deliveryTime(payment, now));
    return { notes: payment.notes, followUpAt: Number.isFinite(followUpAt) ? followUpAt : undefined };
  });
  return { payment, isEdited };
}

/** Of an order that has ended, only its cancel matters, for a late callback. Its link is not kept. */
function stillNeeded(payment: PaymentView): Notes["orders"] {
  const live = new Set(unsettled(payment).map(({ reference }) => reference));
  const needed: Notes["orders"] = {};
  for (const [reference, note] of Object.entries(notesOf(payment).orders)) {
    if (live.has(reference)) needed[reference] = note;
    else if (note.cancel)
      needed[reference] = { cancel: note.cancel, strayCancelUntil: note.strayCancelUntil };
  }
  return needed;
}
