import { invalid, PaydrawError } from "../../../errors.js";
import { limits } from "../../../limits.js";
import { memoized } from "../../../memoized.js";
import { parseReference } from "../../../payments/reference.js";
import type { Outcome } from "../../../payments/types.js";
import { id } from "../../../table/files/channels/cells.js";
import { dateOrderOf, dateOrderOfUnit } from "../../../table/files/dates.js";
import { decimalMarkOf } from "../../../table/files/numbers.js";
import { type Cell, checkHasValue, emptyCell, type Row } from "../../../table/files/rows.js";
import { readId } from "../../../table/schema/values.js";
import { plainText } from "../../../table/text.js";
import type { Table } from "../../../table/types.js";
import { refuse } from "../../../table/wording.js";
import type { Attempt, Segment } from "../log.js";
import type { Column, ColumnOptions, Columns } from "./columns.js";
import { namesNoPayment, readOutcome } from "./outcomes.js";
import { remarkFinder } from "./remarks.js";
import { isClockTime, onDate, timeReader } from "./times.js";
import {
  amountReader,
  readAttributes,
  readChance,
  readCountry,
  readCurrency,
  readLatency,
} from "./values.js";

export interface RowOptions extends ColumnOptions {
  /** Gives the time zone, and ids for channels that the log calls by name. */
  table?: Table;
  /** The outcomes that are successes. */
  success?: string[];
  /** For rows that name none. */
  currency?: string;
}

interface Layout {
  header: Row;
  columns: Columns;
  delimiter: string | undefined;
}

/** A row whose dates and numbers are not yet parsed. Only the whole file shows its date order and decimal mark. */
interface Unfinished {
  row: number;
  attempt: Attempt;
  time: Cell;
  zone: string;
  amount: Cell;
  latency: Cell;
  paid: Cell;
}

/** "NA" is left out, being Namibia. */
const missing = /^(|-+|—|n\/a|#n\/a|null|nan|none|\\n)$/i;

export class RowReader {
  /** How many rows had each outcome that is no success, as the file words it. */
  readonly failures = new Map<string, number>();
  /** How many rows were refunds, payouts and the like, by the word that says so. */
  readonly passedOver = new Map<string, number>();
  readonly #isRemark: (row: Row) => boolean;
  readonly #layout: Layout;
  readonly #options: RowOptions;
  readonly #rows: Unfinished[] = [];
  readonly #channelIds = new Map<string, string>();
  readonly #segments = new Map<string, Segment>();
  readonly #segmentsAsTyped = new Map<string, Segment>();
  readonly #channelOf = memoized((text: string): string => this.#readChannel(text));
  readonly #outcomeOf = memoized(
    (text: string): Outcome => readOutcome(text, this.#options.success, this.#layout.columns.bill),
  );
  readonly #namesNoPayment = memoized((text: string): boolean => namesNoPayment(text, this.#options.success));

  constructor(layout: Layout, options: RowOptions) {
    this.#layout = layout;
    this.#options = options;
    this.#isRemark = remarkFinder(layout.header, layout.columns);
    const channels = options.table?.channels ?? [];
    for (const { id, name = id } of channels) this.#channelIds.set(folded(name), id);
    for (const { id } of channels) this.#channelIds.set(folded(id), id);
    for (const { id } of channels) this.#channelIds.set(id, id);
  }

  add(row: Row): void {
    const { number, cells } = row;
    const { header, columns } = this.#layout;
    if (this.#isRemark(row)) return;
    if (
      cells.length > header.cells.length &&
      cells.slice(header.cells.length).some(({ text }) => text !== "")
    )
      refuse("has more cells than the header; if a cell has a comma in it, put the cell in quotes");

    const other = this.#otherThanPayment(cells);
    if (other !== undefined) {
      count(this.passedOver, other);
      return;
    }

    const outcome = required(cells, columns.outcome);
    const payment = cellIn(cells, columns.payment);
    const chance = cellIn(cells, columns.chance);
    const attempt: Attempt = {
      time: 0,
      channel: columns.channel
        ? readCell(columns.channel, required(cells, columns.channel), (cell) => this.#channelOf(id(cell)))
        : this.#channelOf(this.#options.channel!),
      outcome: readCell(columns.outcome, outcome, ({ text }) => this.#outcomeOf(text)),
      segment: this.#segmentOf(cells),
      paymentId: payment === emptyCell ? undefined : this.#paymentIdIn(payment),
      amount: undefined,
      latencyMs: undefined,
      payerMs: undefined,
      chance: chance === emptyCell ? undefined : readCell(columns.chance!, chance, readChance),
    };
    const [amount, latency] = [cellIn(cells, columns.amount), cellIn(cells, columns.latency)];
    const time = this.#dated(required(cells, columns.time), cells);
    // An unpaid order's cell often holds a placeholder, such as 0000-00-00.
    const paid = attempt.outcome === "success" ? this.#dated(cellIn(cells, columns.paid), cells) : emptyCell;
    const zone = cellIn(cells, columns.zone).text;
    this.#rows.push({ row: number, attempt, time, zone, amount, latency, paid });
    if (attempt.outcome !== "success") count(this.failures, outcome.text);
  }

  /** Parses the dates and numbers. `guard` runs the work for one row, and collects its error. */
  finish(guard: (row: number, read: () => void) => void): Attempt[] {
    const { columns, delimiter } = this.#layout;
    const rows = this.#rows;
    const mark = decimalMarkOf(
      rows.flatMap(({ amount, latency }) => [amount, latency]),
      delimiter,
    );
    const order =
      dateOrderOfUnit((columns.date ?? columns.time).unit) ?? dateOrderOf(rows.map(({ time }) => time));
    const ofTable = this.#options.table?.timezone;
    const readTime = timeReader(columns.time, columns, order, ofTable);
    const readPaid = columns.paid && timeReader(columns.paid, columns, order, ofTable);
    const readAmount = columns.amount && amountReader(columns.amount, mark);

    for (const { row, attempt, time, zone, amount, latency, paid } of rows) {
      guard(row, () => {
        attempt.time = readCell(columns.time, time, (cell) => readTime(cell, zone));
        // The provider's clock may be a little behind the shop's.
        if (paid !== emptyCell)
          attempt.payerMs = Math.max(
            0,
            readCell(columns.paid!, paid, (cell) => readPaid!(cell, zone)) - attempt.time,
          );
        if (latency !== emptyCell)
          attempt.latencyMs = readCell(columns.latency!, latency, (cell) =>
            readLatency(cell, columns.latency!, mark),
          );
        if (amount === emptyCell) return;
        const money = readCell(columns.amount!, amount, (cell) =>
          readAmount!(cell, attempt.segment.currency),
        );
        attempt.amount = money.amount;
        if (money.currency !== attempt.segment.currency)
          attempt.segment = this.#shared({ ...attempt.segment, currency: money.currency });
      });
    }
    return rows.map(({ attempt }) => attempt);
  }

  #dated(time: Cell, cells: Cell[]): Cell {
    const { date } = this.#layout.columns;
    return date && isClockTime(time) ? onDate(required(cells, date), time) : time;
  }

  /** The word that shows a row to be something else, such as a refund. */
  #otherThanPayment(cells: Cell[]): string | undefined {
    const { columns } = this.#layout;
    const [type, outcome] = [
      cellIn(cells, columns.type ?? columns.outcome).text,
      cellIn(cells, columns.outcome).text,
    ];
    // A success whose routing was lost may name no channel.
    if (columns.bill?.isOwn && cellIn(cells, columns.channel) === emptyCell) return "no channel";
    if (this.#namesNoPayment(type)) return type;
    if (this.#namesNoPayment(outcome)) return outcome;
    const sales = columns.bill?.sales;
    // A purchase by the merchant has the same type as a sale, but a negative amount.
    return sales && (!sales.test(type) || cellIn(cells, columns.amount).text.startsWith("-"))
      ? type
      : undefined;
  }

  #paymentIdIn(cell: Cell): string {
    const { bill, payment } = this.#layout.columns;
    if (bill?.isOwn && payment!.name === "reference") return parseReference(cell.text).key;
    return readCell(payment!, cell, id);
  }

  /** Other programs may spell one channel in several ways, but in paydraw's export "A" and "a" are two channels. */
  #readChannel(text: string): string {
    if (this.#layout.columns.bill?.isOwn) return text;
    const known = this.#channelIds.get(text) ?? this.#channelIds.get(folded(text));
    if (known !== undefined) return known;
    const id = readId(plainText(text));
    this.#channelIds.set(folded(text), id);
    return id;
  }

  #segmentOf(cells: Cell[]): Segment {
    const { merchant, method, currency, country, attributes: named, segments } = this.#layout.columns;
    let typed = "";
    for (const column of [merchant, method, currency, country, named, ...segments])
      typed += `${(column && cells[column.index]?.text) ?? ""}\0`;
    let segment = this.#segmentsAsTyped.get(typed);
    if (segment) return segment;

    const read = (column: Column | undefined, reader: (text: string) => string): string | undefined => {
      const cell = cellIn(cells, column);
      return cell === emptyCell ? undefined : readCell(column!, cell, ({ text }) => reader(text));
    };
    const given = segments.flatMap((column) => {
      const value = read(column, plainText);
      return value === undefined ? [] : [[column.title, value] as const];
    });
    const json = cellIn(cells, named);
    const attributes = [...(json === emptyCell ? [] : readAttributes(json, named!)), ...given];
    segment = this.#shared({
      merchant: read(merchant, String),
      method: read(method, plainText),
      currency: read(currency, readCurrency) ?? this.#options.currency,
      country: read(country, readCountry),
      attributes: attributes.length > 0 ? Object.fromEntries(attributes) : undefined,
    });
    this.#segmentsAsTyped.set(typed, segment);
    return segment;
  }

  /** One object for all the segments that differ only in letter case, unless their merchants do. */
  #shared(segment: Segment): Segment {
    const key = JSON.stringify(segment).toLowerCase() + (segment.merchant ?? "");
    if (!this.#segments.has(key)) this.#segments.set(key, segment);
    return this.#segments.get(key)!;
  }
}

function cellIn(cells: Cell[], column: Column | undefined): Cell {
  const cell = column && cells[column.index];
  return cell === undefined || missing.test(cell.text) ? emptyCell : cell;
}

function required(cells: Cell[], column: Column): Cell {
  return readCell(column, cellIn(cells, column), (cell) => (cell === emptyCell ? refuse("is empty") : cell));
}

function count(counts: Map<string, number>, word: string): void {
  counts.set(word, (counts.get(word) ?? 0) + 1);
}

/** Reads one cell, naming its column in any refusal. */
function readCell<T>({ title }: Column, cell: Cell, read: (cell: Cell) => T): T {
  try {
    checkHasValue(cell);
    return cell.text.length > limits.paymentTextLength ? refuse("is too long") : read(cell);
  } catch (error) {
    throw error instanceof PaydrawError
      ? invalid("invalid_input", [{ field: title, message: error.message }])
      : error;
  }
}

function folded(text: string): string {
  return plainText(text).toLowerCase();
}
