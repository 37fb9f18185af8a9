import Papa from "papaparse";
import { limits } from "../../limits.js";
import { flaw } from "../wording.js";
import { decodeText, fileError, tooMany } from "./file.js";
import { findHeader } from "./headers.js";
import {
  type Cell,
  emptyCell,
  type HeaderTest,
  isBlank,
  type Row,
  type SheetLayout,
  type SheetOptions,
} from "./rows.js";

const delimiters = [",", ";", "\t", "|", "，"];
const searchedCharacters = 2 ** 18;

/** Gives nothing if there is no header. */
export function readDelimited(
  bytes: Uint8Array,
  file: string,
  options: SheetOptions,
): SheetLayout | undefined {
  const text = decodeText(bytes, file, options.encoding).replace(/\r\n?/g, "\n");
  if (text.trim() === "") throw fileError(file, flaw("is empty", "missing"));
  const found = findLayout(text, options.isHeader);
  if (!found) return undefined;

  const { header, delimiter } = found;
  options.onHeader(header, delimiter);
  let number = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    // The fast mode splits the whole text into lines first.
    fastMode: false,
    step: ({ data, errors }) => {
      if (++number <= header.number) return;
      if (errors.length > 0)
        throw fileError(
          file,
          flaw("has a quotation mark that is not closed where its cell ends", "open_quote"),
          number,
        );
      if (data.length > limits.sheetColumns) throw tooMany(file, limits.sheetColumns, "columns", number);
      const row = { number, cells: data.map(textCell) };
      // Text copied from a chat or a wiki may end with the fence that closed it there.
      if (!isBlank(row) && data[0] !== "```") options.onRow(row);
    },
  });
  return { merges: [] };
}

/** The delimiter is the one that splits a header into the most columns. */
function findLayout(text: string, isHeader: HeaderTest): { header: Row; delimiter: string } | undefined {
  const opening = text.slice(0, searchedCharacters);
  return delimiters
    .flatMap((delimiter) => {
      const { data } = Papa.parse<string[]>(opening, {
        delimiter,
        newline: "\n",
        preview: limits.titleRows + 1,
      });
      const rows = data.map((texts, index) => ({ number: index + 1, cells: texts.map(textCell) }));
      const header = findHeader(rows, isHeader);
      return header ? [{ header, delimiter }] : [];
    })
    .sort((a, b) => b.header.cells.length - a.header.cells.length)[0];
}

/**
 * Undoes what exports do to protect a value from spreadsheets: ="007" and WeChat Pay's `007 keep an id from being
 * rounded, and a leading apostrophe keeps text from being run as a formula.
 */
function textCell(typed: string): Cell {
  let text = typed.trim();
  if (text === "") return emptyCell;
  if (text[0] === "`" && !text.includes("`", 1)) text = text.slice(1);
  else if (text[0] === "'" && /^'[=+\-@]/.test(text)) text = text.slice(1);
  else if (text.at(-1) === '"' && (text[0] === "=" || typed[0] === " "))
    text = /^=?"([^"]*)"$/.exec(text)?.[1] ?? text;
  return { text, kind: "text" };
}
