import { limits } from "../../../limits.js";
import { flaw } from "../../wording.js";
import { fileError, tooMany } from "../file.js";
import { type Cell, emptyCell, type Merge, type Row } from "../rows.js";
import { type Attributes, isTrue, type XmlHandlers } from "./archive.js";
import { generalFormat, type NumberFormat } from "./formats.js";
import { stringCell, ValueText } from "./strings.js";

/** What cells need of the rest of the workbook. */
export interface Lookups {
  strings: Cell[];
  formats: NumberFormat[];
  /** Whether the results saved with formulas can be trusted. */
  calculated: boolean;
}

interface Listener {
  onRow(row: Row): void;
  onMerge(merge: Merge): void;
}

/** Scripts write formulas without working them out. Read as empty or 0, such a cell would pass unnoticed. */
const unsavedFormula: Cell = { text: "a formula with no saved result", kind: "error" };
const uncalculatedFormula: Cell = { text: "a formula that was never calculated", kind: "error" };

/** Turns a worksheet's XML into rows. */
export function worksheetHandlers(file: string, lookups: Lookups, { onRow, onMerge }: Listener): XmlHandlers {
  const value = new ValueText();
  let row: Row = { number: 0, cells: [] };
  let cell: Attributes = {};
  let column = -1;
  let hasFormula = false;
  let hasValue = false;
  let sheetHasFormula = false;

  function contents(stored: string): Cell | undefined {
    // Only a formula that gives text can have an empty result.
    if (hasFormula && stored === "" && !(hasValue && cell.t === "str")) return unsavedFormula;
    if (hasFormula && !lookups.calculated) return uncalculatedFormula;
    return stored === "" ? undefined : cellOf(stored, cell, lookups);
  }

  function endCell(): void {
    const read = contents(value.take());
    if (!read) return;
    if (column >= limits.sheetColumns) throw tooMany(file, limits.sheetColumns, "columns", row.number);
    while (row.cells.length < column) row.cells.push(emptyCell);
    row.cells[column] = read;
  }

  return {
    open(tag, attributes) {
      if (tag === "c") {
        cell = attributes();
        column = cell.r ? columnOf(cell.r) : column + 1;
        hasFormula = hasValue = false;
      } else if (tag === "row") {
        row = { number: Number(attributes().r) || row.number + 1, cells: [] };
        column = -1;
      } else if (tag === "f") hasFormula = sheetHasFormula = true;
      else if (tag === "mergeCell") onMerge(mergeOf(attributes().ref ?? ""));
      else if (tag === "sheetCalcPr" && sheetHasFormula && isTrue(attributes().fullCalcOnLoad))
        throw fileError(
          file,
          flaw("has formulas that were never calculated: open it in Excel and save it", "no_value"),
        );
      else {
        hasValue ||= tag === "v";
        value.open(tag);
      }
    },
    text: (text) => value.add(text),
    close(tag) {
      if (tag === "c") endCell();
      else if (tag === "row") onRow(row);
      else value.close(tag);
    },
  };
}

function cellOf(
  stored: string,
  { t: type = "n", s: style }: Attributes,
  { strings, formats }: Lookups,
): Cell {
  switch (type) {
    case "n":
      if (!Number.isFinite(Number(stored))) return { text: "#NUM!", kind: "error" };
      return (formats[Number(style ?? 0)] ?? generalFormat)(stored);
    case "s":
      return strings[Number(stored)] ?? { text: "#REF!", kind: "error" };
    case "b":
      return { text: isTrue(stored) ? "TRUE" : "FALSE", kind: "text" };
    case "d":
      return { text: stored.replace(/Z$/, ""), kind: "date" };
    case "e":
      return { text: stored.startsWith("#") ? stored : "#VALUE!", kind: "error" };
    default:
      return stringCell(stored);
  }
}

/** "C7" is column 2. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++)
    column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}

function mergeOf(range: string): Merge {
  const [first = "", last = first] = range.split(":");
  const rowOf = (reference: string): number => Number(reference.replace(/\D/g, ""));
  return { top: rowOf(first), bottom: rowOf(last), left: columnOf(first) };
}
