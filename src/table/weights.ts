import { memoized } from "../memoized.js";
import { parseFee } from "./fee.js";
import type { Channel, Table } from "./types.js";

/** Keeps a free channel's weight finite. */
const lowestFeePercent = 0.01;

/** Each channel's weight, whatever its status: as given, else 1000 / its fee in percent, else 1. */
export function baseWeights({ channels }: Table): number[] {
  const weightOfFee = memoized((fee: string) => weightOfRate(parseFee(fee).rate));
  return channels.map(({ weight, fee }) => weight ?? (fee === undefined ? 1 : weightOfFee(fee)));
}

/** Whether the weights come from the fees. */
export function hasDerivedWeights({ channels }: Table): boolean {
  return channels.some(({ weight, fee }) => weight === undefined && fee !== undefined);
}

export function weightOfRate(feeRate: number): number {
  // Rounding gives back the percentage as typed: 0.0055 * 100 is 0.5499999999999999.
  const percent = Number((feeRate * 100).toPrecision(15));
  return 1000 / Math.max(percent, lowestFeePercent);
}

/** Weights go on all channels or on none, so setting one first gives the others their present weights. */
export function weightedChannels(table: Table): Channel[] {
  const weights = baseWeights(table);
  return table.channels.map((channel, index) => ({ ...channel, weight: weights[index] }));
}
