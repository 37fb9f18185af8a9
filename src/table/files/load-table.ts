import { hasCode, invalid } from "../../errors.js";
import { limits } from "../../limits.js";
import { checkTable, fieldName, type Locate } from "../check.js";
import type { Table } from "../types.js";
import { flaw } from "../wording.js";
import { checkSize, decodeText, fileError, readBytes } from "./file.js";
import { layOver, type TableFile } from "./lay-over.js";

export interface LoadOptions {
  /** Of a text file, such as "gbk". Default: UTF-8. */
  encoding?: string | undefined;
}

/** Reads a table from YAML, JSON, CSV, TSV or xlsx. Fails with `invalid_table`, listing every problem. */
export async function loadTable(path: string, options: LoadOptions = {}): Promise<Table> {
  return readTable(await readBytes(path, limits.tableFileBytes).catch(asTableError), path, options);
}

/** As `loadTable`, for a file already in memory. Its name gives the format. */
export function readTable(
  bytes: Uint8Array,
  fileName: string,
  { encoding }: LoadOptions = {},
): Promise<Table> {
  return readByFormat(bytes, fileName, encoding)
    .then(({ input, locate, problems }) => checkTable(input, locate, problems))
    .catch(asTableError);
}

/** As `readTable`, for a file that is to replace `live`. With `keep`, it changes only what it states. */
export function readUpload(
  bytes: Uint8Array,
  fileName: string,
  { encoding, live, keep }: LoadOptions & { live: Table; keep: boolean },
): Promise<Table> {
  return readByFormat(bytes, fileName, encoding)
    .then((file) => {
      if (keep) return layOver(live, file);
      const input = isYaml(fileName) ? file.input : { timezone: live.timezone, ...(file.input as object) };
      return checkTable(input, file.locate, file.problems);
    })
    .catch(asTableError);
}

/** JSON is read as YAML. */
export function isYaml(file: string): boolean {
  return /\.(ya?ml|json)$/i.test(file);
}

async function readByFormat(
  bytes: Uint8Array,
  file: string,
  encoding: string | undefined,
): Promise<TableFile> {
  checkSize(file, bytes.length, limits.tableFileBytes);
  if (isYaml(file)) {
    const { readYaml } = await import("./yaml.js");
    const { value, lineOf } = readYaml(decodeText(bytes, file, encoding), file);
    if (typeof value === "string")
      throw fileError(
        file,
        flaw("is plain text with no keys: if it is a sheet, name it .csv", "unknown_format"),
      );
    const locate: Locate = (path) => ({ file, row: lineOf(path), field: fieldName(path) });
    return { input: value, locate, problems: [], removedLimits: [] };
  }
  const { readChannelSheet } = await import("./channels/read.js");
  return readChannelSheet(bytes, file, encoding);
}

function asTableError(error: unknown): never {
  throw hasCode(error, "invalid_input") && error.problems ? invalid("invalid_table", error.problems) : error;
}
