import { shiftDecimal } from "./decimal.js";
import { plainText } from "./text.js";
import { quote, refuse, refuseFormat } from "./wording.js";

export interface Money {
  /** In minor units. */
  amount: number;
  currency: string;
}

/** ISO 4217 by digits of the minor unit. `Intl` is no source for these: it rounds IDR, COP and others to 0. */
const codesByDigits = {
  0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
  2:
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF " +
    "CHE CHF CHW CNY COP COU CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD " +
    "HKD HNL HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT " +
    "MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR " +
    "SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU " +
    "UZS VED VES WST XAD XCD XCG YER ZAR ZMW ZWG",
  3: "BHD IQD JOD KWD LYD OMR TND",
  4: "CLF UYW",
};

const digitsByCode = new Map(
  Object.entries(codesByDigits).flatMap(([digits, codes]) =>
    codes.split(" ").map((code) => [code, Number(digits)] as const),
  ),
);

/** Whether this is an ISO 4217 code, in upper case. */
export function isCurrency(code: string): boolean {
  return digitsByCode.has(code);
}

export function minorDigits(currency: string): number {
  return (
    digitsByCode.get(currency) ??
    refuse(
      `${quote(currency)} is not an ISO 4217 currency${currency === "RMB" ? '; write "CNY"' : ""}`,
      "unknown_currency",
      { text: currency },
    )
  );
}

/** The code in upper case. Refuses one that is not ISO 4217. */
export function knownCurrency(text: string): string {
  const code = plainText(text).toUpperCase();
  minorDigits(code);
  return code;
}

/** Reads "19.99 CNY", "CNY 19.99" or "1,000,000 CNY". */
export function parseMoney(text: string): Money {
  const plain = plainText(text).toUpperCase();
  const [, before, figure, after] = /^(?:([A-Z]{3}) ?)?(-?[\d.,]+)(?: ?([A-Z]{3}))?$/.exec(plain) ?? [];
  const currency = before ?? after;
  if (figure === undefined || (before && after)) refuseFormat(text, "an amount", "19.99 CNY");
  if (currency === undefined)
    refuse(`${quote(text)} needs its currency, as in "${figure.slice(0, 20)} CNY"`, "needs_currency", {
      text,
    });
  if (figure.startsWith("-")) refuse(`${quote(text)} is negative`, "negative", { text });

  const digits = minorDigits(currency);
  // Where a currency has three decimals, the comma in "1,000" could be a decimal one.
  const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(figure) && (digits < 3 || !/^\d+,\d+$/.test(figure));
  const decimal = grouped ? figure.replaceAll(",", "") : figure;
  if (!/^\d+(\.\d+)?$/.test(decimal))
    refuse(`${quote(text)} is unclear: write it as in "1234.50 ${currency}"`, "bad_format", {
      text,
      example: "1234.50 CNY",
    });

  const minor = shiftDecimal(decimal, digits);
  // Spare zeros are harmless, except in "1.000", which is a thousand in much of the world.
  if (minor.includes(".") || (digits < 3 && /^[1-9]\d{0,2}\.\d{3}$/.test(figure)))
    refuse(`${quote(text)} has too many decimals: ${currency} has ${digits || "none"}`, "too_many_decimals", {
      text,
      currency,
      digits,
    });
  if (!Number.isSafeInteger(Number(minor)))
    refuse(`${quote(text)} is too large to count exactly`, "too_large", { text });
  return { amount: Number(minor), currency };
}

/** "19.90 CNY", and "50000 CNY" for a whole amount. */
export function formatMoney({ amount, currency }: Money): string {
  const digits = minorDigits(currency);
  const [whole, fraction] = shiftDecimal(Math.abs(amount).toFixed(0), -digits).split(".");
  return `${amount < 0 ? "-" : ""}${whole}${fraction ? `.${fraction.padEnd(digits, "0")}` : ""} ${currency}`;
}
