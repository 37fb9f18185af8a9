import { type Command, InvalidArgumentError, Option } from "commander";
import type { PaymentTraits } from "../../payments/types.js";
import { type Money, parseMoney } from "../../table/money.js";

export interface PaymentFlags {
  id?: string;
  merchant?: string;
  amount?: Money;
  currency?: string;
  method?: string;
  country?: string;
  attribute?: [string, string][];
  channels?: string[];
  stickyKey?: string;
}

export function addPaymentOptions(command: Command): Command {
  return command
    .option("--id <id>", "the payment's id, from which its channel is drawn")
    .option("--merchant <id>", "its merchant, on a table that names merchants")
    .option("--amount <money>", 'in main units, with its currency: "19.99 CNY"', parseAmount)
    .addOption(new Option("--currency <code>", "for a payment without an amount").conflicts("amount"))
    .option("--method <method>", "such as alipay or card")
    .option("--country <code>", "such as CN")
    .option("--attribute <key=value>", "may be given more than once", addAttribute)
    .option("--channels <ids>", "only these, with commas between", (ids) =>
      ids.split(",").map((id) => id.trim()),
    )
    .option("--sticky-key <key>", "draw from this key in place of the id");
}

/** Undefined when no flag describes a payment. */
export function paymentFrom(flags: PaymentFlags): PaymentTraits | undefined {
  const { id, merchant, amount, currency, method, country, attribute, channels, stickyKey } = flags;
  const attributes = attribute && Object.fromEntries(attribute);
  const payment = { id, merchant, currency, method, country, attributes, channels, stickyKey, ...amount };
  return Object.values(payment).some((value) => value !== undefined) ? payment : undefined;
}

function parseAmount(text: string): Money {
  try {
    return parseMoney(text);
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
}

function addAttribute(text: string, earlier: [string, string][] = []): [string, string][] {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as key=value.");
  return [...earlier, [text.slice(0, equals), text.slice(equals + 1)]];
}
