import { extname } from "node:path";
import { fileError } from "./file.js";
import type { SheetLayout, SheetOptions } from "./rows.js";

const workbookExtensions = [".xlsx", ".xlsm"];
const textExtensions = [".csv", ".tsv", ".txt"];

export function isSheet(file: string): boolean {
  return [...workbookExtensions, ...textExtensions].includes(extname(file).toLowerCase());
}

/**
 * Reads a CSV, TSV or xlsx file, by its extension, in one pass that keeps no rows.
 * The shapes of its options, rows and cells are in rows.ts. Fails with `invalid_input`.
 */
export async function readSheet(
  bytes: Uint8Array,
  file: string,
  options: SheetOptions,
): Promise<SheetLayout> {
  const extension = extname(file).toLowerCase();
  let layout: SheetLayout | undefined;
  if (workbookExtensions.includes(extension)) {
    const { readWorkbook } = await import("./xlsx/workbook.js");
    layout = await readWorkbook(bytes, file, options);
  } else if (textExtensions.includes(extension)) {
    const { readDelimited } = await import("./delimited.js");
    layout = readDelimited(bytes, file, options);
  } else throw fileError(file, "is not a kind of sheet that can be read: save it as .csv, .tsv or .xlsx");
  if (!layout) throw fileError(file, `found no header row: it should ${options.headerHint}`);
  return layout;
}
