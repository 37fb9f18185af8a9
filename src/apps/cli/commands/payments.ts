import type { Command } from "commander";
import { limits } from "../../../limits.js";
import type { AttentionReason, InterventionView, PaymentPage, PaymentView } from "../../../payments/types.js";
import { CommandError } from "../failure.js";
import { examples, wholeNumber } from "../options.js";
import { columns } from "../output/columns.js";
import { counted, moment, money } from "../output/figures.js";
import { type OutputFlags, print } from "../output/print.js";
import { paint, plain } from "../output/text.js";
import { withLiveRouter } from "../routers.js";
import { addSearchOptions, type SearchFlags, searchFrom } from "../search-flags.js";
import { addStoreOptions, type StoreFlags } from "../store-flags.js";

interface Flags extends StoreFlags, OutputFlags, SearchFlags {
  limit?: number;
  after?: string;
}

const meanings: Record<PaymentView["state"], string> = {
  open: "money may yet move, so query the provider before paying again",
  paid: "the money moved",
  stopped: "it was refused, and may be tried again on the same channel only",
  free: "no money moved, and it may go to another channel",
};

const concerns: Record<AttentionReason, string> = {
  doublePayment: "paid more than once",
  wrongAmount: "paid with a wrong amount",
  overdue: "overdue",
};

export function define(command: Command): void {
  command
    .description(
      "Look one payment up, or list those that pass the filters. With no filter, list the unsettled ones.",
    )
    .argument("[id]", "the payment's id")
    .option("-n, --limit <count>", "how many to list (default: 100)", wholeNumber(1, limits.paymentsPerPage))
    .option("--after <cursor>", "go on from where the last list ended");
  addStoreOptions(addSearchOptions(command))
    .addHelpText(
      "after",
      examples("payments --redis redis://127.0.0.1:6379", "payments order-1", "payments --attention"),
    )
    .action(payments);
}

async function payments(id: string | undefined, flags: Flags): Promise<void> {
  const { merchant, ...filters } = searchFrom(flags);
  const isSearch = Object.values(filters).some((filter) => filter !== undefined);
  if (id === undefined) {
    const search = { ...filters, merchant, open: !isSearch, after: flags.after, limit: flags.limit };
    const page = await withLiveRouter(flags, (router) => router.payments(search));
    const noun = isSearch ? "matching payment" : "unsettled payment";
    return print(flags, page, () => pageLines(page, noun));
  }
  if (isSearch) throw new CommandError("usage", "give a payment's id or filters, not both");
  const payment = await withLiveRouter(flags, (router) => router.payment({ paymentId: id, merchant }));
  print(flags, payment, () => paymentLines(payment));
}

function pageLines({ payments, next }: PaymentPage, noun: string): string[] {
  if (payments.length === 0) return [`No ${noun}s.`];
  const rows = payments.map((payment) => ({
    payment,
    shown: payment.attempts.findLast(({ open }) => open) ?? payment.attempts.at(-1)!,
  }));
  return [
    ...columns(rows, [
      { title: "Payment", text: ({ payment }) => payment.id, style: () => "bold" },
      { title: "Merchant", text: ({ payment }) => payment.merchant },
      { title: "Amount", text: ({ payment }) => amountOf(payment), right: true },
      { title: "Method", text: ({ payment }) => payment.method },
      { title: "Channel", text: ({ shown }) => shown.channel },
      { title: "Routed", text: ({ shown }) => moment(shown.at) },
      { title: "Last report", text: ({ shown }) => shown.outcome ?? "none" },
      { title: "Needs attention", text: ({ payment }) => attentionOf(payment), style: () => "yellow" },
    ]),
    "",
    `${counted(payments.length, noun)}.${next ? ` For more, add: --after ${plain(next)}` : ""}`,
  ];
}

function paymentLines(payment: PaymentView): string[] {
  const { id, state, method, country, attempts, refunds = [], interventions = [] } = payment;
  const traits = [amountOf(payment), method, country].filter(Boolean).join(", ");
  return [
    `${paint("bold", plain(id))}${traits && ` (${plain(traits)})`} is ${paint("bold", state)}: ${meanings[state]}.`,
    "",
    ...columns(attempts, [
      { title: "Attempt", text: ({ attempt }) => String(attempt), right: true },
      { title: "Channel", text: ({ channel }) => channel },
      { title: "Amount", text: amountOf, right: true },
      { title: "Routed", text: ({ at }) => moment(at) },
      { title: "Last report", text: ({ outcome }) => outcome ?? "none" },
      { title: "Code", text: ({ code }) => code },
      { title: "Reference", text: ({ reference }) => reference },
      { title: "Reserved until", text: ({ reservedUntil }) => reservedUntil && moment(reservedUntil) },
    ]),
    "",
    ...attempts.map(({ attempt, reason }) => plain(`${attempt}. ${reason}`)),
    ...refunds.map(({ id, amount, reference, at }) => {
      const { currency } = attempts.find((it) => it.reference === reference)!;
      return plain(`Refund ${id} of ${amountOf({ amount, currency })} was recorded at ${moment(at)}.`);
    }),
    ...interventions.map(interventionLine),
    ...(payment.attention ? [paint("yellow", `It needs attention: it is ${attentionOf(payment)}.`)] : []),
  ];
}

function interventionLine({ by, at, outcome, note }: InterventionView): string {
  const action = outcome ? `settled an attempt as ${outcome}` : "marked it as dealt with";
  return plain(`${by} ${action} at ${moment(at)}${note ? `: ${note}` : "."}`);
}

function attentionOf({ attention }: PaymentView): string | undefined {
  return attention?.map((reason) => concerns[reason]).join(" and ");
}

function amountOf({ amount, currency }: Pick<PaymentView, "amount" | "currency">): string | undefined {
  return amount === undefined || currency === undefined ? currency : money(amount, currency);
}
