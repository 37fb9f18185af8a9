import type { Problem } from "../../errors.js";
import { quote } from "../../table/wording.js";
import { readHeader } from "../headers.js";
import type { Row } from "../rows.js";
import {
  type ColumnKind,
  channelColumn,
  columnNamed,
  englishHeader,
  idColumn,
  nameColumn,
  nearestHeader,
} from "./columns.js";

export interface Column {
  kind: ColumnKind;
  index: number;
  unit: string | undefined;
  /** For messages: the header as typed, and in English if that differs. */
  field: string;
}

const noteHeaders = new Set(
  "note notes remark remarks comment comments description no 备注 说明 描述 序号 负责人 更新时间 创建时间".split(
    " ",
  ),
);

/** Two known columns, so that a title such as "Channels" or a line such as "ID: 7" is not taken for the header. */
export function isChannelHeader(texts: string[]): boolean {
  const names = texts.filter(Boolean).map((text) => readHeader(text).name);
  const known = names.filter(columnNamed);
  if (!known.some(namesId)) return known.length > 1;
  if (names.length === 1) return columnNamed(names[0]!) === idColumn;
  return (
    known.length > 1 ||
    names.some((name) => !columnNamed(name) && (noteHeaders.has(name) || nearestHeader(name)))
  );
}

export function namesId(name: string): boolean {
  return columnNamed(name) === idColumn || columnNamed(name) === channelColumn;
}

/** The columns to read, and what is wrong with the others. `filled` are the columns that hold any value. */
export function readColumns(header: Row, filled: Set<number>): { columns: Column[]; problems: Problem[] } {
  const headers = header.cells.map(({ text }) => ({ text, ...readHeader(text) }));
  const hasId = headers.some(({ name }) => columnNamed(name) === idColumn);
  const columns: Column[] = [];
  const messages: [field: string, message: string][] = [];

  for (const [index, { text, name, unit }] of headers.entries()) {
    if (text.startsWith("#") || noteHeaders.has(name)) continue;
    let kind = columnNamed(name);
    if (kind === channelColumn) kind = hasId ? nameColumn : idColumn;
    const field = quote(text).slice(1, -1);
    if (!kind) {
      // Passing over a column could lose a cap or a status without a word.
      if (text !== "" && filled.has(index)) messages.push([field, unknownColumn(name)]);
    } else if (columns.some((column) => column.kind === kind)) {
      messages.push([field, `is a second column for ${englishHeader(kind)}`]);
    } else {
      const english = englishHeader(kind);
      const isEnglish = name === readHeader(english).name;
      columns.push({
        kind,
        index,
        unit: name === "feepercent" ? "%" : unit,
        field: isEnglish ? english : `${field} (${english})`,
      });
    }
  }
  return { columns, problems: messages.map(([field, message]) => ({ row: header.number, field, message })) };
}

function unknownColumn(name: string): string {
  const meant = nearestHeader(name);
  return `unknown column; ${meant ? `did you mean ${quote(meant)}?` : 'to have it passed over, start its header with "#"'}`;
}
