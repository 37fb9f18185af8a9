import { DAY_MS } from "../clock.js";
import { plainText } from "./text.js";
import { quote, refuse, refuseFormat } from "./wording.js";

const instantPattern =
  /^(\d{4})-(\d\d)-(\d\d)[T ](\d{1,2}):(\d\d)(?::(\d\d)(\.\d{1,9})?)? ?(Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?$/;

/** A clock's reading, counted as if it were UTC, and the clock's offset if the text gave one. */
interface Reading {
  wallMs: number;
  offset: string | undefined;
}

/**
 * "2027-02-01T01:00" in the time zone, or with an offset of its own, as epoch milliseconds.
 * A time that the clocks pass twice is the first; one that they skip moves on by the gap.
 */
export function parseInstant(text: string, timezone: string | undefined): number {
  const { wallMs, offset } = read(text);
  if (offset !== undefined) return wallMs - offsetMs(offset);
  if (timezone === undefined) refuse(`${quote(text)} needs a time zone or an offset`, "needs_timezone");
  const [before, after] = [offsetAt(wallMs - DAY_MS, timezone), offsetAt(wallMs + DAY_MS, timezone)];
  if (before === after || offsetAt(wallMs - before, timezone) === before) return wallMs - before;
  return wallMs - (offsetAt(wallMs - after, timezone) === after ? after : before);
}

/** The one spelling that a checked table uses. */
export function tidyInstant(text: string): string {
  const { wallMs, offset = "" } = read(text);
  return new Date(wallMs).toISOString().replace(/(:00)?\.000Z$|Z$/, "") + offset;
}

export function hasOffset(text: string): boolean {
  return /:\d\d(\.\d+)? ?(Z|[+-][\d:]+)$/i.test(plainText(text));
}

/** Checks an IANA name. Abbreviations are refused although `Intl` takes some: its CST is Chicago, not China. */
export function tidyTimezone(text: string): string {
  if (/^(UTC|GMT)$/i.test(text)) return "UTC";
  refuseReversedSign(text);
  const known = text.includes("/") && zoneFormat(text)?.resolvedOptions().timeZone;
  if (!known) refuseFormat(text, "a time zone", "Asia/Shanghai", "UTC");
  return known.toLowerCase() === text.toLowerCase() ? known : text;
}

const reversedZone = /^Etc\/GMT([+-])([1-9]\d?)$/i;

/** POSIX counts hours west of Greenwich as positive, and these names follow it. */
export function hasReversedSign(zone: string): boolean {
  return reversedZone.test(zone);
}

export function refuseReversedSign(zone: string): void {
  const [, sign, hours] = reversedZone.exec(zone) ?? [];
  if (hours === undefined) return;
  const meant = `UTC${sign === "+" ? "-" : "+"}${hours}`;
  refuse(
    `${quote(zone)} means ${meant}, not UTC${sign}${hours}, since such names have their sign reversed: name a place, such as "Asia/Shanghai" for UTC+8`,
    "reversed_timezone",
    { text: zone },
  );
}

function read(text: string): Reading {
  const match = instantPattern.exec(plainText(text).toUpperCase());
  if (!match) refuseFormat(text, "a date and time", "2027-02-01T01:00");
  const [, year, month, day, hour, minute, second = "00", fraction = "", zone] = match;
  const wallMs = Date.parse(
    `${year}-${month}-${day}T${hour!.padStart(2, "0")}:${minute}:${second}${fraction}Z`,
  );
  // Date.parse rolls 30 February over into March.
  const dayExists = new Date(`${year}-${month}-${day}`).getUTCDate() === Number(day);
  if (!dayExists || !(wallMs < Date.UTC(10_000)))
    refuse(`${quote(text)} is not on the calendar`, "no_such_date", { text });
  const offset =
    zone && zone !== "Z" ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}` : zone;
  return { wallMs, offset };
}

function offsetMs(offset: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = offset.slice(1).split(":").map(Number);
  return (offset.startsWith("+") ? 1000 : -1000) * (hours * 3600 + minutes * 60 + seconds);
}

export function offsetAt(epochMs: number, timezone: string): number {
  const format =
    zoneFormat(timezone) ??
    refuse(`${quote(timezone)} is not a time zone`, "bad_format", {
      text: timezone,
      example: "Asia/Shanghai",
    });
  return offsetMs(format.format(epochMs).split("GMT")[1]!);
}

/** Making a format is slow, and a process mostly has one time zone. */
let lastZone: { name: string; format: Intl.DateTimeFormat } | undefined;

function zoneFormat(name: string): Intl.DateTimeFormat | undefined {
  try {
    if (lastZone?.name !== name)
      lastZone = {
        name,
        format: new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" }),
      };
    return lastZone.format;
  } catch {
    return undefined;
  }
}
