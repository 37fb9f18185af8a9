import type { Problem } from "../../../errors.js";
import { type Flaw, flaw, quote } from "../../wording.js";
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

/** The headers of columns that hold notes and are ignored, as `readHeader` spells them. */
const noteHeader =
  /^((note|remark|comment|memo)s?\d*|description|no|owner|contact|email|phone|(last)?(updated|modified|created)(at|by|on)?|备注.*|.*备注|说明|描述|序号|负责人|联系(人|方式|电话)|(更新|修改|创建)(时间|日期|人))$/;

/**
 * A header needs two known columns, so that a title such as "Channels" or a line such as "ID: 7" is not taken for one.
 */
export function isChannelHeader(texts: string[]): boolean {
  const names = texts.filter(Boolean).map((text) => readHeader(text).name);
  const known = names.filter(columnNamed);
  if (!known.some(namesId)) return known.length > 1;
  if (names.length === 1) return columnNamed(names[0]!) === idColumn;
  return (
    known.length > 1 ||
    names.some((name) => !columnNamed(name) && (noteHeader.test(name) || nearestHeader(name)))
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
  const flaws: [field: string, found: Flaw][] = [];

  for (const [index, { text, name, unit }] of headers.entries()) {
    if (text.startsWith("#") || noteHeader.test(name)) continue;
    let kind = columnNamed(name);
    if (kind === channelColumn) kind = hasId ? nameColumn : idColumn;
    const field = quote(text).slice(1, -1);
    if (!kind) {
      // Passing over a column could lose a cap or a status without a word.
      if (text !== "" && filled.has(index)) flaws.push([field, flaw(unknownColumn(name), "unknown_column")]);
    } else if (columns.some((column) => column.kind === kind)) {
      flaws.push([
        field,
        flaw(
          `is a second column for ${englishHeader(kind)}; to have one passed over, start its header with "#"`,
          "duplicate",
          { text },
        ),
      ]);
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
  return { columns, problems: flaws.map(([field, found]) => ({ row: header.number, field, ...found })) };
}

function unknownColumn(name: string): string {
  const meant = nearestHeader(name);
  return `unknown column; ${meant ? `did you mean ${quote(meant)}?` : 'to have it passed over, start its header with "#"'}`;
}
