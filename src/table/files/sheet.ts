import { extname } from "node:path";
import { flaw } from "../wording.js";
import { fileError } from "./file.js";
import type { SheetLayout, SheetOptions } from "./rows.js";

const textExtensions = [".csv", ".tsv", ".txt"];

/**
 * Reads a CSV, TSV or xlsx file in one pass that keeps no rows.
 * The shapes of its options, rows and cells are in rows.ts. Fails with `invalid_input`.
 */
export async function readSheet(
  bytes: Uint8Array,
  file: string,
  options: SheetOptions,
): Promise<SheetLayout> {
  let layout: SheetLayout | undefined;
  if (isWorkbook(bytes, file)) {
    const { readWorkbook } = await import("./xlsx/workbook.js");
    layout = await readWorkbook(bytes, file, options);
  } else if (textExtensions.includes(extname(file).toLowerCase())) {
    const { readDelimited } = await import("./delimited.js");
    layout = readDelimited(bytes, file, options);
  } else
    throw fileError(file, flaw(`is of no known format: save it as ${options.formats}`, "unknown_format"));
  if (!layout)
    throw fileError(file, flaw(`found no header row: it should ${options.headerHint}`, "no_header"));
  return layout;
}

/** Renaming a workbook to .csv or .xls leaves it a workbook, which starts as every zip file does. */
function isWorkbook(bytes: Uint8Array, file: string): boolean {
  return /\.xls[xm]$/i.test(file) || String.fromCharCode(...bytes.subarray(0, 4)) === "PK\x03\x04";
}
