import { memoized } from "../../../memoized.js";
import { type DateOrder, inZoneOf, offsetOfUnit, readDate } from "../../../table/files/dates.js";
import type { Cell } from "../../../table/files/rows.js";
import { parseInstant, tidyTimezone } from "../../../table/instant.js";
import { quote, refuse } from "../../../table/wording.js";
import type { Column, Columns } from "./columns.js";

/** A spreadsheet counts days from here. */
const SERIAL_EPOCH_MS = Date.UTC(1899, 11, 30);
const serial = /^[3-6]\d{4}([.,]\d+)?$/;

/** The abbreviations that have one meaning. CST, IST and others have several. */
const abbreviationsByOffset = {
  "-08:00": "PST",
  "-07:00": "PDT MST",
  "-06:00": "MDT",
  "-05:00": "EST CDT",
  "-04:00": "EDT",
  "+00:00": "WET",
  "+01:00": "BST CET WEST",
  "+02:00": "CEST EET",
  "+03:00": "EEST",
  "+08:00": "HKT SGT AWST",
  "+09:00": "JST KST",
  "+10:00": "AEST",
  "+11:00": "AEDT",
  "+12:00": "NZST",
  "+13:00": "NZDT",
};

/** Whether a cell is a time of day with no date, as in "10:46:49" or "104649". */
export function isClockTime({ text }: Cell): boolean {
  return /^([上下]午)? ?\d\d?[:：时点]\d\d|^\d{6}$/.test(text);
}

/** A workbook's date may come with a time of midnight. */
export function onDate(date: Cell, clock: Cell): Cell {
  const iso = serial.test(date.text) ? serialAsIso(date.text) : date.kind === "date" && date.text;
  return { text: `${iso ? iso.slice(0, 10) : date.text} ${clock.text}`, kind: "text" };
}

/**
 * Reads dates, seconds or milliseconds since 1970, and a spreadsheet's unformatted count of days. The zone is the
 * cell's own, else the row's, else the header's, else the bill's, else the table's, else UTC.
 */
export function timeReader(
  time: Column,
  { date, bill }: Columns,
  order: DateOrder,
  ofTable: string | undefined,
): (cell: Cell, ofRow: string) => number {
  const unit = time.unit ?? date?.unit ?? (time.name.endsWith("utc") ? "UTC" : bill?.offset);
  // Looking up a zone's offset is slow, so each hour is looked up once.
  const instantsIn = memoized((ofRow: string) => {
    const zone = ofRow === "" ? { unit, timezone: ofTable } : zoneNamed(ofRow, ofTable);
    return memoized((iso: string) => parseInstant(inZoneOf(zone.unit, iso), zone.timezone ?? "UTC"));
  });
  return (cell, ofRow) => {
    if (/^1\d{9}(\.\d+)?$/.test(cell.text)) return Math.round(Number(cell.text) * 1000);
    if (/^1\d{12}$/.test(cell.text)) return Number(cell.text);
    const instantOf = instantsIn(ofRow);
    const iso = serial.test(cell.text) ? serialAsIso(cell.text) : readDate(cell, order);
    const [, hour, minute, second, offset] = /^(.{13}):([0-5]\d):([0-5]\d(?:\.\d+)?)(.*)$/.exec(iso) ?? [];
    if (hour === undefined) return instantOf(iso.includes("T") ? iso : `${iso}T00:00`);
    return instantOf(`${hour}:00${offset}`) + Number(minute) * 60_000 + Math.round(Number(second) * 1000);
  };
}

/** A row's zone: a place, an offset or an abbreviation. One that could be several is left to the table. */
function zoneNamed(text: string, ofTable: string | undefined): { unit?: string; timezone?: string } {
  if (text.includes("/")) return { timezone: tidyTimezone(text) };
  const unit = text.toUpperCase();
  const known = Object.entries(abbreviationsByOffset).find(([, names]) => names.split(" ").includes(unit));
  if (known) return { unit: known[0] };
  if (/^(UTC|GMT|[+-])/.test(unit) && offsetOfUnit(unit)) return { unit };
  if (ofTable === undefined)
    refuse(`the time zone ${quote(text)} is unclear: give --table a table whose timezone is the one meant`);
  return { timezone: ofTable };
}

function serialAsIso(days: string): string {
  const seconds = Math.round(Number(days.replace(",", ".")) * 86_400);
  return new Date(SERIAL_EPOCH_MS + seconds * 1000).toISOString().slice(0, 19);
}
