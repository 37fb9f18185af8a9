import { hasOffset, refuseReversedSign } from "../instant.js";
import { plainText } from "../text.js";
import { quote, refuse, refuseFormat } from "../wording.js";
import type { Cell } from "./rows.js";

/** How a file means 01/02/2027. Left out, such a date is refused. */
export type DateOrder = "day-first" | "month-first" | undefined;

const longestDate = 64;
const months = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split(
  " ",
);

const iso = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?Z?)?$/;
const yearLast = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)/;
const spellings = [
  /^(?<year>\d{4}) ?[-/.年] ?(?<month>\d\d?) ?[-/.月] ?(?<day>\d\d?)(?: ?日)?/,
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)/,
  /^(?:[A-Z]+,? )?(?<day>\d\d?)(?:ST|ND|RD|TH|\.)?[- ](?<month>[A-Z]{3,9})\.?[-, ]+(?<year>\d{4})/,
  /^(?:[A-Z]+,? )?(?<month>[A-Z]{3,9})\.? (?<day>\d\d?)(?:ST|ND|RD|TH)?,? (?<year>\d{4})/,
];
const time =
  /^(?:T|,? (?:AT )?)?(上午|下午)? ?(?:(\d\d?)[:时点](\d\d)分?(?::?(\d\d)秒?)?|(\d\d)(\d\d)(\d\d))([.,]\d+)? ?(AM|PM)? ?(?:(Z|UTC|GMT)? ?([+-]\d\d?)?:?(\d\d)?)$/;

/** The order that a file's dates show by a day above 12, if they agree on one. */
export function dateOrderOf(cells: Iterable<Cell>): DateOrder {
  const seen = new Set<DateOrder>();
  for (const { text } of cells) {
    if (iso.test(text)) continue;
    const [, first, , second] = yearLast.exec(plainText(text)) ?? [];
    if (Number(first) > 12) seen.add("day-first");
    if (Number(second) > 12) seen.add("month-first");
  }
  return seen.size === 1 ? [...seen][0] : undefined;
}

/** The order that a header's unit states, as in "Date (dd/mm/yyyy)". */
export function dateOrderOfUnit(unit = ""): DateOrder {
  if (/^DD?\WMM?\WY/.test(unit)) return "day-first";
  return /^MM?\WDD?\WY/.test(unit) ? "month-first" : undefined;
}

/** The offset that a header's unit states, as in "Created (UTC)" or "维护开始(北京时间)". Refuses a zone it cannot place. */
export function offsetOfUnit(unit = ""): string | undefined {
  refuseReversedSign(unit);
  if (/^(北京|中国|BEIJING|CHINA)/.test(unit)) return "+08:00";
  const match = /^(?:UTC|GMT|(?=[+-]))(?: ?([+-])(\d\d?)(?::?(\d\d))?)?$/.exec(unit);
  if (match) return match[1] ? `${match[1]}${twoDigits(match[2]!)}:${match[3] ?? "00"}` : "Z";
  if (
    /^[A-Z]{1,4}T$|^(ASIA|EUROPE|AMERICA|AFRICA|AUSTRALIA|PACIFIC|ATLANTIC|INDIAN|US|ETC)\/|(?<!本地|当地|日期|LOCAL |DATE ?)(时间|TIME)$/.test(
      unit,
    )
  )
    refuse(
      `the header's time zone ${quote(unit)} is unclear: write its offset, as in "(UTC+8)"`,
      "bad_format",
      { text: unit, example: "(UTC+8)" },
    );
  return undefined;
}

/** An ISO time with the offset that its header states, unless it has its own. */
export function inZoneOf(unit: string | undefined, iso: string): string {
  return iso.includes("T") && !hasOffset(iso) ? iso + (offsetOfUnit(unit) ?? "") : iso;
}

/**
 * A date as people write it, in ISO 8601: "2027-02-01", or with a time "2027-02-01T01:00:00" and any offset,
 * ready for `parseInstant`, which checks it against the calendar.
 */
export function readDate({ text }: Cell, order: DateOrder): string {
  if (iso.test(text)) return text.replace(" ", "T");
  const plain = text.length > longestDate ? "" : plainText(text).toUpperCase();
  const date = dateOf(plain, order);
  const clock = date?.rest ? clockOf(date.rest) : "";
  if (!date || clock === undefined) refuseFormat(text, "a date", "2027-02-01 01:00");
  return `${date.year}-${twoDigits(date.month)}-${twoDigits(date.day)}${clock}`;
}

interface DateParts {
  year: string;
  month: string | number;
  day: string;
  rest: string;
}

function dateOf(plain: string, order: DateOrder): DateParts | undefined {
  const numeric = yearLast.exec(plain);
  if (numeric) {
    const [whole, first = "", separator, second = "", year = ""] = numeric;
    // Nobody who writes dates with dots puts the month first.
    const plainlyDayFirst = separator === "." || Number(first) > 12 || Number(first) === Number(second);
    if (!order && !plainlyDayFirst && Number(second) <= 12)
      refuse(
        `${quote(whole)} could have the day or the month first: write it year first, as in 2027-02-01`,
        "bad_format",
        { text: whole, example: "2027-02-01" },
      );
    const [day, month] = plainlyDayFirst || order === "day-first" ? [first, second] : [second, first];
    return { year, month, day, rest: plain.slice(whole.length) };
  }
  for (const spelling of spellings) {
    const match = spelling.exec(plain);
    if (!match) continue;
    const { year = "", month: typed = "", day = "" } = match.groups!;
    const month = Number(typed) || months.findIndex((name) => name.startsWith(typed)) + 1;
    return month > 0 ? { year, month, day, rest: plain.slice(match[0].length) } : undefined;
  }
  return undefined;
}

function clockOf(plain: string): string | undefined {
  const match = time.exec(plain);
  if (!match) return undefined;
  const [hour, minute, second = "00"] = match.slice(match[2] ? 2 : 5);
  const [fraction = "", meridiem = match[1], utc, offsetHours, offsetMinutes] = match.slice(8);
  if (offsetMinutes && !offsetHours) return undefined;
  const afternoon = meridiem === "PM" || meridiem === "下午";
  const hours = meridiem && Number(hour) <= 12 ? (Number(hour) % 12) + (afternoon ? 12 : 0) : Number(hour);
  const offset =
    offsetHours && `${offsetHours[0]}${twoDigits(offsetHours.slice(1))}:${offsetMinutes ?? "00"}`;
  return `T${twoDigits(hours)}:${minute}:${second}${fraction.replace(",", ".")}${offset ?? (utc ? "Z" : "")}`;
}

function twoDigits(value: string | number): string {
  return String(value).padStart(2, "0");
}
