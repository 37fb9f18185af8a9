import { PaydrawError, type Problem } from "../../../errors.js";
import { limits } from "../../../limits.js";
import { fieldName, type Locate } from "../../check.js";
import { flaw, flawOf, refuse } from "../../wording.js";
import { dateOrderOf } from "../dates.js";
import type { RemovedLimit, TableFile } from "../lay-over.js";
import { decimalMarkOf } from "../numbers.js";
import { type Cell, checkHasValue, emptyCell, type Row } from "../rows.js";
import * as readers from "./cells.js";
import { columnAt, currencyColumn, englishHeader, periodOfSlot } from "./columns.js";
import { readGrid } from "./grid.js";
import { type Column, readColumns } from "./header.js";
import { channelRows, isEmptyMark } from "./rows.js";

type Fields = Record<PropertyKey, unknown>;
type Conventions = Pick<readers.Context, "mark" | "order" | "percentWeights">;

/** Reads a sheet with one channel to a row. */
export async function readChannelSheet(
  bytes: Uint8Array,
  file: string,
  encoding?: string,
): Promise<TableFile> {
  const grid = await readGrid(bytes, file, encoding);
  const filled = new Set(
    grid.rows.flatMap(({ cells }) => cells.flatMap(({ text }, index) => (text ? index : []))),
  );
  const { columns, problems } = readColumns(grid.header, filled);

  // A row's amounts may need its currency, so that is read first.
  columns.sort((a, b) => Number(b.kind === currencyColumn) - Number(a.kind === currencyColumn));
  const rows = channelRows(grid, columns, problems);
  const conventions = conventionsOf(rows, columns, grid.delimiter);
  const settings = new Map<string, { value: unknown; row: number }>();
  const removedLimits: RemovedLimit[] = [];
  const channels = rows.map((row, index) => {
    const { table = {}, ...channel } = readRow(row, columns, conventions, problems);
    removedLimits.push(
      ...removedLimitsOf(row, columns, { table, ...channel }).map((path) => ({ index, path })),
    );
    for (const [key, typed] of Object.entries(table as Fields)) {
      const value = key === "fallback" ? channel.id : typed;
      const first = settings.get(key) ?? { value, row: row.number };
      settings.set(key, first);
      if (first.value !== value)
        problems.push({
          row: row.number,
          field: key,
          ...flaw(`a table has one ${key}, and row ${first.row} gives another`, "rows_disagree", {
            row: first.row,
          }),
        });
    }
    return channel;
  });

  const kinds = columns.map(({ kind }) => kind);
  const fieldAt = (path: readonly PropertyKey[]): string | undefined => {
    const kind = columnAt(path, kinds);
    return (
      columns.find((column) => column.kind === kind)?.field ?? (kind ? englishHeader(kind) : fieldName(path))
    );
  };
  const locate: Locate = ([key, index, ...rest]) => {
    if (key !== "channels")
      return { file, row: settings.get(String(key))?.row, field: fieldAt(["table", key!]) };
    if (typeof index !== "number") return { file, row: grid.header.number };
    // The schema counts a row's caps from 0, and the columns count them by slot.
    if (rest[0] === "caps")
      rest[1] = Number(Object.keys(channels[index]!.caps as Fields)[Number(rest[1] ?? 0)]);
    return { file, row: rows[index]!.number, field: fieldAt(rest) };
  };
  const input = {
    ...Object.fromEntries([...settings].map(([key, { value }]) => [key, value])),
    channels: channels.map(withCapList),
  };
  return { input, locate, removedLimits, problems: problems.map((problem) => ({ file, ...problem })) };
}

/** How this sheet writes numbers and dates, judged by all the cells that hold them. */
function conventionsOf(rows: Row[], columns: Column[], delimiter: string | undefined): Conventions {
  const cellsFor = (...wanted: readers.CellReader[]): Cell[] =>
    columns
      .filter(({ kind }) => wanted.includes(kind.read))
      .flatMap(({ index }) => rows.map(({ cells }) => cells[index] ?? emptyCell))
      .filter(({ text }) => text.length <= limits.tableTextLength);
  return {
    mark: decimalMarkOf(
      cellsFor(readers.weight, readers.count, readers.amountLimit, readers.fee, readers.percent),
      delimiter,
    ),
    order: dateOrderOf(cellsFor(readers.instant)),
    percentWeights: cellsFor(readers.weight).every(({ text }) => /^0?$|[%％]$/.test(text)),
  };
}

function readRow(row: Row, columns: Column[], conventions: Conventions, problems: Problem[]): Fields {
  const fields: Fields & { accepts?: { currency?: string[] } } = {};
  for (const { kind, index, unit, field } of columns) {
    const cell = row.cells[index] ?? emptyCell;
    // A dash for a status could as well mean "off".
    if (cell.text === "" || (isEmptyMark(cell.text) && kind.path[0] !== "status")) continue;
    try {
      checkHasValue(cell);
      if (cell.text.length > limits.urlLength) refuse("is too long", "too_long", { limit: limits.urlLength });
      const currency = fields.accepts?.currency?.length === 1 ? fields.accepts.currency[0] : undefined;
      setAt(fields, kind.path, kind.read(cell, { ...conventions, unit, currency }));
    } catch (error) {
      if (!(error instanceof PaydrawError)) throw error;
      problems.push({ row: row.number, field, ...flawOf(error) });
    }
  }
  return fields;
}

/** The limits that a row explicitly removes, with a word such as "不限" or "all". A dash or "n/a" counts as a blank. */
function removedLimitsOf({ cells }: Row, columns: Column[], fields: Fields): RemovedLimit["path"][] {
  return columns.flatMap(({ kind: { path }, index }) => {
    const text = cells[index]?.text ?? "";
    const isLimit = !/^(id|name|merchant|weight|fee|status|provider|timezone|strategy)$/.test(
      String(path.at(-1)),
    );
    const value = path.reduce<unknown>((inner, step) => (inner as Fields | undefined)?.[step], fields);
    if (!isLimit || value !== undefined || /^([\p{P}\s]*|n\/?a)$/iu.test(text.replace("*", "all"))) return [];
    return [path[0] === "caps" ? path.with(1, periodOfSlot[Number(path[1])]!) : path];
  });
}

function setAt(fields: Fields, path: readonly PropertyKey[], value: unknown): void {
  if (value === undefined) return;
  let inner = fields;
  for (const step of path.slice(0, -1)) {
    inner[step] ??= {};
    inner = inner[step] as Fields;
  }
  inner[path.at(-1)!] = value;
}

function withCapList({ caps, ...channel }: Fields): Fields {
  if (!caps) return channel;
  return {
    ...channel,
    caps: Object.entries(caps).map(([slot, cap]) => ({ per: periodOfSlot[Number(slot)], ...cap })),
  };
}
