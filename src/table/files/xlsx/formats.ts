import { decode } from "saxen";
import { DAY_MS } from "../../../clock.js";
import { shiftDecimal } from "../../decimal.js";
import type { Cell } from "../rows.js";
import type { Scan } from "./archive.js";
import { type Section, sectionsOf } from "./format-code.js";

/** Turns a cell's stored number into what its format makes it mean. */
export type NumberFormat = (stored: string) => Cell;

/** Formats that workbooks name by number alone. 27 to 36 and 50 to 58 are East Asian dates and times. */
const builtIn: [first: number, last: number, code: string][] = [
  [9, 10, "0%"],
  [14, 17, "y-m-d"],
  [18, 22, "h:mm"],
  [27, 31, "y-m-d"],
  [32, 35, "h:mm"],
  [36, 36, "y-m-d"],
  [45, 47, "h:mm"],
  [50, 58, "y-m-d"],
];

/** The words after a figure that multiply it, as powers of ten. W is short for 万 (wan). */
const placesOfScale: Record<string, number> = {
  千: 3,
  K: 3,
  万: 4,
  W: 4,
  百万: 6,
  M: 6,
  千万: 7,
  亿: 8,
  B: 9,
};

export const generalFormat: NumberFormat = (stored) => ({ text: plainNumber(stored, 0), kind: "number" });

/** The format of each cell style, by its index. */
export async function readFormats(
  scan: Scan,
  path: string | undefined,
  epochMs: number,
): Promise<NumberFormat[]> {
  const byId = new Map<number, NumberFormat>();
  for (const [first, last, code] of builtIn)
    for (let id = first; id <= last; id++) byId.set(id, formatOf(code, epochMs));
  const formats: NumberFormat[] = [];
  let section = "";
  await scan(path, {
    open(tag, attributes) {
      if (["numFmts", "cellStyleXfs", "cellXfs", "dxfs"].includes(tag)) section = tag;
      else if (tag === "numFmt" && section === "numFmts") {
        const { numFmtId, formatCode = "" } = attributes();
        byId.set(Number(numFmtId), formatOf(decode(formatCode).slice(0, 255), epochMs));
      } else if (tag === "xf" && section === "cellXfs")
        formats.push(byId.get(Number(attributes().numFmtId)) ?? generalFormat);
    },
  });
  return formats;
}

function formatOf(code: string, epochMs: number): NumberFormat {
  let formats: { section: Section; format: NumberFormat }[] | undefined;
  return (stored) => {
    // A workbook may define thousands of formats and use few.
    try {
      formats ??= sectionsOf(code).map((section) => ({ section, format: sectionFormat(section, epochMs) }));
    } catch {
      return { text: "a number whose format cannot be read", kind: "error" };
    }
    // The sections for negatives and zero are never chosen: a zero shown as "-" is still a zero.
    const format = formats.find(({ section }) => section.applies(Number(stored)))?.format ?? generalFormat;
    return format(stored);
  };
}

/** A number means what it shows, with none of its digits rounded away. */
function sectionFormat(section: Section, epochMs: number): NumberFormat {
  const { shows, before, after, percent, shrunkBy, leastDigits } = section;
  if (shows === "words") return generalFormat;
  if (shows !== "figure") return (stored) => dateCell(stored, epochMs, shows === "time");

  const [scale = "", word = ""] = /^ ?(百万|千万|[千万亿]|[KWMB](?!\p{L}))/iu.exec(after) ?? [];
  const places = placesOfScale[word.toUpperCase()];
  if (places !== undefined) {
    if (shrunkBy > 0 && shrunkBy !== places)
      return () => ({ text: `a number that its format divides wrongly for ${word}`, kind: "error" });
    // Every scale is converted to 万, which `readDecimal` understands, and prefers to a scale in the header.
    const unit = `万${after.slice(scale.length)}`;
    return (stored) => ({ text: before + plainNumber(stored, places - shrunkBy - 4) + unit, kind: "number" });
  }

  const kind = /[%％‰]/.test(before + after) ? "percent" : "number";
  return (stored) => {
    const figure = plainNumber(stored, (percent ? 2 : 0) - shrunkBy);
    const text = before + (/^\d+$/.test(figure) ? figure.padStart(leastDigits, "0") : figure) + after;
    return shrunkBy > 0 ? { text, kind, shrunkBy } : { text, kind };
  };
}

/** To the 15 digits that a spreadsheet keeps: it stores 0.0055 as 5.4999999999999997E-3. */
function plainNumber(stored: string, places: number): string {
  if (places === 0 && stored.length < 16 && /^\d+(\.\d*[1-9])?$/.test(stored)) return stored;
  const value = Number(stored);
  const [digits = "", exponent] = Math.abs(value).toExponential(14).split("e");
  return (value < 0 ? "-" : "") + shiftDecimal(digits, Number(exponent) + places);
}

function dateCell(stored: string, epochMs: number, showsTime: boolean): Cell {
  const days = Number(stored);
  if (days < 0 || days > 2_900_000) return generalFormat(stored);
  const iso = new Date(epochMs + Math.round(days * DAY_MS)).toISOString();
  const end = showsTime || !Number.isInteger(days) ? (iso.endsWith(".000Z") ? 19 : 23) : 10;
  // Less than one day is a time with no date.
  return days < 1 ? { text: iso.slice(11, 19), kind: "text" } : { text: iso.slice(0, end), kind: "date" };
}
