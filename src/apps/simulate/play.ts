import { hasCode } from "../../errors.js";
import type { Report } from "../../payments/types.js";
import type { Router, RouterOptions } from "../../router/types.js";
import { HOUR_MS } from "../../table/calendar.js";
import type { ManualClock } from "../../testing/manual-clock.js";
import { Inbox } from "./inbox.js";
import type { Scenario } from "./scenario.js";
import type { World } from "./world.js";

/** Stands for the channel of a payment that none could take. */
export const UNROUTED = -1;

/** How long a router must keep records for every report of the scenario to find its payment. */
export function retentionFor({ timeout, expiry }: Scenario): RouterOptions["retention"] {
  // No report follows the one that settles a payment, so its record can go at once.
  return { settledMs: 1_000, openMs: expiry && Math.max(HOUR_MS, 2 * expiry, 3 * timeout) };
}

/** Routes each of a world's payments once, and reports each outcome at the time when it would arrive. */
export async function play(
  { table, start, timeout, expiry, reportsVoided }: Scenario,
  world: World,
  router: Pick<Router, "route" | "report">,
  clock: ManualClock,
  routed: (channel: number) => void,
): Promise<void> {
  const places = new Map(table.channels.map(({ id }, place) => [id, place]));
  const inbox = new Inbox();

  function awaitAnswers(now: number, paymentId: string, channel: number): void {
    const answer = (afterMs: number, outcome: Report["outcome"], latencyMs?: number): void =>
      inbox.add(now + afterMs, { paymentId, attempt: 1, outcome, latencyMs });
    const outcome = world.outcome(channel);
    const latencyMs = world.latencyMs(channel);
    const lateMs = world.lateMs(channel);
    const untilExpiry = (ms: number): number => Math.max(latencyMs + 1, Math.min(ms, expiry ?? ms));
    if (outcome === "unknown") {
      answer(timeout, outcome, timeout);
      answer(2 * timeout, "voided");
    } else if (outcome === "pending") {
      answer(latencyMs, outcome, latencyMs);
      if (reportsVoided) answer(untilExpiry(Number.POSITIVE_INFINITY), "voided");
    } else if (outcome !== "failed" && lateMs > 0) {
      answer(latencyMs, "pending", latencyMs);
      answer(untilExpiry(latencyMs + lateMs), outcome);
    } else answer(latencyMs, outcome, latencyMs);
  }

  for (let number = 0; world.next(); number++) {
    const now = start + Math.floor(world.ms);
    while (inbox.nextAt <= now) {
      if (inbox.nextAt > clock.now()) await clock.advance(inbox.nextAt - clock.now());
      await router.report(inbox.take());
    }
    if (now > clock.now()) await clock.advance(now - clock.now());

    const id = `p${number}`;
    const { amount, currency, method, country, attributes } = world.payment;
    const payment = { id, amount, currency, method, country, attributes, expiresAt: expiry && now + expiry };
    let channel = UNROUTED;
    try {
      channel = places.get((await router.route(payment)).channel)!;
    } catch (error) {
      if (!hasCode(error, "no_channel")) throw error;
    }
    if (channel !== UNROUTED) awaitAnswers(now, id, channel);
    routed(channel);
  }
}
