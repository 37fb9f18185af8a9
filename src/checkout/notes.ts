import { DAY_MS } from "../clock.js";
import { MEANING } from "../payments/outcomes.js";
import { isFullyRefunded } from "../payments/record.js";
import type { AttemptView, PaymentView } from "../payments/types.js";
import type { Router } from "../router/types.js";

// The checkout's state, which it keeps in each payment's `notes`, and the schedule that follows from that state.
// Instances coordinate only through these notes, so a step that others must know of is saved before it is taken. Times
// are milliseconds since 1970.

export interface Notes {
  /** By reference. */
  orders: Record<string, OrderNote>;
  /** When the orders are next queried or closed. */
  checkAt?: number;
  /** Until this time one instance is calling the provider, and the others leave the payment alone. */
  leaseEnd?: number;
  /** When `onPaid` may next run. An instance first moves this time forward, which serves as its lease. */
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
  /** No link had been given out when the close began, so nobody can pay this order. */
  unused?: true;
  /** A cancel refunds an order that it finds paid. Once one is sent, only a query after its answer proves a success. */
  cancel?: "sent" | "answered";
  /** A cancel had to be sent again. Until this time, the earlier one may still reach the provider. */
  strayCancelUntil?: number;
  /** A callback has said that it was paid, despite the cancel. */
  notifiedPaid?: true;
  /** A callback said that it was paid in this other currency, which a query may not show. */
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
    const { cancel, notifiedPaid } = noteOf(payment, attempt);
    if (cancel && (notifiedPaid || attempt.outcome === "success")) return true;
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

/** A link given out during an outage of the store is not in the notes, but its attempt was reported `pending`. */
export function mayHaveLink(payment: PaymentView, attempt: AttemptView): boolean {
  return noteOf(payment, attempt).link !== undefined || attempt.outcome !== undefined;
}

/** Whether the shop has this attempt's money, or some of it, and no cancel may yet take it back. */
function isKept(payment: PaymentView, attempt: AttemptView): boolean {
  return (
    attempt.outcome === "success" && !isFullyRefunded(payment, attempt) && !noteOf(payment, attempt).cancel
  );
}

/** When `onPaid` is due, or Infinity if there is nothing to deliver. */
export function deliveryTime(payment: PaymentView, now: number): number {
  const { delivered, deliverAt = now } = notesOf(payment);
  const isOwed = !delivered && payment.attempts.some((attempt) => isKept(payment, attempt));
  return isOwed ? deliverAt : Number.POSITIVE_INFINITY;
}

/** When a query or a close is due, or Infinity if no order needs one. */
export function checkTime(payment: PaymentView, now: number): number {
  const { checkAt = now, leaseEnd = 0 } = notesOf(payment);
  const isFollowed = unsettled(payment).some(({ expiresAt }) => now < Date.parse(expiresAt) + GIVE_UP_MS);
  return isFollowed ? Math.max(checkAt, leaseEnd) : Number.POSITIVE_INFINITY;
}

/** Exponential backoff with no counter: each wait is as long as all the time that has passed since `since`. */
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

/** Sets the fields that `change` gives in one order's note. Resolves to false if it gives nothing. */
export async function changeOrderNote(
  router: Router,
  attempt: { reference: string },
  change: (note: OrderNote, attempt: AttemptView, now: number) => OrderNote | undefined,
): Promise<boolean> {
  const { isEdited } = await editNotes(router, attempt, (notes, payment, now) => {
    const note = noteOf(payment, attempt);
    const changed = change(note, attemptIn(payment, attempt), now);
    if (!changed) return false;
    notes.orders[attempt.reference] = { ...note, ...changed };
  });
  return isEdited;
}

/** Drops the notes of the orders that have ended, except for a cancel, which a late callback must still find. */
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
