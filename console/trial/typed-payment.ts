import type { PaydrawError } from "../../src/errors.js";
import type { PaymentTraits } from "../../src/payments/types.js";
import { knownCountry } from "../../src/table/country.js";
import { knownCurrency, parseMoney } from "../../src/table/money.js";
import { flawOf, refuseFormat } from "../../src/table/wording.js";
import { ServiceError } from "../service/request.js";

export type TypedPayment = Partial<
  Record<"merchant" | "amount" | "currency" | "method" | "country" | "attributes", string>
>;

export function readPayment(typed: TypedPayment): { payment?: PaymentTraits; error?: ServiceError } {
  try {
    return { payment: paymentOf(typed) };
  } catch (error) {
    return { error: new ServiceError(400, { problems: [flawOf(error as PaydrawError)] }) };
  }
}

function paymentOf({ merchant, amount, currency, method, country, attributes }: TypedPayment): PaymentTraits {
  const given = (text: string | undefined): string | undefined => text?.trim() || undefined;
  return {
    merchant,
    currency: given(currency) && knownCurrency(currency!.trim()),
    method: given(method),
    country: given(country) && knownCountry(country!.trim()),
    // Never left out: an empty request would be explained as no payment at all, ignoring caps and conditions.
    attributes: Object.fromEntries(given(attributes) ? pairsIn(attributes!).map(readAttribute) : []),
    ...(given(amount) && parseMoney(`${amount} ${currency ?? ""}`.trim())),
  };
}

/** A value may have a slash or a space in it, so a pair ends only where the next name begins. */
function pairsIn(text: string): string[] {
  return text.replace(/[\s,，;；、]+$/, "").split(/[,，;；、]\s*|[\s|/]+(?=[^\s=＝|/]+[=＝])/);
}

function readAttribute(pair: string): [name: string, value: string] {
  const [, name, value] = /^([^=＝]+)[=＝](.+)$/.exec(pair.trim()) ?? [];
  if (!name || !value) refuseFormat(pair, "an attribute", "plan=pro");
  return [name.trim(), value.trim()];
}
