import { limits } from "../../../limits.js";
import { flaw } from "../../wording.js";
import { fileError } from "../file.js";
import { readHeader } from "../headers.js";
import { emptyCell, type Merge, type Row } from "../rows.js";
import { readSheet } from "../sheet.js";
import { isChannelHeader, namesId } from "./header.js";

export interface Grid {
  header: Row;
  rows: Row[];
  delimiter: string | undefined;
}

/** A sheet's header and rows, with the value of a merged block in each row that it spans. */
export async function readGrid(bytes: Uint8Array, file: string, encoding: string | undefined): Promise<Grid> {
  const grid: Grid = { header: { number: 0, cells: [] }, rows: [], delimiter: undefined };
  const { merges } = await readSheet(bytes, file, {
    encoding,
    maxWorkbookBytes: limits.tableWorkbookBytes,
    isHeader: isChannelHeader,
    formats: ".yaml, .json, .csv, .tsv or .xlsx",
    headerHint: "name the columns, as in id,name,weight,fee,status or 渠道ID,渠道名称,权重,费率,当前状态",
    onHeader(header, delimiter) {
      if (!header.cells.some(({ text }) => namesId(readHeader(text).name)))
        throw fileError(file, flaw("needs a column named id or 渠道ID", "no_header"), header.number);
      Object.assign(grid, { header, delimiter });
    },
    onRow(row) {
      if (grid.rows.push(row) > limits.channels)
        throw fileError(
          file,
          flaw(`has more than the limit of ${limits.channels} channels`, "too_many", {
            limit: limits.channels,
          }),
          row.number,
        );
    },
  });
  fillMerges(grid.rows, merges);
  return grid;
}

function fillMerges(rows: Row[], merges: Merge[]): void {
  const indexes = new Map(rows.map(({ number }, index) => [number, index]));
  for (const { top, bottom, left } of merges) {
    const first = indexes.get(top);
    const cell = first === undefined ? undefined : rows[first]!.cells[left];
    if (!cell?.text) continue;
    // Stopping at a filled cell keeps overlapping blocks from costing more than the sheet has cells.
    for (
      let at = first! + 1;
      at < rows.length && rows[at]!.number <= bottom && !rows[at]!.cells[left]?.text;
      at++
    ) {
      const { cells } = rows[at]!;
      while (cells.length < left) cells.push(emptyCell);
      cells[left] = cell;
    }
  }
}
