import type { Problem } from "../../../errors.js";
import { plainText } from "../../text.js";
import { flaw, quote } from "../../wording.js";
import { isSpreadsheetError, isTotal, type Row, repeatsHeader } from "../rows.js";
import { idColumn } from "./columns.js";
import type { Grid } from "./grid.js";
import type { Column } from "./header.js";

const emptyMark =
  /^([-—–]+|[/\\∞]|[无無]|暂无|(不|[无無]|没有|不设|不做)(限[制额額量]?|上限|下限)|(上)?不封顶|unlimited|unrestricted|uncapped|infinite|no ?(limits?|caps?|restrictions?|max(imum)?|min(imum)?))$/i;

/** What people type in a cell that does not apply, or for "no limit". */
export function isEmptyMark(text: string): boolean {
  return emptyMark.test(plainText(text));
}

/** The rows that are channels. A total or a footnote is reported, since as a channel it would be sent payments. */
export function channelRows(
  { header, rows, delimiter }: Grid,
  columns: Column[],
  problems: Problem[],
): Row[] {
  const { index, field } = columns.find(({ kind }) => kind === idColumn)!;
  const usualWidth = rows.reduce((least, { cells }) => Math.min(least, cells.length), Infinity);
  const widest = delimiter === "," ? Math.max(header.cells.length, usualWidth) : Infinity;
  return rows.filter((row) => {
    const texts = row.cells.map(({ text }) => text).filter((text) => text !== "" && !isEmptyMark(text));
    if (texts.length === 0 || repeatsHeader(row, header)) return false;
    const id = row.cells[index]?.text ?? "";
    const isNote =
      (/^(#|\/\/)/.test(id) && !isSpreadsheetError(id)) ||
      (texts.length === 1 && columns.length > 1 && /[\s:：，。`*]/.test(texts[0]!));
    const label = isTotal(texts[0]!) ? "a total" : isNote && "a note";
    if (label)
      problems.push({
        row: row.number,
        field,
        ...flaw(`${quote(texts[0]!)} looks like ${label}, not a channel: delete the row`, "not_a_channel", {
          text: texts[0]!,
        }),
      });
    else {
      const stray = strayCells(row, header);
      problems.push(...(stray.length === 0 && row.cells.length > widest ? splitFigures(row, index) : stray));
    }
    return !label;
  });
}

/** A value under no header is most often a row shifted by a comma. One left of all headers is a row number. */
function strayCells({ number, cells }: Row, header: Row): Problem[] {
  const firstNamed = header.cells.findIndex(({ text }) => text !== "");
  const index = cells.findIndex(({ text }, at) => at > firstNamed && text !== "" && !header.cells[at]?.text);
  if (index < 0) return [];
  const found = flaw(
    "has a value but no header; if a cell has a comma in it, put the cell in quotes",
    "extra_cell",
  );
  return [{ row: number, field: `column ${index + 1}`, ...found }];
}

/**
 * Finds an unquoted "0,55%" or "1,000". It adds a cell to its row, which `strayCells` misses if the last cell is empty.
 */
function splitFigures({ number, cells }: Row, idIndex: number): Problem[] {
  const joined = (at: number): string => `${cells[at]!.text},${cells[at + 1]?.text}`;
  const index = cells.findIndex(
    (_, at) => at !== idIndex && /^\D*\d+,(\d+|\d{3}\.\d+)([^\d.].*)?$/.test(joined(at)),
  );
  if (index < 0) return [];
  const found = flaw(
    `the row has more cells than the header; if ${quote(joined(index))} is one figure, put it in quotes`,
    "extra_cell",
  );
  return [{ row: number, field: `column ${index + 1}`, ...found }];
}
