import { quote, refuse } from "../wording.js";

/**
 * A cell, trimmed. Only a workbook has kinds other than `text`, with any unit that the format shows: `number` "1234.5"
 * or "¥5万", `percent` "0.55%" or "5.5‰", `date` "2027-02-01T01:00:00" or "2027-02-01", and `error` "#N/A".
 */
export interface Cell {
  text: string;
  kind: "text" | "number" | "percent" | "date" | "error";
  /** The powers of ten by which a format shows the number smaller than it is, with no word such as 万 to say so. */
  shrunkBy?: number;
}

export interface Row {
  /** As a spreadsheet shows it, from 1. */
  number: number;
  /** By column. Empty cells at the end may be left out. */
  cells: Cell[];
}

/** A block of merged cells, whose value is in its first. Rows count from 1 and columns from 0. */
export interface Merge {
  top: number;
  bottom: number;
  left: number;
}

/** Whether a row, given as its cells' texts, is the header. */
export type HeaderTest = (texts: string[]) => boolean;

export interface SheetOptions {
  /** Of a text file. Default: UTF-8. */
  encoding?: string | undefined;
  /** The most that a workbook may unpack to. */
  maxWorkbookBytes: number;
  /** Asked of the first rows, of each worksheet and under each delimiter, until it says yes. */
  isHeader: HeaderTest;
  /** Ends the message "is of no known format: save it as …". */
  formats: string;
  /** Ends the message "found no header row: it should …". */
  headerHint: string;
  /** Called once, before any row. `delimiter` is left out for a workbook. */
  onHeader(header: Row, delimiter?: string): void;
  /** Called for each row below the header that is not blank. Throw a PaydrawError to stop. */
  onRow(row: Row): void;
}

export interface SheetLayout {
  merges: Merge[];
}

export const emptyCell: Cell = { text: "", kind: "text" };

export function isBlank({ cells }: Row): boolean {
  return cells.every(({ text }) => text === "");
}

/** Sheets that were joined end to end repeat their header. */
export function repeatsHeader({ cells }: Row, header: Row): boolean {
  return header.cells.every(({ text }, index) => text === (cells[index]?.text ?? ""));
}

export function isTotal(label: string): boolean {
  return /^((grand |sub ?)?totals?|sum|合\s*计|总\s*计|小\s*计|汇\s*总)\s*[:：]?$/i.test(label);
}

/** Refuses a formula that failed or was never worked out. A CSV file has it as text, such as "#REF!". */
export function checkHasValue({ text, kind }: Cell): void {
  if (kind !== "error" && !isSpreadsheetError(text)) return;
  const advice = text.includes("formula")
    ? ": open the workbook in Excel and save it, or type the value"
    : "";
  refuse(`holds ${text.startsWith("#") ? quote(text) : text}, not a value${advice}`, "no_value");
}

export function isSpreadsheetError(text: string): boolean {
  return /^#(N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|##+)$/.test(text);
}
