import type { Figure, Summary } from "../../simulate/report/page.js";
import type { Amounts, Run, Simulation } from "../../simulate/result.js";
import { counted, grouped, money, percent } from "./figures.js";

const figures: Figure[] = [
  { title: "Success", text: ({ successRate }) => percent(successRate) },
  { title: "Fees", text: ({ fees }) => sums(fees) },
  { title: "Rebates", text: ({ rebates }) => sums(rebates) },
  { title: "Unrouted", text: ({ unrouted }) => (unrouted > 0 ? grouped(unrouted) : "") },
  { title: "Payments lost", text: ({ name, lost }) => (name === "oracle" ? "" : grouped(lost)) },
  { title: "Money lost", text: ({ moneyLost }) => sums(moneyLost) },
];

export function summaryOf(simulation: Simulation): Summary {
  const runs: Run[] = [...simulation.strategies, simulation.oracle];
  return {
    scope: scopeOf(simulation),
    note: "Losses are against the oracle, an ideal router that knows each channel's true success rate. Each payment is tried once.",
    runs,
    figures: figures.filter(({ text }) => runs.some((run) => text(run) !== "")),
  };
}

/** "360,000 payments over 2 hours, seed 1." */
function scopeOf({ payments, durationMs, seed }: Simulation): string {
  const units = { day: 86_400_000, hour: 3_600_000, minute: 60_000 };
  const [unit, ms] = Object.entries(units).find(([, ms]) => durationMs % ms === 0) ?? ["second", 1000];
  return `${counted(payments, "payment")} over ${counted(durationMs / ms, unit)}, seed ${seed}.`;
}

function sums(amounts: Amounts): string {
  return Object.entries(amounts)
    .filter(([, amount]) => amount !== 0)
    .map(([currency, amount]) => money(amount, currency))
    .join(" + ");
}
