import { type Attempt, paid, type Segment } from "./log.js";

/** In a log without ids, how soon after a failure the same amount and segment is taken for the same payment. */
export const RETRY_WITHIN_MS = 120_000;

/**
 * Each payment's first attempt, from attempts in order of time. Retries are a biased sample: each exists because its
 * payment has just failed, and under another strategy it might never have been made.
 */
export function firstAttempts(attempts: Attempt[]): Attempt[] {
  const firsts: Attempt[] = [];
  const placeById = new Map<string, number>();
  const looksLikeRetry = retryDetector();

  for (const attempt of attempts) {
    if (attempt.paymentId === undefined) {
      if (!looksLikeRetry(attempt)) firsts.push(attempt);
      continue;
    }
    // Two merchants may use the same order id.
    const key = `${attempt.segment.merchant ?? ""}\0${attempt.paymentId}`;
    const place = placeById.get(key);
    if (place === undefined) placeById.set(key, firsts.push(attempt) - 1);
    else if (settles(attempt, firsts[place]!)) {
      const first = firsts[place]!;
      const payerMs = attempt.time + (attempt.payerMs ?? 0) - first.time;
      firsts[place] = { ...first, outcome: attempt.outcome, payerMs };
    }
  }
  return firsts;
}

/** Some logs write a row when an order is made, and another when it is paid. */
function settles(later: Attempt, first: Attempt): boolean {
  return first.outcome === "pending" && later.channel === first.channel;
}

/**
 * Detects retries in a log without ids. It uses only earlier outcomes, so a mistake drops a sample but adds no bias.
 */
function retryDetector(): (attempt: Attempt) => boolean {
  const failedAt = new Map<Segment, Map<number, number>>();
  return (attempt) => {
    const { segment, amount, time } = attempt;
    if (amount === undefined) return false;
    const byAmount = failedAt.get(segment) ?? new Map<number, number>();
    const last = byAmount.get(amount);
    if (paid(attempt)) byAmount.delete(amount);
    else failedAt.set(segment, byAmount.set(amount, time));
    return last !== undefined && time - last <= RETRY_WITHIN_MS;
  };
}
