import { hasCode, ifUnavailable, invalid, PaydrawError } from "../errors.js";
import { limits } from "../limits.js";
import { checkPayment } from "../payments/schema.js";
import type { AttemptView, Decision, Payment, PaymentView } from "../payments/types.js";
import type { Router } from "../router/types.js";
import type { Accounts } from "./accounts.js";
import type { GatewayResult } from "./gateway.js";
import { attemptIn, editNotes, isOurs, mustClose, nextCheckTime, noteOf, unsettled } from "./notes.js";
import type { Orders } from "./orders.js";
import type { CheckoutPayment, StartedPayment } from "./types.js";

/** Why each channel gave no link, by id. */
type Refusals = Record<string, string>;

/** Routes a payment and creates its order, in such a way that it never has two links that can be paid. */
export class Starter {
  readonly #router: Router;
  readonly #accounts: Accounts;
  readonly #orders: Orders;
  readonly #inFlight = new Map<string, Promise<StartedPayment>>();

  constructor(router: Router, accounts: Accounts, orders: Orders) {
    this.#router = router;
    this.#accounts = accounts;
    this.#orders = orders;
  }

  /** Identical calls that overlap, as from a double click, share one result. */
  start(input: CheckoutPayment): Promise<StartedPayment> {
    const { payment, subject } = checked(input);
    const key = JSON.stringify({ ...payment, createdAt: undefined, expiresAt: undefined });
    let started = this.#inFlight.get(key);
    if (!started) {
      const channels = this.#accounts.narrow(payment);
      started = this.#start({ ...payment, channels }, subject).finally(() => this.#inFlight.delete(key));
      this.#inFlight.set(key, started);
    }
    return started;
  }

  async #start(payment: Payment, subject: string): Promise<StartedPayment> {
    const refusals: Refusals = {};
    // Each round makes a new attempt, and the router limits how many there can be.
    for (let isFirstRound = true; ; isFirstRound = false) {
      const now = this.#router.clock.now();
      const earlier = await this.#closeEarlier(
        payment,
        (found, attempt) =>
          !attempt.open || attempt !== found.attempts.at(-1) || mustClose(found, attempt, now),
      );
      const hasExpired = new Date(payment.expiresAt ?? Number.NaN).getTime() <= now;
      if (hasExpired && earlier?.state !== "paid") refuse("expiresAt", "has passed");
      const decision = await this.#route(payment).catch(async (error: unknown) => {
        // After the first round, a conflict means that the payer has since chosen again. That later choice wins.
        if (!isFirstRound || !hasCode(error, "payment_conflict")) throw error;
        await this.#closeEarlier(payment, () => true);
        return this.#route(payment);
      });
      const link = await this.#linkFor(decision, subject, refusals);
      if (link !== undefined) return { link, decision };
    }
  }

  #route(payment: Payment): Promise<Decision> {
    const now = this.#router.clock.now();
    return this.#router.route(payment, { followUpAt: now + this.#accounts.timeoutMs });
  }

  /** Closes the payment's stale orders. If one turns out to be paid, that is recorded, and `route` then refuses. */
  async #closeEarlier(
    { id, merchant, first }: Payment,
    isStale: (found: PaymentView, attempt: AttemptView) => boolean,
  ): Promise<PaymentView | undefined> {
    const found = await this.#router.payment({ paymentId: id, merchant }).catch((error: unknown) => {
      if (hasCode(error, "unknown_payment") || (first && hasCode(error, "store_unavailable")))
        return undefined;
      throw error;
    });
    const stale = found ? unsettled(found).filter((attempt) => isStale(found, attempt)) : [];
    if (stale.length === 0) return found;
    for (const attempt of stale) await this.#orders.close(attempt);

    const after = await this.#router.payment({ paymentId: id, merchant });
    const left = unsettled(after).find(({ reference }) =>
      stale.some((attempt) => attempt.reference === reference),
    );
    if (left && (after.state !== "paid" || left.outcome === "success")) {
      const message = `has an order on channel ${JSON.stringify(left.channel)} that could not be closed, and may yet be paid. Try again shortly`;
      throw new PaydrawError("payment_conflict", `Payment ${JSON.stringify(id)} ${message}.`);
    }
    return after;
  }

  /** Gives nothing if this attempt can have no link, and the payment must be routed again. */
  async #linkFor(decision: Decision, subject: string, refusals: Refusals): Promise<string | undefined> {
    const { reference, channel } = decision;
    const payment = await this.#router.payment({ reference });
    if (!isOurs(attemptIn(payment, decision))) {
      // Whoever routed it may have charged the payer under another order number, which the checkout could not close.
      const message = `Payment ${JSON.stringify(payment.id)} has an open attempt that the checkout did not make: report its outcome first.`;
      throw new PaydrawError("payment_conflict", message, { decision });
    }
    if (!this.#mayGiveLink(payment, decision)) return undefined;
    const known = noteOf(payment, decision).link;
    if (known !== undefined) return known;

    const order = { ...this.#accounts.orderOf(payment, attemptIn(payment, decision)), subject };
    const began = this.#router.clock.now();
    const { link, ...result } = await this.#accounts.call(channel, (gateway) => gateway.create(order));
    const latencyMs = Math.max(0, this.#router.clock.now() - began);
    if (typeof link === "string" && link !== "")
      return this.#commitLink(decision, { link, subject }, result, latencyMs);

    // The provider already has an order of this reference. If the store has lost its record, it may even be paid.
    if (result.outcome === "pending" || result.outcome === "success")
      await this.#orders.query(payment, attemptIn(payment, decision));
    const isRejected = (order.codes?.[result.code ?? ""] ?? result.outcome) === "rejected";
    const report = {
      reference,
      outcome: isRejected ? "rejected" : "failed",
      code: result.code,
      latencyMs,
    } as const;
    refusals[channel] = `gave no link (${result.code ?? "no answer"})`;

    // Another instance may have obtained a link for the same attempt.
    const { link: theirs } = noteOf(await this.#orders.withdraw(decision, { keepsLink: true }), decision);
    if (theirs !== undefined) return theirs;
    let { action } = await this.#router.report(report);
    if (action === "query") {
      await this.#orders.close(decision);
      ({ action } = await this.#router.report(report));
    }
    if (action !== "stop") return undefined;
    const reasons = Object.entries(refusals).map(([id, why]) => `${id} ${why}`);
    const message = `No channel could make an order for payment ${JSON.stringify(payment.id)}: ${reasons.join("; ")}.`;
    throw new PaydrawError("no_channel", message, { reasons: refusals });
  }

  async #commitLink(
    decision: Decision,
    made: { link: string; subject: string },
    { providerId }: GatewayResult,
    latencyMs: number,
  ): Promise<string | undefined> {
    const { reference, channel, degraded } = decision;
    const { action } = await this.#router.report({ reference, outcome: "pending", providerId, latencyMs });
    if (action !== "query") return undefined;
    const linkLifeMs = this.#accounts.gateway(channel)?.linkLifeMs ?? Number.POSITIVE_INFINITY;

    const noted = editNotes(this.#router, decision, (notes, payment, now) => {
      if (!this.#mayGiveLink(payment, decision)) return false;
      const { at, expiresAt } = attemptIn(payment, decision);
      const endsAt = Math.min(Date.parse(at) + linkLifeMs, Date.parse(expiresAt));
      // If two instances made the order, the first link stands.
      notes.orders[reference] = { ...made, endsAt, ...noteOf(payment, decision) };
      notes.checkAt = nextCheckTime(payment, now);
    }).then(({ payment, isEdited }) => (isEdited ? noteOf(payment, decision).link : undefined));
    // In an outage the link cannot be saved. The `pending` report in the backlog lets the follow-ups find the order.
    return degraded ? noted.catch(ifUnavailable(made.link)) : noted;
  }

  #mayGiveLink(payment: PaymentView, decision: Decision): boolean {
    const attempt = attemptIn(payment, decision);
    return (
      attempt.open &&
      !mustClose(payment, attempt, this.#router.clock.now()) &&
      unsettled(payment).length === 1
    );
  }
}

/** Validates the input before any earlier order is closed, so that bad input changes nothing. */
function checked(input: CheckoutPayment): { payment: Payment; subject: string } {
  const { subject: given, ...fields } = input ?? {};
  const payment = checkPayment(fields);
  const subject = given ?? payment.id;
  if (!payment.amount) refuse("amount", "is needed, and must be more than 0");
  if (typeof subject !== "string" || !subject.trim() || subject.length > limits.paymentTextLength)
    refuse("subject", `must be text of 1 to ${limits.paymentTextLength} characters`);
  return { payment, subject };
}

function refuse(field: string, message: string): never {
  throw invalid("invalid_payment", [{ field, message }]);
}
