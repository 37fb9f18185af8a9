import { currencyOf, money } from "../../../table/files/channels/cells.js";
import { type DecimalMark, readDecimal } from "../../../table/files/numbers.js";
import type { Cell } from "../../../table/files/rows.js";
import { isCurrency, minorDigits } from "../../../table/money.js";
import { plainText } from "../../../table/text.js";
import { quote, refuse } from "../../../table/wording.js";
import type { Column } from "./columns.js";

export function readCurrency(text: string): string {
  const code = currencyOf(text);
  return isCurrency(code) ? code : refuse(`${quote(text)} is not a currency such as "CNY"`);
}

/** A figure with no currency, or with a sign that stands for several. */
const bareAmount = /^[¥$]? ?([^\p{L}\p{Sc}]+(?:e[+-]?\d+)?)$/iu;

/** Reads an amount into main units. Its currency is the cell's own, else the header's, else the row's. */
export function amountReader(
  column: Column,
  mark: DecimalMark,
): (cell: Cell, ofRow: string | undefined) => { amount: number; currency: string | undefined } {
  const minor =
    /^(分|CENTS?|FEN|MINOR( UNITS)?)$/.test(column.unit ?? "") || /(minor|cents|fee)$/.test(column.name);
  const unit = minor || /^(GROSS|含税)$/.test(column.unit ?? "") ? undefined : column.unit;
  return (cell, ofRow) => {
    const bare = unit === undefined ? bareAmount.exec(plainText(cell.text))?.[1] : undefined;
    const [figure, currency = ofRow] =
      bare === undefined
        ? money(cell, { mark, unit, currency: ofRow, order: undefined }).split(" ")
        : [/^\d+\.\d\d$/.test(bare) && !cell.shrunkBy ? bare : readDecimal({ ...cell, text: bare }, mark)];
    if (figure!.startsWith("-")) refuse(`${quote(cell.text)} is negative: leave refunds out of the log`);
    if (Number(figure) > Number.MAX_SAFE_INTEGER / 10 ** 4) refuse(`${quote(cell.text)} is too large`);
    return { amount: Number(figure) / (minor ? 10 ** (currency ? minorDigits(currency) : 2) : 1), currency };
  };
}

const latencyUnits: [spellings: RegExp, ms: number][] = [
  [/^(MS|MSEC|MILLIS(ECONDS)?|毫秒)$/, 1],
  [/^(S|SECS?|SECONDS|秒)$/, 1000],
  [/^([UΜ]S|MICROS(ECONDS)?|微秒)$/, 0.001],
];

/** In milliseconds. The unit may follow the figure, stand in brackets, or end the header as in `duration_s`. */
export function readLatency(cell: Cell, { title, unit }: Column, mark: DecimalMark): number {
  const own = /\p{L}+$/u.exec(cell.text)?.[0];
  const typed = own?.toUpperCase() ?? unit ?? title.toUpperCase().split(/[ _-]/).at(-1)!;
  const ms = latencyUnits.find(([spellings]) => spellings.test(typed))?.[1];
  if ((own || unit) && !ms) refuse(`the unit ${quote(typed)} is not one of ms, s and us`);
  const latency = Number(
    readDecimal(own ? { ...cell, text: cell.text.slice(0, -own.length).trim() } : cell, mark),
  );
  if (latency < 0) refuse(`${quote(cell.text)} is negative`);
  return latency * (ms ?? 1);
}

export function readChance({ text }: Cell): number {
  const chance = Number(text.replace(",", "."));
  return chance > 0 && chance <= 1
    ? chance
    : refuse(`${quote(text)} is not a probability above 0, such as 0.25`);
}

export function readAttributes({ text }: Cell, { title }: Column): [name: string, value: string][] {
  try {
    return Object.entries(JSON.parse(text)).map(([name, value]) => [name, String(value)]);
  } catch {
    return refuse(`${title} is not a JSON object`);
  }
}

let codeByCountryName: Map<string, string> | undefined;

/** The two-letter code of a country named in English or Chinese. Any other text is kept, in upper case. */
export function readCountry(text: string): string {
  const country = plainText(text).toUpperCase();
  if (/^[A-Z]{2}$/.test(country)) return country;
  codeByCountryName ??= countryNames();
  return codeByCountryName.get(country) ?? country;
}

function countryNames(): Map<string, string> {
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  // Retired codes, such as DD for Germany, have names too.
  const current = codes.filter((code) => new Intl.Locale(`und-${code}`).region === code);
  const namers = ["en", "zh"].map((language) => new Intl.DisplayNames(language, { type: "region" }));
  return new Map(
    namers.flatMap((namer) => current.map((code) => [namer.of(code)!.toUpperCase(), code] as const)),
  );
}
