import type { Command } from "commander";
import type { PaymentTraits } from "../../../payments/types.js";
import type { ChannelExplanation, Explanation } from "../../../router/types.js";
import { type EncodingFlags, encodingOption, examples } from "../options.js";
import {
  channelColumns,
  conversionColumns,
  findingLines,
  percentColumn,
  stateColumn,
} from "../output/channels.js";
import { columns } from "../output/columns.js";
import { rounded } from "../output/figures.js";
import { type OutputFlags, print } from "../output/print.js";
import { paint, plain } from "../output/text.js";
import { addPaymentOptions, type PaymentFlags, paymentFrom } from "../payment-flags.js";
import { withFileOrLiveRouter } from "../routers.js";
import { addStoreOptions, type StoreFlags } from "../store-flags.js";

export function define(command: Command): void {
  command
    .description(
      "Show where a payment could go: each channel's weight, or why it cannot be used. Nothing is recorded.",
    )
    .argument("[file]", "a table file (default: the live table)");
  addPaymentOptions(command).addOption(encodingOption());
  addStoreOptions(command)
    .addHelpText(
      "after",
      examples(
        'explain channels.yaml --amount "19.99 CNY" --method alipay',
        "explain --id order-1 --attribute plan=pro",
      ),
    )
    .action(explain);
}

async function explain(
  file: string | undefined,
  flags: PaymentFlags & StoreFlags & EncodingFlags & OutputFlags,
): Promise<void> {
  const payment = paymentFrom(flags);
  const explanation = await withFileOrLiveRouter(file, flags, (router) => router.explain(payment));
  print(flags, explanation, () => [
    heading(explanation, payment),
    "",
    ...columns(explanation.channels, [
      ...channelColumns,
      stateColumn,
      { title: "Tier", text: ({ tier }) => tier?.toString(), right: true },
      { title: "Weight", text: ({ eligible, weight }) => (eligible ? rounded(weight) : "out"), right: true },
      percentColumn("Share", ({ eligible, share }) => (eligible ? share : undefined)),
      ...conversionColumns,
      { title: "Why", text: why, style: ({ eligible }) => (eligible ? undefined : "dim") },
    ]),
    ...findingLines(explanation.channels),
  ]);
}

function heading({ rule, channels }: Explanation, payment: PaymentTraits | undefined): string {
  const subject = payment ? "this payment" : "a draw with no payment";
  const underRule = rule === undefined ? "" : `, under the rule ${paint("bold", plain(rule))}`;
  return channels.some(({ eligible }) => eligible)
    ? `Channels for ${subject}, in the order that they would be used${underRule}:`
    : `${paint("red", "No channel")} can take ${subject}${underRule}:`;
}

function why({ eligible, reason, steps }: ChannelExplanation): string {
  const factors = steps.map(
    ({ name, value, detail }) => `${name} ${rounded(value)}${detail ? ` (${detail})` : ""}`,
  );
  const saysMore = steps.length > 1 || steps[0]?.detail !== undefined;
  return [reason, eligible && saysMore && factors.join(" × ")].filter(Boolean).join("; ");
}
