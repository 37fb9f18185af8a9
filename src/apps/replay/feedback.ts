import type { Clock } from "../../clock.js";
import { MEANING } from "../../payments/outcomes.js";
import type { Decision, Outcome } from "../../payments/types.js";
import type { Router } from "../../router/types.js";
import type { Attempt } from "./log.js";
import { isUnpaidOrder } from "./log.js";
import type { Stratum } from "./strata.js";

/** An older outcome says too little about the channel's present state. */
const FRESH_FOR_MS = 3_600_000;

/**
 * Chooses the outcome that a strategy learns from. It is always of the channel that the strategy chose, is never from
 * the future, and is used once. If the log chose another channel, it is the latest unused attempt on the strategy's
 * channel in the same stratum.
 */
export class Feedback {
  readonly #unused = new Map<Stratum, Map<string, Attempt>>();

  of(chosen: string, logged: Attempt, stratum: Stratum): Attempt | undefined {
    const unused = this.#unused.get(stratum) ?? new Map<string, Attempt>();
    this.#unused.set(stratum, unused.set(logged.channel, logged));
    const attempt = unused.get(chosen);
    if (attempt === undefined) return undefined;
    unused.delete(attempt.channel);
    return logged.time - attempt.time <= FRESH_FOR_MS ? attempt : undefined;
  }
}

/** Whether the log's attempts open orders that are paid later or never, as QR codes do. */
export function hasOrders(payments: Attempt[]): boolean {
  return payments.some((payment) => payment.payerMs !== undefined || isUnpaidOrder(payment));
}

/** Reports a logged order's outcomes for this attempt, each with the delay that it had in the log. */
export async function playOrder(
  router: Router,
  clock: Clock,
  { paymentId, attempt }: Decision,
  logged: Attempt | undefined,
): Promise<unknown> {
  const report = (outcome: Outcome, latencyMs?: number): Promise<unknown> =>
    router.report({ paymentId, attempt, outcome, latencyMs });
  // With no logged outcome to use, `rejected` closes the attempt without counting for or against the channel.
  if (!logged) return report("rejected");

  const { outcome, latencyMs } = logged;
  const payerMs = logged.payerMs ?? (outcome === "success" ? 0 : undefined);
  // The log does not say when a payer gave up, so such an order is left open.
  if (payerMs === undefined) return report(MEANING[outcome].isDueToPayer ? "pending" : outcome, latencyMs);
  clock.after(payerMs, () => report(outcome));
  return report("pending", latencyMs);
}
