import { posix } from "node:path";
import { decode } from "saxen";
import { PaydrawError } from "../../../errors.js";
import { limits } from "../../../limits.js";
import { flaw } from "../../wording.js";
import { fileError } from "../file.js";
import { findHeader } from "../headers.js";
import { isBlank, type Merge, type Row, type SheetLayout, type SheetOptions } from "../rows.js";
import { type Attributes, isTrue, openArchive, type Scan } from "./archive.js";
import { readFormats } from "./formats.js";
import { readSharedStrings } from "./strings.js";
import { type Lookups, worksheetHandlers } from "./worksheet.js";

/** Reads the first visible worksheet that has a header. Gives nothing if none has. */
export async function readWorkbook(
  bytes: Uint8Array,
  file: string,
  options: SheetOptions,
): Promise<SheetLayout | undefined> {
  try {
    const scan = await openArchive(bytes, file, options.maxWorkbookBytes);
    const { worksheets, lookups } = await readContents(scan);
    for (const path of worksheets) {
      const layout = await readWorksheet(scan, path, file, lookups, options);
      if (layout) return layout;
    }
    return undefined;
  } catch (cause) {
    if (cause instanceof PaydrawError) throw cause;
    const message =
      "is not a readable xlsx workbook: it is damaged, has a password, is another format renamed, or is a zip file to unpack first";
    throw Object.assign(fileError(file, flaw(message, "bad_workbook")), { cause });
  }
}

async function readContents(scan: Scan): Promise<{ worksheets: Set<string>; lookups: Lookups }> {
  const workbook = (await readRelationships(scan, "/")).byType.get("officeDocument");
  if (workbook === undefined) throw new Error("no workbook");
  const { byId, byType } = await readRelationships(scan, workbook);

  const worksheets = new Set<string>();
  let epochMs = Date.UTC(1899, 11, 30);
  let calculated = true;
  await scan(workbook, {
    open(tag, attributes) {
      const { date1904, state = "visible", ...rest } = attributes();
      if (tag === "workbookPr" && isTrue(date1904)) epochMs = Date.UTC(1904, 0, 1);
      if (tag === "calcPr") calculated = isCalculated(rest);
      if (tag !== "sheet" || state !== "visible") return;
      const path = byId.get(Object.entries(rest).find(([name]) => name.endsWith(":id"))?.[1] ?? "");
      if (path === undefined) throw new Error("a sheet has no part");
      worksheets.add(path);
    },
  });
  if (worksheets.size === 0) throw new Error("no worksheet");

  const strings = await readSharedStrings(scan, byType.get("sharedStrings"));
  const formats = await readFormats(scan, byType.get("styles"), epochMs);
  return { worksheets, lookups: { strings, formats, calculated } };
}

/**
 * A program that cannot calculate saves 0 or a stale result with each formula, and sets a flag for Excel to
 * recalculate.
 */
function isCalculated(settings: Attributes): boolean {
  const { fullCalcOnLoad, calcCompleted = "1", calcMode, calcOnSave = "1" } = settings;
  return !isTrue(fullCalcOnLoad) && isTrue(calcCompleted) && (calcMode !== "manual" || isTrue(calcOnSave));
}

/** The paths of the parts that one part refers to. No part has a fixed name: the package's root leads to them all. */
async function readRelationships(
  scan: Scan,
  part: string,
): Promise<Record<"byId" | "byType", Map<string, string>>> {
  const [byId, byType] = [new Map<string, string>(), new Map<string, string>()];
  const { dir, base } = posix.parse(part);
  await scan(posix.join(dir, "_rels", `${base}.rels`), {
    open(_, attributes) {
      const { Id, Type, Target } = attributes();
      if (!Id || !Type || !Target) return;
      const path = posix.resolve(dir, decode(Target).replaceAll("\\", "/"));
      byId.set(Id, path);
      byType.set(posix.basename(Type), path);
    },
  });
  return { byId, byType };
}

async function readWorksheet(
  scan: Scan,
  path: string,
  file: string,
  lookups: Lookups,
  options: SheetOptions,
): Promise<SheetLayout | undefined> {
  const merges: Merge[] = [];
  let header: Row | undefined;
  let rowsSearched = 0;
  const handlers = worksheetHandlers(file, lookups, {
    onRow(row) {
      if (header) return isBlank(row) ? undefined : options.onRow(row);
      rowsSearched++;
      header = findHeader([row], options.isHeader);
      if (header) options.onHeader(header);
    },
    onMerge: (merge) => merges.push(merge),
  });
  await scan(path, { ...handlers, done: () => !header && rowsSearched > limits.titleRows });
  return header && { merges };
}
