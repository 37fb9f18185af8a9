import { DAY_MS } from "../../clock.js";
import { createRouter } from "../../index.js";
import { MEANING } from "../../payments/outcomes.js";
import type { Router } from "../../router/types.js";
import { weightedAt } from "../../routing/draw/linear.js";
import { hasMerchants } from "../../table/merchants.js";
import type { Table } from "../../table/types.js";
import { manualClock } from "../../testing/manual-clock.js";
import { seeded } from "../simulate/seeded.js";
import { costsOf } from "./costs.js";
import { DoublyRobust, type Estimate } from "./doubly-robust.js";
import { Feedback, hasOrders, playOrder } from "./feedback.js";
import { type Attempt, traitsOf } from "./log.js";
import type { Stratum } from "./strata.js";

/** A log made ready for any strategy. */
export interface Traffic {
  /** First attempts, in order of time. */
  payments: Attempt[];
  /** One for each payment. */
  strata: Stratum[];
  /** With no table, a payment may go only to the channels that the log used in its stratum. */
  onlyLoggedChannels: boolean;
}

const PAYMENTS_PER_PROGRESS = 10_000;
/**
 * Each time the clock moves, the router updates its statistics, which costs more than a payment does. So on a long log
 * the clock moves only about this many times, but it is never more than `LONGEST_LAG_MS` behind.
 */
const CLOCK_STEPS = 4_000;
const LONGEST_LAG_MS = 300_000;

/** Runs the log's payments through a real router at their logged times, and estimates the result of its choices. */
export async function runStrategy(
  table: Table,
  { payments, strata, onlyLoggedChannels }: Traffic,
  seed: number,
  onProgress: (done: number) => void,
): Promise<Estimate> {
  const clock = manualClock(payments[0]!.time);
  const router = await createRouter({
    // The estimate is of the strategy alone, so the router gets no holdout, caps, rate limits or rebates.
    table: {
      ...table,
      holdout: undefined,
      channels: table.channels.map(({ caps, rateLimit, rebates, ...channel }) => channel),
    },
    clock,
    secret: `the replay of seed ${seed}`,
    healthCheck: false,
    // An order may be paid at any time before the log ends.
    retention: { settledMs: 1_000, openMs: Math.ceil(payments.at(-1)!.time - clock.now()) + DAY_MS },
  });
  const ejected = new Set<string>();
  router.on("ejected", ({ channel }) => ejected.add(channel));
  router.on("recovered", ({ channel }) => ejected.delete(channel));
  const namesMerchants = hasMerchants(table);
  const paymentsPerStep = Math.ceil(payments.length / CLOCK_STEPS);
  const random = seeded(seed);
  const feedback = new Feedback();
  const estimate = new DoublyRobust(costsOf(table, payments));
  const opensOrders = hasOrders(payments);
  // With fixed weights, only faults and unpaid orders can change the routing, by ejecting a channel.
  const learns =
    opensOrders ||
    table.strategy !== "weighted" ||
    payments.some(({ outcome }) => MEANING[outcome].health === "fault");

  for (const [index, payment] of payments.entries()) {
    if (index % PAYMENTS_PER_PROGRESS === 0) onProgress(index / payments.length);
    const lagMs = payment.time - clock.now();
    if (index % paymentsPerStep === 0 || lagMs > LONGEST_LAG_MS) await clock.advance(lagMs);
    const stratum = strata[index]!;
    const traits = traitsOf(payment, onlyLoggedChannels ? stratum.channels : undefined);
    if (namesMerchants) traits.merchant = payment.segment.merchant;
    const chances = router.chances(traits);
    estimate.add(payment, stratum, chances);
    if (!learns || chances.length === 0) continue;

    if (opensOrders) {
      const decision = await router.route({ ...traits, id: String(index) });
      await playOrder(router, clock, decision, feedback.of(decision.channel, payment, stratum));
      continue;
    }
    // `pick` works out the same chances again, so it is used only to send an ejected channel its probes, and to show
    // `adaptive` the amounts that size its trials. A sticky key makes its draw repeatable.
    const chosen =
      ejected.size > 0 || table.strategy === "adaptive"
        ? router.pick({ ...traits, stickyKey: String(index) }).channel
        : weightedAt(chances, ({ share }) => share, random()).id;
    const seen = feedback.of(chosen, payment, stratum);
    if (seen) observe(router, seen);
  }
  await router.close();
  onProgress(1);
  return estimate.result();
}

function observe(router: Router, attempt: Attempt): void {
  const { channel, outcome, latencyMs } = attempt;
  const { method, currency, country } = traitsOf(attempt);
  router.observe({ channel, outcome, latencyMs, method, currency, country });
}
