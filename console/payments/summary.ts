import type { PaymentTraits } from "../../src/payments/types.js";
import { money } from "../words/format.js";

/** As in "19.99 CNY · alipay · CN". It is empty for a payment with none of these details. */
export function summary(payment: Omit<PaymentTraits, "expiresAt">): string {
  const { merchant, amount, currency, method, country, attributes = {} } = payment;
  const sum = amount !== undefined && currency ? money(amount, currency) : currency;
  const pairs = Object.entries(attributes).map(([name, value]) => `${name}=${value}`);
  return [merchant, sum, method, country, ...pairs].filter(Boolean).join(" · ");
}
