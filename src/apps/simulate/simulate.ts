import { createRouter } from "../../index.js";
import type { Router } from "../../router/types.js";
import { feeShare, marginOf, termsOf } from "../../strategies/terms.js";
import { MINUTE_MS } from "../../table/calendar.js";
import { type StrategyName, strategyNames } from "../../table/types.js";
import { type ManualClock, manualClock } from "../../testing/manual-clock.js";
import { Ledger } from "./ledger.js";
import { play, retentionFor, UNROUTED } from "./play.js";
import type { SimulateOptions, Simulation } from "./result.js";
import type { Scenario } from "./scenario.js";
import { Series, stepMsOf } from "./series.js";
import type { Segment } from "./traffic.js";
import { World } from "./world.js";

const PAYMENTS_PER_PROGRESS = 20_000;

/** Runs the real router through a scenario once for each strategy, beside an oracle. */
export async function simulate(scenario: Scenario, options: SimulateOptions = {}): Promise<Simulation> {
  const { strategies = strategyNames, seed = 1, onProgress } = options;
  const { oracle, truth } = await runOracle(scenario, seed);
  const best = oracle.close("oracle");

  const runs = [];
  for (const [place, strategy] of strategies.entries()) {
    const world = new World(scenario, seed);
    const ledger = new Ledger(scenario);
    const clock = manualClock(scenario.start);
    const router = await routerFor(scenario, strategy, seed, clock);
    await play(scenario, world, router, clock, (channel) => {
      ledger.enter(world, channel);
      if (ledger.payments % PAYMENTS_PER_PROGRESS > 0) return;
      onProgress?.((place + ledger.payments / oracle.payments) / strategies.length, strategy);
    });
    await router.close();
    onProgress?.((place + 1) / strategies.length, strategy);
    runs.push(ledger.close(strategy, best));
  }

  return {
    name: scenario.name,
    seed,
    durationMs: scenario.duration,
    payments: oracle.payments,
    channels: scenario.table.channels.map(({ id, name = id }) => ({ id, name })),
    stepMs: stepMsOf(scenario),
    truth: truth.means(),
    oracle: best,
    strategies: runs,
  };
}

async function routerFor(
  scenario: Scenario,
  strategy: StrategyName,
  seed: number,
  clock: ManualClock,
): Promise<Router> {
  const router = await createRouter({
    table: { ...scenario.table, strategy },
    clock,
    secret: `the simulation of seed ${seed}`,
    healthCheck: false,
    retention: retentionFor(scenario),
  });
  // A scenario may leave its unpaid orders open on purpose, so the advice to void them is of no use here.
  return router.on("warning", ({ code, message }) => {
    if (code !== "payment_abandoned") process.emitWarning(message, "PaydrawWarning", code);
  });
}

async function runOracle(scenario: Scenario, seed: number): Promise<{ oracle: Ledger; truth: Series }> {
  const { table, start } = scenario;
  const [terms, margin] = [termsOf(table), marginOf(table)];
  const places = new Map(terms.map(({ id }, place) => [id, place]));
  const world = new World(scenario, seed);
  const oracle = new Ledger(scenario);
  const truth = new Series(scenario, terms.length);

  // This router routes nothing. It only says which channels the table allows for each payment.
  const clock = manualClock(start);
  const eligibility = await routerFor(scenario, "weighted", seed, clock);
  const allowed = new Map<Segment, number[]>();
  const dependsOnTime = table.channels.some(({ hours, maintenance }) => hours ?? maintenance);
  const matchers = [
    ...table.channels.map(({ accepts }) => accepts),
    ...(table.rules ?? []).map(({ when }) => when),
  ];
  const dependsOnPayment = matchers.some((matcher) => matcher?.amount ?? matcher?.attributes);

  while (world.next()) {
    const minute = Math.floor((start + world.ms) / MINUTE_MS) * MINUTE_MS;
    if (dependsOnTime && minute > clock.now()) {
      await clock.advance(minute - clock.now());
      allowed.clear();
    }
    const { segment, payment } = world;
    if (dependsOnPayment || !allowed.has(segment)) {
      const { channels } = eligibility.explain(payment);
      allowed.set(
        segment,
        channels.flatMap(({ id, share }) => (share > 0 ? places.get(id)! : [])),
      );
    }
    let best = UNROUTED;
    let bestValue = Number.NEGATIVE_INFINITY;
    for (const channel of allowed.get(segment)!) {
      const fee = feeShare(terms[channel]!, payment.amount, payment.currency);
      const value = world.chance(channel) * (margin - fee);
      if (value > bestValue) [best, bestValue] = [channel, value];
    }
    oracle.enter(world, best);
    truth.payment(world.ms);
    for (let channel = 0; channel < terms.length; channel++) truth.add(channel, world.chance(channel));
  }
  await eligibility.close();
  return { oracle, truth };
}
