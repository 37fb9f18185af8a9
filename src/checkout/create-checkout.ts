import { invalid, type Problem } from "../errors.js";
import type { PaymentLocator, PaymentView, RefundRequest } from "../payments/types.js";
import { Accounts } from "./accounts.js";
import { notified } from "./callbacks.js";
import { Delivery } from "./delivery.js";
import { FollowUps } from "./follow-ups.js";
import { unsettled } from "./notes.js";
import { Orders } from "./orders.js";
import { Starter } from "./start.js";
import type { Checkout, CheckoutOptions, RefundResult } from "./types.js";
import { Warnings } from "./warnings.js";

const gatewayMethods = ["create", "query", "close", "verify", "refund"] as const;
/** Only a definite refusal is `failed`, since the shop may then refund the payer in some other way. */
const refundOutcomes: Record<string, RefundResult["outcome"]> = {
  success: "success",
  refunded: "success",
  pending: "success",
  failed: "failed",
  rejected: "failed",
  declined: "failed",
};

export function createCheckout(options: CheckoutOptions): Checkout {
  checkOptions(options);
  const { router, gateways, onPaid, timeoutMs = 10_000, ordersPerSecond = 10 } = options;
  const warnings = new Warnings(router);
  const accounts = new Accounts(router, gateways, timeoutMs, warnings);
  const orders = new Orders(router, accounts);
  const starter = new Starter(router, accounts, orders);
  const delivery = new Delivery(router, onPaid, warnings);

  const inFlight = new Set<Promise<unknown>>();
  function track<T>(work: Promise<T>): Promise<T> {
    const tracked = work.finally(() => inFlight.delete(tracked));
    inFlight.add(tracked);
    return tracked;
  }
  async function inBackground(work: Promise<unknown>): Promise<void> {
    await track(work).catch((error: unknown) =>
      warnings.warn("background_failed", "The checkout's work in the background failed", error),
    );
  }
  const followUps = new FollowUps({ router, accounts, orders, delivery, ordersPerSecond, inBackground });

  /** A provider waits only a few seconds for its answer, and `onPaid` may take longer. */
  async function startDelivery(attempt: { reference: string }): Promise<void> {
    const claimed = await delivery.claim(attempt);
    if (claimed) void inBackground(delivery.deliver(claimed));
  }

  async function runAndDeliver(
    locator: string | PaymentLocator,
    step: (payment: PaymentView) => Promise<unknown>,
  ): Promise<PaymentView> {
    await step(await router.payment(locator));
    const payment = await router.payment(locator);
    await delivery.deliverIfDue(payment);
    return payment;
  }

  async function refund(request: RefundRequest): Promise<RefundResult> {
    const { id, amount, reference } = request ?? {};
    const payment = await router.refund(request, { dryRun: true });
    if (payment.refunds?.some((known) => known.id === id)) return { outcome: "success" };
    const paid = payment.attempts.find(
      (it) => it.outcome === "success" && it.reference === (reference ?? it.reference),
    )!;
    const order = accounts.orderOf(payment, paid);
    const { outcome, code } = await accounts.call(paid.channel, (gateway) =>
      gateway.refund(order, { id, amount }),
    );
    const result = refundOutcomes[outcome] ?? "unknown";
    if (result === "success") await router.refund({ reference: paid.reference, id, amount });
    return { outcome: result, code };
  }

  return {
    start: async (payment) => track(starter.start(payment)),
    notified: (channel, request) =>
      track(notified({ router, accounts, orders, warnings, startDelivery }, String(channel), request)),
    check: (locator) => track(runAndDeliver(locator, (payment) => orders.check(payment))),
    cancel: (locator) =>
      track(
        runAndDeliver(locator, (payment) =>
          Promise.all(unsettled(payment).map((attempt) => orders.close(attempt))),
        ),
      ),
    refund: (request) => track(refund(request)),
    async close(): Promise<void> {
      followUps.stop();
      while (inFlight.size > 0) await Promise.allSettled(inFlight);
      accounts.stop();
    },
  };
}

function checkOptions(options: CheckoutOptions): void {
  const { router, gateways, onPaid, timeoutMs = 1, ordersPerSecond = 1, ...unknown } = options ?? {};
  const problems: Problem[] = Object.keys(unknown).map((field) => ({ field, message: "is not an option" }));
  const need = (isMet: unknown, field: string, message: string): void => {
    if (!isMet) problems.push({ field, message });
  };
  need(typeof router?.annotate === "function", "router", "must be what createRouter resolves to");
  need(typeof onPaid === "function", "onPaid", "must be a function");
  need(Number.isInteger(timeoutMs) && timeoutMs > 0, "timeoutMs", "must be a whole number above 0");
  need(
    Number.isInteger(ordersPerSecond) && ordersPerSecond > 0,
    "ordersPerSecond",
    "must be a whole number above 0",
  );
  need(Object.keys(gateways ?? {}).length > 0, "gateways", "must have a gateway for each channel, by its id");
  for (const [id, gateway] of Object.entries(gateways ?? {})) {
    for (const method of gatewayMethods)
      need(typeof gateway?.[method] === "function", `gateways.${id}.${method}`, "must be a function");
  }
  if (problems.length > 0) throw invalid("invalid_input", problems);
}
