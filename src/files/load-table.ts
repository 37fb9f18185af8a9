import { extname } from "node:path";
import { hasCode, invalid } from "../errors.js";
import { limits } from "../limits.js";
import { checkTable, fieldName } from "../table/check.js";
import type { Table } from "../table/types.js";
import { checkSize, decodeText, fileError, readBytes } from "./file.js";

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
  return readByFormat(bytes, fileName, encoding).catch(asTableError);
}

async function readByFormat(bytes: Uint8Array, file: string, encoding: string | undefined): Promise<Table> {
  checkSize(file, bytes.length, limits.tableFileBytes);
  const extension = extname(file).toLowerCase();
  if ([".yaml", ".yml", ".json"].includes(extension)) {
    const { readYaml } = await import("./yaml.js");
    const { value, lineOf } = readYaml(decodeText(bytes, file, encoding), file);
    return checkTable(value, (path) => ({ file, row: lineOf(path), field: fieldName(path) }));
  }
  const { isSheet } = await import("./sheet.js");
  if (!isSheet(file))
    throw fileError(file, "is of no known format: save it as .yaml, .json, .csv, .tsv or .xlsx");
  const { readChannelSheet } = await import("./channels/read.js");
  return readChannelSheet(bytes, file, encoding);
}

function asTableError(error: unknown): never {
  throw hasCode(error, "invalid_input") && error.problems ? invalid("invalid_table", error.problems) : error;
}
