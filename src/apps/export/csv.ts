import { minorDigits } from "../../table/money.js";

/** A row's cells by their headers. Users' text must come through `textCell`. */
export type CsvColumns<Row> = Record<string, (row: Row) => string | number | undefined>;

/** Without a byte order mark, Excel takes the file to be in the system's code page, which in China is GBK. */
export function csvHeader<Row>(columns: CsvColumns<Row>): string {
  return `\ufeff${Object.keys(columns).join()}\r\n`;
}

export function csvRows<Row>(columns: CsvColumns<Row>, rows: Row[]): string {
  const cells = Object.values(columns);
  return rows.map((row) => `${cells.map((cell) => cell(row)).join()}\r\n`).join("");
}

/** In some regions a spreadsheet splits cells at a semicolon or a tab. */
const NEEDS_QUOTES = /[",;\t\r\n]/;
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/;
const DATE_WORD =
  "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?|[ap]m|[年月日时分秒]";
/**
 * Text that a spreadsheet would convert, such as 007, ¥100, (100), MAR-27 or 3月1日. A formula holds at most 255
 * characters.
 */
const NUMBER_OR_DATE = new RegExp(
  String.raw`^(?=.{1,251}$)(?=.*\p{Nd})([\p{Nd}\p{Sc}\p{Zs}.,:/%()e+-]|${DATE_WORD})+$`,
  "iu",
);
const SHOWN_AS_TYPED = /^[1-9]\d{0,10}$/;

/** Users' text, such that a spreadsheet neither runs it as a formula nor rounds it as a number. */
export function textCell(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  if (FORMULA.test(text)) return quoted(`'${text}`);
  if (NUMBER_OR_DATE.test(text) && !SHOWN_AS_TYPED.test(text)) return quoted(`="${text}"`);
  return NEEDS_QUOTES.test(text) ? quoted(text) : text;
}

function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** Minor units as main ones, such as 19.90 for 1990 CNY, which is how a spreadsheet's user reads money. */
export function moneyCell(amount: number | undefined, currency: string | undefined): string | undefined {
  if (amount === undefined) return undefined;
  const digits = currency === undefined ? 0 : minorDigits(currency);
  const padded = String(amount).padStart(digits + 1, "0");
  return digits === 0 ? padded : `${padded.slice(0, -digits)}.${padded.slice(-digits)}`;
}
