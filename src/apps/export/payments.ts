import { limits } from "../../limits.js";
import { refundedOf } from "../../payments/record.js";
import type { AttemptView, PaymentSearch, PaymentView } from "../../payments/types.js";
import type { Router } from "../../router/types.js";
import { wallClock } from "../../table/calendar.js";
import { type CsvColumns, csvHeader, csvRows, moneyCell, textCell } from "./csv.js";

export const exportFormats = ["csv", "jsonl"] as const;
export type ExportFormat = (typeof exportFormats)[number];

type ExportFilter = Omit<PaymentSearch, "after" | "limit" | "newestFirst">;

/** A page is kept short, since the process routes no payments while it formats one. */
const PAGE = limits.paymentsPerPage / 4;

interface ExportPage {
  text: string;
  payments: PaymentView[];
  /**
   * From 0 to 1. Stores cannot count a search's results, so this is measured in time from the first payment to the
   * last.
   */
  done: number;
}

interface Row {
  payment: PaymentView;
  attempt: AttemptView;
}

/**
 * The export's text, a page at a time and oldest first: a CSV row for each attempt, or a JSON line for each
 * payment. It ends with the payments routed by the time that it began, however fast new ones come.
 */
export async function* exportPayments(
  router: Router,
  filter: ExportFilter,
  format: ExportFormat,
  timezone: string | undefined,
): AsyncGenerator<ExportPage> {
  const columns = csvColumns(timezone);
  const [newest] = (await router.payments({ ...filter, newestFirst: true, limit: 1 })).payments;
  const to = newest ? routedAt(newest) : filter.to;
  let from: number | undefined;
  let after: string | undefined;
  do {
    const { payments, next } = await router.payments({ ...filter, to, after, limit: PAGE });
    const header = format === "csv" && after === undefined ? csvHeader(columns) : "";
    const text =
      format === "csv" ? csvRows(columns, payments.flatMap(rowsOf)) : payments.map(jsonLine).join("");
    from ??= payments[0] && routedAt(payments[0]);
    const done = next && newest ? (routedAt(payments.at(-1)!) - from!) / (routedAt(newest) - from! + 1) : 1;
    yield { text: header + text, payments, done };
    after = next;
  } while (after !== undefined);
}

function routedAt({ attempts }: PaymentView): number {
  return Date.parse(attempts[0]!.at);
}

function jsonLine(payment: PaymentView): string {
  return `${JSON.stringify(payment)}\n`;
}

function rowsOf(payment: PaymentView): Row[] {
  return payment.attempts.map((attempt) => ({ payment, attempt }));
}

function csvColumns(timezone: string | undefined): CsvColumns<Row> {
  const local = wallClock(timezone);
  return {
    payment_id: ({ payment }) => textCell(payment.id),
    merchant: ({ payment }) => textCell(payment.merchant),
    attempt: ({ attempt }) => attempt.attempt,
    reference: ({ attempt }) => textCell(attempt.reference),
    channel: ({ attempt }) => textCell(attempt.channel),
    routed_at: ({ attempt }) => local(Date.parse(attempt.at)),
    outcome: ({ attempt }) => attempt.outcome ?? "unreported",
    answered_at: ({ attempt: { answeredAt } }) => answeredAt && local(Date.parse(answeredAt)),
    amount: ({ attempt }) => moneyCell(attempt.amount, attempt.currency),
    currency: ({ attempt }) => attempt.currency,
    fee: ({ attempt }) => moneyCell(attempt.fee, attempt.currency),
    refunded: ({ payment, attempt }) =>
      payment.refunds && moneyCell(refundedOf(payment, attempt), attempt.currency),
    method: ({ attempt }) => textCell(attempt.method),
    country: ({ attempt }) => textCell(attempt.country),
    attributes: ({ attempt: { attributes } }) => textCell(attributes && JSON.stringify(attributes)),
    code: ({ attempt }) => textCell(attempt.code),
    provider_id: ({ attempt }) => textCell(attempt.providerId),
    table_version: ({ attempt }) => attempt.why?.version,
    rule: ({ attempt }) => textCell(attempt.why?.rule),
    chance: ({ attempt }) => attempt.why?.chance,
    basis: ({ attempt }) => attempt.why?.basis,
  };
}
