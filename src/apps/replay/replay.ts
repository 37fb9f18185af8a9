import { limits } from "../../limits.js";
import { hasMerchants } from "../../table/merchants.js";
import { type StrategyName, strategyNames, type Table } from "../../table/types.js";
import { quote, refuse } from "../../table/wording.js";
import { assumptionsOf, warningsOf } from "./caveats.js";
import { costsOf, loggedFeeRate } from "./costs.js";
import { firstAttempts } from "./first-attempts.js";
import { type Attempt, byChannel, successesOf } from "./log.js";
import type { LoggedChannel, Replay, StrategyEstimate } from "./result.js";
import { runStrategy, type Traffic } from "./run-strategy.js";
import { stratify } from "./strata.js";
import { pack, runOnThread } from "./threads.js";

/** A shorter log is done before threads would have started and warmed up. */
const PAYMENTS_FOR_THREADS = 30_000;

export interface ReplayOptions {
  /** Left out: the log's channels, weighted by their shares of it. */
  table?: Table;
  strategies?: readonly StrategyName[];
  seed?: number;
  /** Called now and then, with the part of the whole job that is done, 0 to 1. */
  onProgress?: (done: number, strategy: StrategyName) => void;
}

/** Estimates what each strategy would have done with a log's attempts, which are in order of time. */
export async function replay(attempts: Attempt[], options: ReplayOptions = {}): Promise<Replay> {
  const { strategies = strategyNames } = options;
  const payments = firstAttempts(attempts);
  const channels = loggedChannels(attempts, payments, options.table);
  const table = options.table ?? { channels: channels.map(({ id, payments }) => ({ id, weight: payments })) };
  checkChannels(channels, table);
  if (hasMerchants(table) && payments.some(({ segment }) => segment.merchant === undefined))
    refuse(
      "the table names merchants, so every row of the log needs one: name their column with --merchant-column",
    );

  const costs = costsOf(table, payments);
  const traffic = { payments, strata: stratify(payments), onlyLoggedChannels: !options.table };
  const estimates = await runAll(strategies, table, traffic, options);

  return {
    attempts: attempts.length,
    payments: payments.length,
    from: new Date(attempts[0]!.time).toISOString(),
    to: new Date(attempts.at(-1)!.time).toISOString(),
    channels,
    logged: { successRate: successesOf(payments) / payments.length, feeRate: loggedFeeRate(payments, costs) },
    strategies: estimates,
    warnings: [...warningsOf(estimates, channels, payments.length, options.table)],
    assumptions: assumptionsOf(payments, options.table),
  };
}

async function runAll(
  strategies: readonly StrategyName[],
  table: Table,
  traffic: Traffic,
  { seed = 1, onProgress }: ReplayOptions,
): Promise<StrategyEstimate[]> {
  const packed = strategies.length > 1 && traffic.payments.length >= PAYMENTS_FOR_THREADS && pack(traffic);
  const parts = strategies.map(() => 0);
  const run = async (name: StrategyName, place: number): Promise<StrategyEstimate> => {
    const reportProgress = (done: number): void => {
      parts[place] = done;
      const unfinished = strategies.find((_, other) => parts[other]! < 1) ?? name;
      onProgress?.(parts.reduce((sum, part) => sum + part) / parts.length, unfinished);
    };
    const own = { ...table, strategy: name };
    const estimate = packed
      ? runOnThread({ table: own, traffic: packed, seed }, reportProgress)
      : runStrategy(own, traffic, seed, reportProgress);
    return { name, ...(await estimate) };
  };
  if (packed) return Promise.all(strategies.map(run));
  const estimates: StrategyEstimate[] = [];
  for (const [place, name] of strategies.entries()) estimates.push(await run(name, place));
  return estimates;
}

/** Those of the log and of the table, busiest first. */
function loggedChannels(attempts: Attempt[], payments: Attempt[], table: Table | undefined): LoggedChannel[] {
  const [all, firsts] = [byChannel(attempts), byChannel(payments)];
  const names = new Map(table?.channels.map(({ id, name }) => [id, name]));
  const channels = Array.from(new Set([...all.keys(), ...names.keys()]), (id) => {
    const own = firsts.get(id) ?? [];
    return {
      id,
      name: names.get(id) ?? id,
      attempts: all.get(id)?.length ?? 0,
      payments: own.length,
      share: own.length / payments.length,
      successRate: own.length > 0 ? successesOf(own) / own.length : undefined,
    };
  });
  return channels.sort((a, b) => b.payments - a.payments);
}

function checkChannels(channels: LoggedChannel[], table: Table): void {
  const used = new Set(channels.filter(({ attempts }) => attempts > 0).map(({ id }) => id));
  if (used.size > limits.channels)
    refuse(`the log has more than ${limits.channels} channels: is --channel-column the right one?`);
  if (!table.channels.some(({ id }) => used.has(id)))
    refuse(`no channel of the log, such as ${quote(channels[0]!.id)}, is an id or a name in the table`);
}
