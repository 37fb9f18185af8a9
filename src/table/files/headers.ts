import { limits } from "../../limits.js";
import { plainText } from "../text.js";
import { type HeaderTest, isBlank, type Row } from "./rows.js";

export interface Header {
  /** Lower case, without spaces or punctuation: "Daily_Cap (CNY)" is "dailycap". */
  name: string;
  /** What stood in brackets, or a percent sign at the end; upper case. */
  unit?: string;
}

export function readHeader(text: string): Header {
  const plain = plainText(text.slice(0, limits.tableTextLength));
  const [, label = plain, bracketed, sign] =
    /^(.+?)(?:[([【]([^()]*)[)\]】]|([%‰]))[ *:]*$/.exec(plain) ?? [];
  const name = label.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const unit = (bracketed ?? sign)?.trim().toUpperCase();
  return unit ? { name, unit } : { name };
}

/** The header among a sheet's first rows, under whatever titles stand above it. */
export function findHeader(rows: Row[], isHeader: HeaderTest): Row | undefined {
  return rows.find(
    (row) =>
      row.number <= limits.titleRows + 1 &&
      row.cells.length <= limits.sheetColumns &&
      !isBlank(row) &&
      isHeader(row.cells.map(({ text }) => text)),
  );
}
