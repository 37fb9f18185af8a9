import { parseFee } from "../../table/fee.js";
import type { Table } from "../../table/types.js";
import type { Costs } from "./doubly-robust.js";
import { type Attempt, minorAmount, paid } from "./log.js";

export function costsOf(table: Table, payments: Attempt[]): Costs {
  const fees = new Map(
    table.channels.map(({ id, fee }) => [id, fee === undefined ? undefined : parseFee(fee)]),
  );
  // Amounts in several currencies cannot be added, so then each payment counts once.
  const { currency } = payments[0]!.segment;
  const byAmount = payments.every(
    ({ amount, segment }) => amount !== undefined && segment.currency === currency,
  );
  return {
    volume: ({ amount }) => (byAmount ? amount! : 1),
    feeRate(channel: string, payment: Attempt): number {
      const fee = fees.get(channel);
      if (fee?.fixed === undefined) return fee?.rate ?? Number.NaN;
      const amount = fee.fixed.currency === payment.segment.currency ? minorAmount(payment) : undefined;
      return amount === undefined ? Number.NaN : fee.rate + fee.fixed.amount / Math.max(amount, 1);
    },
  };
}

/** What the log's own choices cost, as a part of the successful volume. */
export function loggedFeeRate(payments: Attempt[], costs: Costs): number | undefined {
  let volume = 0;
  let fees = 0;
  for (const payment of payments.filter(paid)) {
    volume += costs.volume(payment);
    fees += costs.volume(payment) * costs.feeRate(payment.channel, payment);
  }
  return Number.isFinite(fees / volume) ? fees / volume : undefined;
}
