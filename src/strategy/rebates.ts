import type { Clock } from "../clock.js";
import type { Measurements } from "../measurement/measurements.js";
import type { RebateStatus, StrategyContext } from "./strategy.js";
import { rebateRate, type Terms } from "./terms.js";

/** What strategies are made from. */
export interface Basis {
  context: StrategyContext;
  terms: Terms[];
  measurements: Measurements;
  clock: Clock;
  /** Call on reading the measurements, to be sure of a `weightsChanged` when they next change. */
  watch(): void;
}

/** `capacity` is the most that the channel could still take this month. Left out: what it will at its pace. */
export function rebateStatus(
  { context, measurements, clock }: Basis,
  { id, rebates }: Terms,
  capacity = 0,
): RebateStatus | undefined {
  if (!rebates) return undefined;
  const { currency, tiers } = rebates;
  const now = clock.now();
  const left = Math.max(0, context.month().end - now);
  const volume = context.volume(id, currency);
  const forecast = volume + Math.round(measurements.flows.pace(currency, now, id) * left);
  const status: RebateStatus = { currency, volume, forecast, rate: rebateRate(tiers, volume) };
  const next = tiers.find(({ from }) => from > volume);
  if (next) status.next = { ...next, reachable: next.from <= Math.max(forecast, volume + capacity) };
  return status;
}
