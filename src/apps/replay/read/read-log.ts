import { invalid, PaydrawError, type Problem } from "../../../errors.js";
import { limits } from "../../../limits.js";
import { fileError, readBytes } from "../../../table/files/file.js";
import type { Row } from "../../../table/files/rows.js";
import { readSheet } from "../../../table/files/sheet.js";
import { quote } from "../../../table/wording.js";
import { type Attempt, isUnpaidOrder, successesOf } from "../log.js";
import { type Columns, findColumns, headerHint, isHeader } from "./columns.js";
import { type RowOptions, RowReader } from "./rows.js";

export interface LogOptions extends RowOptions {
  encoding?: string;
}

export interface Log {
  /** In order of time. */
  attempts: Attempt[];
  columns: Columns;
  /** The outcome words that were read as anything but a success. */
  failures: WordCount[];
  /** The words of the rows that are no payments, such as refunds. */
  passedOver: WordCount[];
}

export interface WordCount {
  word: string;
  rows: number;
}

/** One mistake, such as an unknown word, may be in every row. */
const MOST_PROBLEMS = 10;

/** Reads a CSV, TSV or xlsx file with one attempt to a row. Fails with `invalid_input`. */
export async function readLog(file: string, options: LogOptions = {}): Promise<Log> {
  const problems: Problem[] = [];
  const guard = (row: number, read: () => void): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof PaydrawError)) throw error;
      problems.push({ file, row, ...(error.problems?.[0] ?? { message: error.message }) });
      if (problems.length === MOST_PROBLEMS) throw invalid("invalid_input", problems);
    }
  };

  let columns!: Columns;
  let reader!: RowReader;
  let rows = 0;
  await readSheet(await readBytes(file, limits.logFileBytes), file, {
    encoding: options.encoding,
    maxWorkbookBytes: limits.logWorkbookBytes,
    formats: ".csv, .tsv or .xlsx",
    headerHint,
    isHeader: (texts) => isHeader(texts, options),
    onHeader(header: Row, delimiter?: string): void {
      columns = findColumns(header, options, file);
      reader = new RowReader({ header, columns, delimiter }, options);
    },
    onRow(row: Row): void {
      if (++rows > limits.logRows) throw fileError(file, `has more than ${limits.logRows} rows`);
      guard(row.number, () => reader.add(row));
    },
  });
  const attempts = reader.finish(guard);
  if (problems.length > 0)
    throw invalid(
      "invalid_input",
      problems.toSorted((a, b) => a.row! - b.row!),
    );
  if (attempts.length === 0) throw fileError(file, "has no attempts below its header");
  if (options.success && successesOf(attempts) === 0)
    throw fileError(file, `has no outcome that --success names: ${options.success.map(quote).join(", ")}`);
  return {
    attempts: inOrderOfTime(
      columns.bill?.isOwn ? withoutCallTimes(attempts) : withFailuresAsDeclines(attempts),
    ),
    columns,
    failures: commonestFirst(reader.failures),
    passedOver: commonestFirst(reader.passedOver),
  };
}

function commonestFirst(counts: Map<string, number>): WordCount[] {
  return Array.from(counts, ([word, rows]) => ({ word, rows })).sort((a, b) => b.rows - a.rows);
}

/** In a log that has no declines, "failed" covers them too, and so must not count as the channel's fault. */
function withFailuresAsDeclines(attempts: Attempt[]): Attempt[] {
  if (attempts.some(({ outcome }) => outcome === "declined")) return attempts;
  for (const attempt of attempts) if (attempt.outcome === "failed") attempt.outcome = "declined";
  return attempts;
}

/** An export gives the time of each success. That is a time to pay only if orders wait to be paid, as QR codes do. */
function withoutCallTimes(attempts: Attempt[]): Attempt[] {
  if (attempts.some(isUnpaidOrder)) return attempts;
  for (const attempt of attempts) attempt.payerMs = undefined;
  return attempts;
}

function inOrderOfTime(attempts: Attempt[]): Attempt[] {
  // If the log is newest first, so are the rows within one second, and the sort is stable.
  if (attempts[0]!.time > attempts.at(-1)!.time) attempts.reverse();
  return attempts.sort((a, b) => a.time - b.time);
}
