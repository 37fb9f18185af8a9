import type { Outcome } from "../../payments/outcomes.js";
import type { Attempt, CapKind, PaymentRecord } from "../../payments/record.js";
import type { Why } from "../../payments/types.js";

// Redis holds a record as JSON lists of columns, which take half the memory that named fields would:
//
//   [4093215561,[["wx-1","015c0f3e9a",1798872482000,20820,900000,"p",1999,"CNY","wechat",3,0.25,12,"da",1,412]],8100000,"order-1"]
//
// A missing value is null, or is left out at the end of its list. Later times are counted from the attempt's own.
// The last column has every other field, those of later releases among them. Columns are stored, and can never change.

type PaymentRow = [
  revision: number,
  attempts: AttemptRow[],
  keepUntil: number,
  id?: string,
  merchant?: string,
  followUpAt?: number,
  others?: object,
];

type AttemptRow = [
  channel: string,
  referenceAfterKey: string,
  at: number,
  day: number,
  expiresAt: number,
  reported: string,
  amount?: number,
  currency?: string,
  method?: string,
  version?: number,
  chance?: number,
  fee?: number,
  reserved?: string,
  inDoubt?: number,
  answeredAt?: number,
  paidDay?: number,
  code?: string,
  providerId?: string,
  rule?: string,
  basis?: Why["basis"],
  cohort?: [share: number, group: number, isHeldOut: number],
  others?: object,
];

const PAYMENT_COLUMNS = new Set(["key", "revision", "keepUntil", "id", "merchant", "followUpAt", "attempts"]);
const ATTEMPT_COLUMNS = new Set(
  "channel reference at day expiresAt reported inDoubt amount currency method why fee reserved answeredAt paidDay code providerId cohort".split(
    " ",
  ),
);
const WHY_COLUMNS = new Set(["version", "chance", "rule", "basis"]);
const COHORT_COLUMNS = new Set(["share", "group", "isHeldOut"]);

const SHORT_WORDS = new Map<string, string>([
  ["pending", "p"],
  ["success", "s"],
  ["voided", "v"],
  ["failed", "f"],
  ["day:count", "dc"],
  ["day:amount", "da"],
  ["month:count", "mc"],
  ["month:amount", "ma"],
]);
const LONG_WORDS = new Map([...SHORT_WORDS].map(([long, short]) => [short, long]));

/** How the packed form of this record starts, which is all that compare-and-set looks at. */
export function revisionPrefix({ revision }: PaymentRecord): string {
  return `[${revision},`;
}

/** One line of text. */
export function pack(record: PaymentRecord): string {
  const { key, revision, keepUntil, id, merchant, followUpAt, attempts } = record;
  const { at } = attempts[0]!;
  return JSON.stringify(
    trimmed<PaymentRow>([
      revision,
      attempts.map((attempt) => packAttempt(attempt, key)),
      keepUntil - at,
      id,
      merchant,
      plus(followUpAt, -at),
      othersOf(record, PAYMENT_COLUMNS),
    ]),
  );
}

export function unpack(key: string, packed: string): PaymentRecord {
  const [revision, rows, keepUntil, id, merchant, followUpAt, others]: PaymentRow = JSON.parse(packed);
  const attempts = rows.map((row) => unpackAttempt(row, key));
  const { at } = attempts[0]!;
  const columns = {
    key,
    id,
    merchant,
    attempts,
    revision,
    keepUntil: at + keepUntil,
    followUpAt: plus(followUpAt, at),
  };
  return Object.assign(present(columns), others);
}

function packAttempt(attempt: Attempt, key: string): AttemptRow {
  const { reference, at, day, why, inDoubt, reserved, cohort } = attempt;
  const startsWithKey = reference.startsWith(key);
  let others = othersOf(attempt, ATTEMPT_COLUMNS);
  // What the columns cannot hold goes with the other fields, which are read last.
  if (!startsWithKey) others = { ...others, reference };
  if (why && othersOf(why, WHY_COLUMNS)) others = { ...others, why };
  if (cohort && othersOf(cohort, COHORT_COLUMNS)) others = { ...others, cohort };
  return trimmed<AttemptRow>([
    attempt.channel,
    startsWithKey ? reference.slice(key.length) : "",
    at,
    day,
    attempt.expiresAt - at,
    packWords(attempt.reported),
    attempt.amount,
    attempt.currency,
    attempt.method,
    why?.version,
    why?.chance,
    attempt.fee,
    reserved && packWords(reserved),
    inDoubt === undefined ? undefined : Number(inDoubt),
    plus(attempt.answeredAt, -at),
    plus(attempt.paidDay, -day),
    attempt.code,
    attempt.providerId,
    why?.rule,
    why?.basis,
    cohort && [cohort.share, cohort.group, Number(cohort.isHeldOut)],
    others,
  ]);
}

function unpackAttempt(row: AttemptRow, key: string): Attempt {
  const [channel, referenceAfterKey, at, day, expiresAt, reported, amount, currency, method, ...rest] = row;
  const [version, chance, fee, reserved, inDoubt, answeredAt, paidDay, code, providerId, ...rare] = rest;
  const [rule, basis, cohort, others] = rare;
  const columns = {
    channel,
    reference: key + referenceAfterKey,
    at,
    day,
    expiresAt: at + expiresAt,
    reported: unpackWords<Outcome>(reported),
    amount,
    currency,
    method,
    why: isPresent(version) ? present({ version, chance: chance!, rule, basis }) : undefined,
    fee,
    reserved: isPresent(reserved) ? unpackWords<CapKind>(reserved) : undefined,
    inDoubt: isPresent(inDoubt) ? inDoubt === 1 : undefined,
    answeredAt: plus(answeredAt, at),
    paidDay: plus(paidDay, day),
    code,
    providerId,
    cohort: cohort && { share: cohort[0], group: cohort[1], isHeldOut: cohort[2] === 1 },
  };
  return Object.assign(present(columns), others);
}

function packWords(list: readonly string[]): string {
  let column = "";
  for (const word of list) column += (column && ",") + (SHORT_WORDS.get(word) ?? word);
  return column;
}

function unpackWords<Word extends string>(column: string): Word[] {
  return column === "" ? [] : column.split(",").map((word) => (LONG_WORDS.get(word) ?? word) as Word);
}

function plus(value: number | undefined, offset: number): number | undefined {
  return isPresent(value) ? value + offset : undefined;
}

/** The fields that have no column, if there are any. */
function othersOf(object: object, columns: ReadonlySet<string>): Record<string, unknown> | undefined {
  let others: Record<string, unknown> | undefined;
  for (const name in object) {
    const value = object[name as keyof object];
    if (value === undefined || columns.has(name)) continue;
    others ??= {};
    others[name] = value;
  }
  return others;
}

function trimmed<Row extends unknown[]>(row: Row): Row {
  while (row[row.length - 1] === undefined) row.pop();
  return row;
}

function isPresent<Value>(value: Value | undefined | null): value is Value {
  return value !== undefined && value !== null;
}

/** The object without its missing fields. */
function present<T extends object>(object: T): T {
  const kept = {} as T;
  for (const name in object) if (isPresent(object[name])) kept[name] = object[name];
  return kept;
}
