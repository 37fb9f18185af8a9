// The strategies against models of other routers' methods. docs/strategies.md has the method, and --help the options.
import { readFileSync } from "node:fs";
import { InvalidArgumentError, Option, program } from "commander";
import { load } from "js-yaml";
import { parseScenario } from "../dist/apps/simulate/scenario.js";
import { simulate } from "../dist/apps/simulate/simulate.js";
import { bestRivals, geometricMean, loss } from "./strategies/contest.js";
import { costs } from "./strategies/cost.js";
import { common, further } from "./strategies/fixed.js";
import { fleetOf } from "./strategies/fleet.js";
import { cardScenarios, qrScenarios } from "./strategies/generated.js";
import { rebateCapture } from "./strategies/rebates.js";
import { figure, sideBySide, verdict } from "./support/measure.js";

const FLEET_SCENARIOS = [
  ...["steady", "hard outage", "30 s timeouts", "brown-out", "flapping", "slow drift"],
  ...["blocked", "one bank fails on the best"],
];

const parts = {
  qr: () => contest("QR", qrScenarios(seed), 0.4),
  cards: () => contest("Cards", cardScenarios(seed), 0.33),
  common: () => contest("Common", common, 0.33),
  further: () => contest("Further", further),
  fleet,
  rebates,
  speed,
};

function wholeNumber(text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

const {
  only,
  scenario: wanted,
  seed,
  runs,
} = program
  .addOption(
    new Option("--only <parts...>", "the families of scenarios, or other parts, to run")
      .choices(Object.keys(parts))
      .default(Object.keys(parts)),
  )
  .option("--scenario <text>", "only the scenarios that have this in their names", "")
  .option(
    "--seed <number>",
    "from which the payments, and the QR and card scenarios, are generated",
    wholeNumber,
    1,
  )
  .option("--runs <number>", "of each scenario, each with other payments", wholeNumber, 10)
  .parse()
  .opts();

const seeds = Array.from({ length: runs }, (_, place) => seed * 1_000 + place);
const chosen = (entries) => entries.filter(({ name }) => name.includes(wanted));
const percent = (fraction) => `${(fraction * 100).toFixed(2)}%`;
const times = (ratio) => `${ratio.toFixed(2)}×`;

async function contest(title, entries, target) {
  if (chosen(entries).length === 0) return;
  console.log(`\n| ${title} | Best rival | Its loss | adaptive | Ratio | To the best basic rival |`);
  console.log("|---|---|--:|--:|--:|--:|");
  const [ratios, toBasic] = [[], []];
  for (const entry of chosen(entries)) {
    const { best, basic } = await bestRivals(entry, seeds);
    const own = await loss(entry.scenario, seeds, fleetOf(1));
    ratios.push(own / best.loss);
    toBasic.push(own / basic.loss);
    const figures = [percent(best.loss), percent(own), ratios.at(-1).toFixed(2), toBasic.at(-1).toFixed(2)];
    console.log(`| ${entry.name} | ${best.name} | ${figures.join(" | ")} |`);
  }
  const [mean, worst] = [geometricMean(ratios), Math.max(...ratios)];
  console.log(
    `\nAgainst the basic rivals: geometric mean ${times(geometricMean(toBasic))}, worst ${times(Math.max(...toBasic))}`,
  );
  if (target === undefined) return console.log(`Geometric mean ${times(mean)}, worst ${times(worst)}`);
  verdict("loss against the best rival's, geometric mean", times(mean), times(target), mean <= target);
  verdict("the same, in the worst scenario", times(worst), "1.1×", worst <= 1.1);
}

async function fleet() {
  const all = [...common, ...qrScenarios(seed), ...cardScenarios(seed)];
  const entries = chosen(all).filter(({ name }) => FLEET_SCENARIOS.includes(name));
  if (entries.length === 0) return;
  console.log("\n| Scenario | One router | Eight | Ratio |\n|---|--:|--:|--:|");
  const ratios = [];
  for (const { name, scenario } of entries) {
    const alone = await loss(scenario, seeds, fleetOf(1));
    const together = await loss(scenario, seeds, fleetOf(8));
    ratios.push(together / alone);
    console.log(`| ${name} | ${percent(alone)} | ${percent(together)} | ${ratios.at(-1).toFixed(2)} |`);
  }
  const mean = geometricMean(ratios);
  console.log();
  verdict("eight routers' loss against one's", times(mean), "1.2×", mean <= 1.2);
}

async function rebates() {
  const captured = await rebateCapture(seeds.slice(0, 5));
  verdict("of the best rebate plan's gain", percent(captured), "90%", captured >= 0.9);
}

async function speed() {
  const { pick, route } = await costs();
  verdict("pick() under adaptive against weighted", times(pick), "the same", pick <= 1.05);
  verdict("route under adaptive against weighted", times(route), "1.5×", route <= 1.5);

  const example = parseScenario(
    load(readFileSync(new URL("../examples/scenarios/bad-afternoon.yaml", import.meta.url), "utf8")),
  );
  async function simulatorRate() {
    const start = performance.now();
    const { payments } = await simulate(example, { strategies: ["adaptive"] });
    return (payments * 1000) / (performance.now() - start);
  }
  const { rate } = await sideBySide({ rate: simulatorRate }, 3);
  verdict("simulated payments a second", figure(rate), "200,000", rate >= 200_000);
}

for (const part of only) await parts[part]();
