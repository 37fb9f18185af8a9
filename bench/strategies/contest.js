import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { play } from "../../dist/apps/simulate/play.js";
import { World } from "../../dist/apps/simulate/world.js";
import { feeShare, marginOf, termsOf } from "../../dist/strategies/terms.js";
import { manualClock } from "../../dist/testing/index.js";
import { rivalsFor } from "./rivals.js";

/** A loss under this part of the whole counts as this much. */
const FLOOR = 0.0005;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const geometricMean = (values) => Math.exp(mean(values.map(Math.log)));

/**
 * The money lost against the oracle in one run, as a part of the margin on all payments. Each payment counts for
 * what the best channel would earn on average less what the chosen one would, which leaves out the luck of the draw.
 */
async function lossOfRun(scenario, seed, makeRouter) {
  const [terms, margin] = [termsOf(scenario.table), marginOf(scenario.table)];
  const world = new World(scenario, seed);
  const clock = manualClock(scenario.start);
  const router = await makeRouter(scenario, clock, seed);
  let [lost, atStake] = [0, 0];
  await play(scenario, world, router, clock, (chosen) => {
    const { amount, currency } = world.payment;
    const earned = terms.map(
      (own, channel) => world.chance(channel) * (margin - feeShare(own, amount, currency)),
    );
    lost += amount * (Math.max(...earned) - (earned[chosen] ?? 0));
    atStake += amount * margin;
  });
  await router.close?.();
  return lost / atStake;
}

/** The mean over the runs, of which each has its own seed. */
export async function loss(scenario, seeds, makeRouter) {
  const losses = [];
  for (const seed of seeds) losses.push(await lossOfRun(scenario, seed, makeRouter));
  return Math.max(FLOOR, mean(losses));
}

const cache = new URL("../../node_modules/.cache/paydraw-rivals/", import.meta.url);
/** The code on which a rival's loss depends. A change to any of it leaves the cached figures unused. */
const code = [
  ...["contest", "rivals", "models"].map((name) => `./${name}.js`),
  ...["play", "inbox", "world", "channel-truth", "traffic", "timeline", "seeded"].map(
    (name) => `../../dist/apps/simulate/${name}.js`,
  ),
].map((path) => readFileSync(new URL(path, import.meta.url), "utf8"));

/** Every rival's loss in one run, by name. */
async function rivalLosses(entry, seed) {
  const key = createHash("sha256")
    .update(JSON.stringify([code, entry, seed]))
    .digest("hex");
  const file = new URL(`${key}.json`, cache);
  if (existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));
  const losses = {};
  for (const { name, makeRouter } of rivalsFor(entry))
    losses[name] = await lossOfRun(entry.scenario, seed, makeRouter);
  const draft = new URL(`${key}.${process.pid}`, cache);
  mkdirSync(cache, { recursive: true });
  writeFileSync(draft, JSON.stringify(losses));
  renameSync(draft, file);
  return losses;
}

/** The rivals that lose least over these runs, chosen in hindsight: of all, and of the basic ones. */
export async function bestRivals(entry, seeds) {
  const runs = [];
  for (const seed of seeds) runs.push(await rivalLosses(entry, seed));
  const ranked = rivalsFor(entry)
    .map(({ name, isBasic }) => ({
      name,
      isBasic,
      loss: Math.max(FLOOR, mean(runs.map((run) => run[name]))),
    }))
    .sort((a, b) => a.loss - b.loss);
  return { best: ranked[0], basic: ranked.find(({ isBasic }) => isBasic) };
}
