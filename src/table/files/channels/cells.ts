import { ALL_MERCHANTS } from "../../merchants.js";
import { isCurrency, knownCurrency } from "../../money.js";
import { plainText, splitList } from "../../text.js";
import { quote, refuse, refuseFormat } from "../../wording.js";
import { type DateOrder, inZoneOf, offsetOfUnit, readDate } from "../dates.js";
import { type DecimalMark, readDecimal } from "../numbers.js";
import type { Cell } from "../rows.js";

/** What the rest of the sheet says about how to read one cell. */
export interface Context {
  /** From the column's header, such as "%" or "CNY". */
  unit: string | undefined;
  /** The row's currency, if it lists just one. */
  currency: string | undefined;
  mark: DecimalMark;
  order: DateOrder;
  /** Every weight is written as a percentage. */
  percentWeights?: boolean;
}

/** Converts a cell to the spelling that the table's schema takes, or refuses it. */
export type CellReader = (cell: Cell, context: Context) => unknown;

const percentUnits: Record<string, string> = {
  "%": "%",
  "IN %": "%",
  PERCENT: "%",
  百分比: "%",
  "‰": "‰",
  BP: "bps",
  BPS: "bps",
};
const currencyWords: Record<string, string> = {
  元: "CNY",
  人民币: "CNY",
  RMB: "CNY",
  美元: "USD",
  欧元: "EUR",
  "€": "EUR",
  港币: "HKD",
  港元: "HKD",
  英镑: "GBP",
  "£": "GBP",
  US$: "USD",
  HK$: "HKD",
  "CN¥": "CNY",
  "JP¥": "JPY",
  日元: "JPY",
  LEK: "ALL",
};
const currenciesOfSign: Record<string, string[]> = {
  "¥": ["CNY", "JPY"],
  $: "USD ARS AUD CAD CLP COP HKD MXN NZD SGD TWD".split(" "),
};

const everything =
  /^(|\*|n\/a|(all|any)( (payment )?(methods?|countr(y|ies)|currenc(y|ies)))?|global|worldwide|(支持)?(全部?|所有|任意|任何|不限)(支持|(支付)?方式|国家|地区|币种|货币)?|全球|通用|均可|都可以?|均支持|都支持)$/i;
/** These mean "no limit" only in a limit's column. As a weight or a list, "none" would mean the opposite. */
const noLimit = /^(none|n\/a)$/i;

export function text(cell: Cell): string {
  return cell.text;
}

export function id({ text, kind }: Cell): string {
  const mangled = kind === "text" ? /^\d+(\.\d+)?e[+-]\d+$|^\d+\.0+$/i : /^\d{16,}$/;
  if (kind === "date" || kind === "percent" || mangled.test(text))
    refuse(
      `${quote(text)} looks like an id that a spreadsheet has changed: format the column as text and type it again`,
      "mangled_id",
      { text },
    );
  if (/^(nan|n\/a|null|-?inf(inity)?)$/i.test(text))
    refuse(`${quote(text)} stands for a missing value, not an id`, "missing");
  return text;
}

/** A channel marked for all merchants takes everybody's money, so a word that could be a merchant's id is refused. */
export function merchants(cell: Cell): string[] {
  const { text } = cell;
  if (/^(\*|(全部|所有)(商户)?|all merchants)$/i.test(plainText(text))) return [ALL_MERCHANTS];
  if (/^(all|any)$/i.test(text))
    refuse(`${quote(text)} could be one merchant or all of them: write "*" for all`, "bad_format", {
      text,
      example: "*",
    });
  if (/^\d{1,3}(,\d{3})+$/.test(text))
    refuse(
      `${quote(text)} could be one id or several: leave the commas out, or put a space after each`,
      "mangled_id",
      { text },
    );
  return id(cell)
    .split(/[,，;；、\n]/)
    .flatMap((item) => item.trim() || []);
}

/** As in "100/second", "6000 per minute" or "100笔/秒". The period may stand in the header instead. */
export function rateLimit(
  cell: Cell,
  { mark, unit = "" }: Context,
): { per: string; count: string } | undefined {
  if (noLimit.test(cell.text)) return undefined;
  const [, figure = "", typed = ""] = /^([\d,.]*)(.*)$/s.exec(plainText(cell.text))!;
  const period = (typed.trim() || unit).replace(/^[笔次单]?\s*(\/|per |a |每)?\s*/i, "");
  const per = /^(s|sec|second|[tq]ps|秒)$/i.test(period)
    ? "second"
    : /^(min|minute|分钟?)$/i.test(period) && "minute";
  if (!per || figure === "") refuseFormat(cell.text, "a rate", "100/second", "6000/minute");
  return { per, count: readDecimal({ ...cell, text: figure }, mark) };
}

/** "All" leaves the key out. Taken for a method's name, it would match no payment. */
export function list({ text }: Cell): string[] | undefined {
  if (everything.test(plainText(text))) return undefined;
  if (/^none$|\b(except|excluding|all but)\b|除|不含|不支持/i.test(text))
    refuse(`${quote(text)} does not list what the channel takes: name each, or write "any"`, "bad_format", {
      text,
      example: "alipay, card",
    });
  return splitList(text);
}

export function currencies(cell: Cell): string[] | undefined {
  if (cell.text === "ALL")
    refuse('"ALL" could mean any currency or the Albanian lek: write "any" or "lek"', "bad_format", {
      text: cell.text,
      example: "CNY, USD",
    });
  return list(cell)?.flatMap((item) => item.split(/\s+/).map(currencyOf));
}

/** "40%" is a weight of 40, but only among other percentages: beside "0.6" it could be either. */
export function weight(cell: Cell, context: Context): string {
  const text = context.percentWeights ? cell.text.replace(/[%％]$/, "").trim() : cell.text;
  return readDecimal({ ...cell, text }, context.mark, scaleOf(context.unit));
}

export function count(cell: Cell, { mark, unit = "" }: Context): string | undefined {
  if (noLimit.test(cell.text)) return undefined;
  if (!/^([万亿]?[笔次单]?|笔数|PAYMENTS|TRANSACTIONS|ORDERS|COUNT)$/.test(unit))
    refuse(
      `the header's unit ${quote(unit)} is not known: write the whole figure, with no unit`,
      "unknown_unit",
      { text: unit },
    );
  return readDecimal({ ...cell, text: cell.text.replace(/ ?[笔次单]$/, "") }, mark, scaleOf(unit));
}

/** A bare figure takes the header's percent sign. With none, the schema refuses it as ambiguous. */
export function percent(cell: Cell, { unit = "" }: Context): string {
  const bare = /^[\d.,]+$/.test(plainText(cell.text));
  return bare ? cell.text + (percentUnits[unit] ?? "") : cell.text;
}

/** The header may give the unit of either part of "0.6 + 0.30", or of both, as in "fee (% + CNY)". */
export function fee(cell: Cell, context: Context): string {
  const units = context.unit?.split("+").map(withoutPerPayment) ?? [];
  const ofRate = { ...context, unit: units.find((unit) => unit in percentUnits) };
  const ofFixed = {
    ...context,
    unit: units.find((unit) => /^[¥$]$/.test(unit) || isCurrency(currencyOf(unit))),
  };
  const parts = plainText(cell.text).split("+").map(withoutPerPayment);
  const isRate = (part: string): boolean => /[%‰]|bps?$/i.test(part);
  // With no sign on either part, a bare figure is the rate if it comes first, unless it is alone under a currency.
  const firstIsRate = !parts.some(isRate) && (parts.length > 1 || !ofFixed.unit || ofRate.unit !== undefined);
  return parts
    .map((text, index) => {
      const asRate =
        isRate(text) || !/\d/.test(text) || (index === 0 && firstIsRate && /^-?[\d.,]+$/.test(text));
      return asRate ? percent({ ...cell, text }, ofRate) : money({ ...cell, text }, ofFixed);
    })
    .join(" + ");
}

function withoutPerPayment(text: string): string {
  return text
    .replace(/\/ ?(笔|txn|transaction|payment) ?$|每笔|per (txn|transaction|payment) ?$/i, "")
    .trim();
}

export function amountLimit(cell: Cell, context: Context): string | undefined {
  return noLimit.test(cell.text) ? undefined : money(cell, context);
}

export function money(cell: Cell, { mark, unit, currency: ofRow }: Context): string {
  const [, before, figure, after] =
    /^([^\d\s.,+-]*) ?([+-]?[\d.,](?:[\d.,' ’]*\d)?(?:E\+\d+)?(?: ?[万亿])?) ?(\D*)$/.exec(
      plainText(cell.text),
    ) ?? [];
  if (figure === undefined || (before && after)) refuseFormat(cell.text, "an amount", "19.99 CNY");
  // ¥ and $ each stand for several currencies, so the header or the row has to say which.
  const own = (before || after)?.replace(/^[¥$]$/, "");
  // A header's 万元 is for bare figures only: "5000 CNY" under it is 5000.
  const amount = readDecimal({ ...cell, text: figure }, mark, own ? undefined : scaleOf(unit));
  const ofHeader = unit?.replace(/^[万亿]|^[¥$]$/, "");
  if (!own && ofHeader && !isCurrency(currencyOf(ofHeader)))
    refuse(
      `the header's unit ${quote(unit!)} is not a currency: write it as in "(CNY)" or "(万元)"`,
      "unknown_unit",
      { text: unit! },
    );
  const currency = own || ofHeader || ofRow;
  if (!currency)
    refuse(
      `${quote(cell.text)} needs its currency, in the cell ("${amount} CNY") or the header ("(CNY)")`,
      "needs_currency",
      { text: cell.text },
    );
  // "$50" in a row that takes CNY is not 50 CNY.
  const sign = /[¥$]/.exec(`${before}${after}${own ? "" : unit}`)?.[0];
  if (!own && sign && !currenciesOfSign[sign]!.includes(currencyOf(currency)))
    refuse(
      `${quote(cell.text)} is in ${sign}, which is not ${currencyOf(currency)}: write its currency's code`,
      "needs_currency",
      { text: cell.text },
    );
  return `${amount} ${knownCurrency(currencyOf(currency))}`;
}

export function instant(cell: Cell, { order, unit }: Context): string {
  return inZoneOf(unit, readDate(cell, order));
}

export function hours({ text }: Cell, { unit }: Context): string | undefined {
  if (
    /^(全天候?|全时段|(全天)?(24|7 ?[x×*] ?24) ?(h|hrs|hours|小时)|24 ?[x×*/] ?7|7 ?[x×*] ?24|always( open)?|all day|any ?time)$/i.test(
      plainText(text),
    )
  )
    return undefined;
  if (offsetOfUnit(unit))
    refuse(
      "hours are in the table's timezone: give it in a timezone column, and not in this header",
      "needs_timezone",
    );
  return text;
}

export function yesOrNo({ text }: Cell): true | undefined {
  if (/^(yes|y|true|1|x|是|✓|✔|√)$/i.test(plainText(text))) return true;
  return /^(no|n|false|0|否)$/i.test(plainText(text))
    ? undefined
    : refuse(`${quote(text)} is neither yes nor no`, "not_one_of", { text, choices: "yes, no, 是, 否" });
}

export function currencyOf(word: string): string {
  const upper = plainText(word).toUpperCase();
  return currencyWords[upper] ?? upper;
}

/** Under a header such as "(万元)", figures count in ten thousands. */
function scaleOf(unit: string | undefined): string | undefined {
  return unit?.match(/^[万亿]/)?.[0];
}
