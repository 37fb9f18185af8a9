import type { Table } from "../../table/types.js";
import { quote } from "../../table/wording.js";
import { hasOrders } from "./feedback.js";
import { RETRY_WITHIN_MS } from "./first-attempts.js";
import type { Attempt } from "./log.js";
import type { LoggedChannel, StrategyEstimate } from "./result.js";

/** Below either of these, the estimate rests on a few heavily weighted payments, and its interval is unreliable. */
const THIN = { payments: 200, part: 0.05 };
/** A smaller part of the payments is not worth a warning. */
const NOTICEABLE = 0.005;

export function assumptionsOf(payments: Attempt[], table: Table | undefined): string[] {
  return [
    howChancesAreFound(payments),
    "A channel's success rate does not depend on how much traffic it gets, and payments do not affect one another.",
    `Only first attempts count, so no payment counts twice. ${howRetriesAreFound(payments)}`,
    "A strategy learns only from logged outcomes of the channel it chose, so it learns more slowly than it would live.",
    ...(hasOrders(payments) && payments.every(({ payerMs }) => payerMs === undefined)
      ? [
          "Paid orders were paid at once, which makes quality and adaptive look better than they are. Give their times with --paid-column.",
        ]
      : []),
    table
      ? "The table was in force throughout. Its caps, rate limits and rebates are ignored."
      : "With no --table, weights are the log's own shares, and a payment goes only to channels that the log used for similar payments.",
  ];
}

function howChancesAreFound(payments: Attempt[]): string {
  const estimated =
    "channels only by method, currency, country, amount and time. If your routing used other columns, name them with --segment.";
  const logged = payments.filter(({ chance }) => chance !== undefined).length;
  if (logged === 0) return `The log chose ${estimated}`;
  const stored = "Each channel had the chance that the log has stored for it.";
  return logged === payments.length ? stored : `${stored} Where there is none, the log chose ${estimated}`;
}

function howRetriesAreFound(payments: Attempt[]): string {
  if (payments.some(({ paymentId }) => paymentId !== undefined))
    return "A retry is a row with an earlier row's id.";
  if (payments.every(({ amount }) => amount === undefined))
    return "With no ids or amounts, each row is a payment.";
  return `With no ids, a retry is the same amount and segment within ${RETRY_WITHIN_MS / 60_000} minutes of a failure.`;
}

export function* warningsOf(
  strategies: StrategyEstimate[],
  channels: LoggedChannel[],
  payments: number,
  table: Table | undefined,
): Generator<string> {
  const known = new Set((table?.channels ?? channels).map(({ id }) => id));
  const unknown = channels.filter(({ id }) => !known.has(id)).map(({ id }) => quote(id));
  if (unknown.length > 0) yield `The table lacks ${listed(unknown)}, which the log used.`;

  if (channels.every(({ successRate = 1 }) => successRate === 1))
    yield "The log has no failures, so it cannot show which channel succeeds more. A provider's bill lists only what was paid.";

  const loggedShares = new Map(channels.map(({ id, share }) => [id, share]));
  for (const { name, shares, untried, effectivePayments } of strategies) {
    const unrouted = 1 - shares.reduce((sum, { share }) => sum + share, 0);
    if (unrouted >= NOTICEABLE)
      yield `${name}: no channel of the table takes ${part(unrouted)} of the payments, which count as lost.`;
    if (untried >= NOTICEABLE)
      yield `${name}: ${part(untried)} of the payments would go to a channel that the log never tried on similar payments. ` +
        "The interval allows for any success rate on them.";
    if (shares.length === 0 || effectivePayments >= Math.max(THIN.payments, THIN.part * payments)) continue;
    const excess = ({ id, share }: { id: string; share: number }): number =>
      share - (loggedShares.get(id) ?? 0);
    const { id, share } = shares.reduce((most, next) => (excess(next) > excess(most) ? next : most));
    yield `${name}: thin overlap with the log, worth only ${effectivePayments} payments. ` +
      `It would give ${quote(id)} ${part(share)} of the traffic, and the log gave it ${part(loggedShares.get(id) ?? 0)}.`;
  }
}

function part(fraction: number): string {
  return `${(fraction * 100).toFixed(1)}%`;
}

function listed(names: string[]): string {
  return names.length > 5 ? `${names.slice(0, 5).join(", ")} and ${names.length - 5} more` : names.join(", ");
}
