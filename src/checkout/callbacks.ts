import { hasCode } from "../errors.js";
import type { PaymentView } from "../payments/types.js";
import type { Router } from "../router/types.js";
import { type Accounts, storable } from "./accounts.js";
import type { Callback, Gateway, Notification, Reply } from "./gateway.js";
import { attemptIn, changeOrderNote, editNotes, noteOf, unsettled } from "./notes.js";
import type { Orders } from "./orders.js";
import type { CallbackRequest } from "./types.js";
import type { Warnings } from "./warnings.js";

interface Needs {
  router: Router;
  accounts: Accounts;
  orders: Orders;
  warnings: Warnings;
  /** Resolves once the delivery is claimed in the store, without waiting for `onPaid`. */
  startDelivery(attempt: { reference: string }): Promise<void>;
}

/** Handles a provider's callback. If it cannot be recorded, the reply asks the provider to send it again. */
export async function notified(needs: Needs, channel: string, request: CallbackRequest): Promise<Reply> {
  const gateway = needs.accounts.gateway(channel);
  if (!gateway) return { status: 404, body: "" };
  try {
    const notification = await gateway.verify(callbackOf(request));
    if (notification) await record(needs, channel, notification);
    return replyOf(gateway, true);
  } catch (error) {
    needs.warnings.warn(
      "callback_refused",
      `A callback for channel ${JSON.stringify(channel)} was refused`,
      error,
    );
    return replyOf(gateway, false);
  }
}

async function record(needs: Needs, channel: string, notification: Notification): Promise<void> {
  const { router, accounts, orders } = needs;
  const { reference, outcome, currency } = notification;
  const state = {
    ...notification,
    code: storable(notification.code),
    providerId: storable(notification.providerId),
  };
  const payment = await find(router, reference);
  if (!payment) return outcome === "success" ? restore(needs, channel, notification) : undefined;

  const attempt = attemptIn(payment, notification);
  if (accounts.gateway(attempt.channel) !== accounts.gateway(channel))
    throw new Error("its order is another account's");
  if (noteOf(payment, attempt).cancel)
    return outcome === "success" ? askForQuery(router, attempt) : undefined;
  // Providers also send "closed" for orders that the shop has refunded, or that the checkout did not make.
  if (outcome !== "success" && !unsettled(payment).includes(attempt)) return;
  if (outcome === "success" && currency && currency.toUpperCase() !== attempt.currency)
    await changeOrderNote(router, attempt, () => ({ paidIn: currency }));
  await orders.record(attempt, state);
  if (outcome === "success") await confirm(needs, reference);
}

/** The cancel may have refunded this very payment, which only a query can tell. */
async function askForQuery(router: Router, attempt: { reference: string }): Promise<void> {
  await editNotes(router, attempt, (notes, payment, now) => {
    notes.orders[attempt.reference] = { ...noteOf(payment, attempt), notifiedPaid: true, closingAt: now };
    notes.checkAt = now;
  });
}

/**
 * Records a success for an order whose record the store has lost. A cancel may have refunded it, and the note of that
 * is lost too, so the provider is first asked whether it still has the money.
 */
async function restore(needs: Needs, channel: string, notification: Notification): Promise<void> {
  const { reference, paymentId, amount = 0, currency = "", providerId } = notification;
  if (paymentId === undefined) throw new Error("its order is not on record");
  const merchant = needs.accounts.merchantOf(channel, paymentId, reference);
  const order = {
    ...needs.accounts.settingsOf(channel),
    reference,
    paymentId,
    merchant,
    amount,
    currency,
    providerId,
    subject: paymentId,
    expiresAt: 0,
  };
  const found = await needs.accounts.call(channel, (gateway) => gateway.query(order));
  if (found.outcome === "refunded" || found.outcome === "voided") return;
  await needs.orders.record(
    order,
    { ...found, currency: found.currency ?? notification.currency },
    { paymentId, merchant },
  );
  await confirm(needs, reference);
}

/** Starts the delivery, unless the router refused the success because its amount was wrong. */
async function confirm({ router, startDelivery }: Needs, reference: string): Promise<void> {
  const { outcome, reversed } = attemptIn(await router.payment({ reference }), { reference });
  if (outcome !== "success" && !reversed) throw new Error("its amount or currency is not the order's");
  await startDelivery({ reference });
}

function find(router: Router, reference: string): Promise<PaymentView | undefined> {
  return router.payment({ reference }).catch((error: unknown) => {
    if (hasCode(error, "unknown_payment") || hasCode(error, "invalid_payment")) return undefined;
    throw error;
  });
}

function callbackOf({ headers = {}, body }: CallbackRequest): Callback {
  const entries = headers instanceof Headers ? [...headers] : Object.entries(headers);
  if (typeof body !== "string" && !(body instanceof Uint8Array))
    throw new Error("its body must be the text or bytes as they came, not a parsed object");
  return {
    headers: Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value?.toString()])),
    body: Buffer.from(body).toString(),
  };
}

async function replyOf(gateway: Gateway, ok: boolean): Promise<Reply> {
  try {
    return (await gateway.reply?.(ok)) ?? { status: ok ? 200 : 500, body: "" };
  } catch {
    return { status: 500, body: "" };
  }
}
