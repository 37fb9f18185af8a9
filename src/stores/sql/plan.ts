import type { PaymentRecord } from "../../payments/record.js";
import { sequenceOf } from "../steps.js";
import { type Change, EPOCH, type Fence, SEQUENCES } from "../store.js";
import { CounterChanges, counterKey } from "./counter-changes.js";
import { attemptRows, paymentRow, routedAtOf } from "./rows.js";
import { type Columns, type RowOf, tables } from "./tables.js";
import { toExact } from "./values.js";

/** The parts of a plan, in the order in which the routine takes them and carries them out. */
export const sections = {
  /** Documents that must be as given. */
  expected: { name: "longName", value: "text" },
  /** Counters that must have reached a value. */
  reached: { group_name: "name", counter_key: "key", value: "integer" },
  /** Payments that must be at a revision. They are locked. */
  held: { routed_at: "time", payment_key: "key", revision: "integer" },
  /** Payments to delete, with their attempts. */
  removed: { routed_at: "time", payment_key: "key" },
  changed_payments: tables.payments.columns,
  changed_attempts: tables.attempts.columns,
  /** Payments that must not be there yet. */
  new_payments: tables.payments.columns,
  new_attempts: tables.attempts.columns,
  /** One with no value is deleted. */
  documents: { name: "longName", value: "text", keep_ms: "integer" },
  appended: { log: "name", entry: "text", keep: "integer", first_number: "integer" },
  /** Every router writes the same few counters, so they are locked last. See `CounterChange`. */
  counters: {
    group_name: "name",
    counter_key: "key",
    name: "text",
    factor: "integer",
    amount: "integer",
    lowest: "integer",
    highest_before: "integer",
    keep_ms: "integer",
  },
} as const satisfies Record<string, Columns>;

export type Section = keyof typeof sections;

type Rows = { [Name in Section]: RowOf<(typeof sections)[Name]>[] };

const SECTIONS = Object.keys(sections) as Section[];
/** A thousand years, which any column can hold. */
const LONGEST_KEEP_MS = 3e13;

/** One transaction: rows to write, and the conditions under which they are written. */
export class Plan {
  readonly counters = new CounterChanges();
  /** It takes turns with the pool's other exclusive plans, so that what it expects still holds when it commits. */
  isExclusive = false;
  announcement: string | undefined;
  readonly #pool: string;
  readonly #rows = Object.fromEntries(SECTIONS.map((name) => [name, []])) as unknown as Rows;
  #arguments: (string | null)[] | undefined;

  constructor(pool: string) {
    this.#pool = pool;
  }

  /** The routine's arguments. Each section is a JSON array of rows, or null if it has none. */
  get arguments(): (string | null)[] {
    this.#arguments ??= [this.#pool, this.isExclusive ? "1" : "0", ...this.#encodeSections()];
    return this.#arguments;
  }

  /** No lock is taken: a write that passes its fence as the epoch changes counts as made just before that. */
  fence({ epoch, sequences }: Fence): void {
    this.#rows.expected.push({ name: EPOCH, value: toExact(epoch) });
    for (const [writer, value] of sequences.entries()) {
      if (value > 0)
        this.#rows.reached.push({
          group_name: SEQUENCES,
          counter_key: counterKey(sequenceOf(writer)),
          value,
        });
    }
  }

  change({ expect = {}, set = {}, keepMs, reset = [], adds = [], append }: Change): void {
    const rows = this.#rows;
    for (const [name, value] of Object.entries(expect))
      rows.expected.push({ name: toExact(name), value: value && toExact(value) });
    for (const [name, value] of Object.entries(set))
      rows.documents.push({ name: toExact(name), value: value && toExact(value), keep_ms: toKeep(keepMs) });
    if (append) {
      const { log, entry, keep, first = 1 } = append;
      rows.appended.push({ log: toExact(log), entry: toExact(entry), keep, first_number: first });
    }
    this.isExclusive = rows.expected.length + rows.documents.length + rows.appended.length > 0;
    for (const counter of reset) this.counters.reset(counter);
    for (const add of adds) this.counters.add(add);
  }

  /** Writes `record` over `old`. A plan may do this only once for each payment. */
  replace(old: PaymentRecord | undefined, record: PaymentRecord | undefined): void {
    const rows = this.#rows;
    if (old) {
      const place = { routed_at: routedAtOf(old), payment_key: old.key };
      rows.held.push({ ...place, revision: old.revision });
      if (record && routedAtOf(record) === place.routed_at && record.attempts.length >= old.attempts.length) {
        rows.changed_payments.push(paymentRow(record));
        rows.changed_attempts.push(...attemptRows(record));
        return;
      }
      rows.removed.push(place);
    }
    if (!record) return;
    rows.new_payments.push(paymentRow(record));
    rows.new_attempts.push(...attemptRows(record));
  }

  /** Rows are locked in the order in which they are sent, so every router sorts them alike. */
  #encodeSections(): (string | null)[] {
    const rows = this.#rows;
    for (const payments of [rows.held, rows.new_payments])
      payments.sort((a, b) => (a.payment_key! < b.payment_key! ? -1 : 1));
    rows.counters = this.counters.inLockOrder().map(({ counter, factor, amount, floor, ceiling }) => ({
      group_name: toExact(counter.group),
      counter_key: counterKey(counter),
      name: toExact(counter.name),
      factor,
      amount,
      lowest: floor,
      highest_before: ceiling,
      keep_ms: toKeep(counter.keepMs),
    }));
    return SECTIONS.map((name) => {
      const section: RowOf<Columns>[] = rows[name];
      if (section.length === 0) return null;
      const columns = Object.keys(sections[name]);
      return JSON.stringify(section.map((row) => columns.map((column) => row[column])));
    });
  }
}

function toKeep(ms: number | undefined): number | undefined {
  return ms === undefined ? ms : Math.min(Math.max(1, Math.ceil(ms)), LONGEST_KEEP_MS);
}
