import { MEANING } from "../payments/outcomes.js";
import type { AttemptView, PaymentLocator, PaymentView } from "../payments/types.js";
import type { Router } from "../router/types.js";
import type { Accounts } from "./accounts.js";
import type { GatewayResult, Order, OrderState } from "./gateway.js";
import {
  attemptIn,
  changeOrderNote,
  editNotes,
  mayHaveLink,
  mustClose,
  nextCheckTime,
  noteOf,
  type OrderNote,
  unsettled,
} from "./notes.js";

/** Allows for a provider whose clock is behind ours. */
const EXPIRY_MARGIN_MS = 600_000;
/** How long a cancel that got no answer is assumed to be still on its way to the provider. */
const STRAY_CANCEL_MS = 60_000;

/** Queries and closes orders at their providers, and reports what is found. */
export class Orders {
  readonly #router: Router;
  readonly #accounts: Accounts;

  constructor(router: Router, accounts: Accounts) {
    this.#router = router;
    this.#accounts = accounts;
  }

  /** Closes the orders whose time has come, and queries the others. */
  async check(payment: PaymentView): Promise<void> {
    for (const attempt of unsettled(payment)) {
      if (mustClose(payment, attempt, this.#router.clock.now())) await this.close(attempt);
      else if (mayHaveLink(payment, attempt)) await this.query(payment, attempt);
    }
  }

  async query(payment: PaymentView, attempt: AttemptView): Promise<void> {
    await this.record(attempt, await this.#stateAtProvider(payment, attempt));
  }

  /** Stops the order's link from being given out. With `keepsLink`, an order that has a link is left as it is. */
  async withdraw(attempt: { reference: string }, { keepsLink = false } = {}): Promise<PaymentView> {
    const { payment } = await editNotes(this.#router, attempt, (notes, payment, now) => {
      const note = noteOf(payment, attempt);
      if (note.closingAt !== undefined || (keepsLink && note.link !== undefined)) return false;
      const unused = mayHaveLink(payment, attemptIn(payment, attempt)) ? undefined : true;
      notes.orders[attempt.reference] = { ...note, link: undefined, closingAt: now, unused };
      notes.checkAt = nextCheckTime(payment, now);
    });
    return payment;
  }

  /** If the provider does not confirm it, the order stays unsettled, and the follow-ups try again. */
  async close({ reference }: { reference: string }): Promise<void> {
    const payment = await this.withdraw({ reference });
    const attempt = unsettled(payment).find((it) => it.reference === reference);
    if (!attempt) return;
    const note = noteOf(payment, attempt);
    // Nobody can pay an order whose link was never given out, and `withdraw` has ensured that it never will be. So it
    // is voided whatever the provider says, and is closed there only if two calls may have created it.
    const found = note.unused && !attempt.inDoubt ? undefined : await this.#closeAtProvider(payment, attempt);
    const tookMoney = found?.outcome === "success" || found?.outcome === "refunded";
    await this.record(attempt, note.unused && !tookMoney ? { outcome: "voided" } : found!);
  }

  /** Reports what a provider says of an order, if that settles anything. */
  async record(
    { reference }: { reference: string },
    state: OrderState,
    payment?: PaymentLocator,
  ): Promise<void> {
    const { outcome, code, providerId, amount, currency } = state;
    const report = { ...payment, reference, code, providerId };
    if (outcome === "refunded") await this.#router.report({ ...report, outcome: "voided", reversed: true });
    else if (outcome === "success") await this.#router.report({ ...report, outcome, amount, currency });
    else if (outcome === "voided" || MEANING[outcome]?.state === "stopped")
      await this.#router.report({ ...report, outcome });
  }

  async #stateAtProvider(payment: PaymentView, attempt: AttemptView): Promise<OrderState> {
    const order = this.#accounts.orderOf(payment, attempt);
    const found = await this.#accounts.call(attempt.channel, (gateway) => gateway.query(order));
    return { ...found, currency: found.currency ?? noteOf(payment, attempt).paidIn };
  }

  async #closeAtProvider(payment: PaymentView, attempt: AttemptView): Promise<OrderState> {
    const { channel } = attempt;
    const order = this.#accounts.orderOf(payment, attempt);
    const note = noteOf(payment, attempt);
    let closed: GatewayResult & { needsCancel?: boolean } =
      note.cancel === "sent"
        ? { outcome: "unknown", needsCancel: true }
        : await this.#accounts.call(channel, (gateway) => gateway.close(order));
    const { needsCancel } = closed;
    if (needsCancel) closed = await this.#cancel(attempt, order);
    if (closed.outcome === "refunded") return closed;

    const queriedAt = this.#router.clock.now();
    const found = await this.#stateAtProvider(payment, attempt);
    if (found.outcome === "success")
      return needsCancel || note.cancel ? this.#paidDespiteCancel(attempt, found, queriedAt) : found;
    if (found.outcome === "refunded") return found;
    // An order that was paid and is now closed has been refunded.
    if (note.notifiedPaid || attempt.outcome === "success")
      return { outcome: found.outcome === "voided" ? "refunded" : "unknown" };
    if (found.missing && queriedAt > order.expiresAt + EXPIRY_MARGIN_MS)
      return { ...found, outcome: "voided" };
    return closed.outcome === "voided" && found.outcome !== "voided" ? { outcome: "voided" } : found;
  }

  async #cancel(attempt: AttemptView, order: Order): Promise<GatewayResult> {
    const isNoted = await changeOrderNote(this.#router, attempt, (note, { outcome }, now) => {
      if (note.cancel === "sent") return { strayCancelUntil: now + STRAY_CANCEL_MS };
      // A success that is recorded first may already have been delivered, and must not be refunded.
      return outcome === "success" ? undefined : { cancel: "sent" };
    });
    if (!isNoted) return { outcome: "unknown" };
    const result = await this.#accounts.call(attempt.channel, (gateway) => gateway.cancel!(order));
    // If the cancel refunded, the note stays "sent" until that is reported, so a crash here cannot lose the refund.
    if (result.outcome !== "unknown" && result.outcome !== "refunded")
      await changeOrderNote(this.#router, attempt, () => ({ cancel: "answered" }));
    return result;
  }

  /** Records a success that a query found after a cancel, but only once no cancel is left that could refund it. */
  async #paidDespiteCancel(attempt: AttemptView, found: OrderState, queriedAt: number): Promise<OrderState> {
    const mayRefund = ({ cancel, strayCancelUntil = 0 }: OrderNote): boolean =>
      cancel === "sent" || strayCancelUntil > queriedAt;
    const payment = await this.#router.payment({ reference: attempt.reference });
    if (mayRefund(noteOf(payment, attempt))) return { outcome: "unknown" };
    await this.record(attempt, found);
    await changeOrderNote(this.#router, attempt, (note, { outcome }) =>
      outcome === "success" && !mayRefund(note) ? { cancel: undefined } : undefined,
    );
    return found;
  }
}
