import type { Key } from "lmdb";
import type { Clock } from "../../clock.js";
import type { PaymentRecord } from "../../payments/record.js";
import type { PoolData } from "../steps.js";
import type { Change, Contents, Counter, Kept, LogPage, PaymentQuery, RecordPage } from "../store.js";
import type { Database, Participant } from "./database.js";
import type { DataFile } from "./file.js";
import { digest, rangeOf } from "./keys.js";
import { DiskPayments } from "./payments.js";

/** A payment takes at least two of a commit's thousand steps, so deleting keeps up with any load. */
const SWEPT_PER_COMMIT = 500;
/** A group is kept longer than asked, so that not every add has to extend its expiry. */
const GROUP_SLACK = 1.5;

interface Stored {
  document: { name: string; text: string; expiresAt?: number };
  group: { name: string; expiresAt?: number };
  log: { name: string; last: number };
}
type Expiring = "document" | "group";
type ExpiryKey = [list: string, at: number, kind: Expiring, name: string];

interface StoredCounter {
  name: string;
  value: number;
}

/** One pool's data in LMDB. */
export class DiskData implements PoolData, Participant {
  readonly #database: Database;
  readonly #pool: string;
  readonly #clock: Clock;
  readonly #payments: DiskPayments;
  readonly #lists: Record<keyof Stored | "expiry", string>;
  /** The counters set in this commit, by group. Each is written once, at its end. */
  readonly #unwritten = new Map<string, { values: Map<string, number>; keepMs: number }>();
  /** Only during a commit: the documents read so far. Every payment's step reads the epoch. */
  #documents: Map<string, string | undefined> | undefined;

  constructor(database: Database, pool: string, clock: Clock) {
    this.#database = database;
    this.#pool = pool;
    this.#clock = clock;
    this.#payments = new DiskPayments(database, pool);
    this.#lists = {
      document: digest(pool, "document"),
      group: digest(pool, "group"),
      log: digest(pool, "log"),
      expiry: digest(pool, "expiry"),
    };
  }

  get #entries(): DataFile["entries"] {
    return this.#database.file.entries;
  }

  inCommit(steps: () => void): void {
    this.#documents = new Map();
    try {
      steps();
      for (const [name, { values, keepMs }] of this.#unwritten) this.#writeGroup(name, values, keepMs);
    } finally {
      this.#unwritten.clear();
      this.#documents = undefined;
    }
  }

  document(name: string): string | undefined {
    if (this.#documents?.has(name)) return this.#documents.get(name);
    const document = this.#get("document", name);
    const text = document && this.#isLive(document) ? document.text : undefined;
    this.#documents?.set(name, text);
    return text;
  }

  setDocument(name: string, text: string | undefined, keepMs = Infinity): void {
    this.#documents?.delete(name);
    if (text === undefined) this.#entries.removeSync(this.#key("document", name));
    else this.#putExpiring("document", { name, text }, keepMs);
  }

  group(name: string): Map<string, number> {
    const counters = this.#all<StoredCounter>(this.#countersOf(name));
    return new Map(counters.map(({ name, value }) => [name, value]));
  }

  counter({ group, name }: Counter): number {
    return (
      this.#unwritten.get(group)?.values.get(name) ??
      (this.#entries.get([this.#countersOf(group), digest(name)]) as StoredCounter | undefined)?.value ??
      0
    );
  }

  setCounter({ group, name, keepMs = Infinity }: Counter, value: number): void {
    const values = this.#unwritten.get(group)?.values ?? new Map();
    this.#unwritten.set(group, { values: values.set(name, value), keepMs });
  }

  append({ log, entry, keep, first = 1 }: NonNullable<Change["append"]>): void {
    const list = this.#entriesOf(log);
    const last = (this.#get("log", log)?.last ?? first - 1) + 1;
    this.#entries.putSync(this.#key("log", log), { name: log, last });
    this.#entries.putSync([list, last], entry);
    this.#removeAll({ start: [list], end: [list, last - keep + 1] });
  }

  readLog(log: string, after: number, limit?: number): LogPage {
    const last = this.#get("log", log)?.last ?? 0;
    const list = this.#entriesOf(log);
    const found =
      last > after ? [...this.#entries.getRange({ ...rangeOf(list), start: [list, after + 1], limit })] : [];
    const [, first = last + 1] = found[0]?.key ?? [];
    return { last, first: first as number, entries: found.map(({ value }) => value as string) };
  }

  payment(key: string): PaymentRecord | undefined {
    return this.#payments.get(key);
  }

  setPayment(key: string, old: PaymentRecord | undefined, record: PaymentRecord | undefined): void {
    this.#payments.set(key, old, record);
  }

  nextDueAt(): number | undefined {
    return this.#payments.nextDueAt();
  }

  listPayments(query: PaymentQuery): Promise<RecordPage> {
    return this.#payments.list(query);
  }

  contents(): Contents {
    const now = this.#clock.now();
    const kept = (kind: Expiring): Kept[] =>
      this.#all<Stored[Expiring]>(this.#lists[kind])
        .filter((stored) => kind === "group" || this.#isLive(stored))
        .map(({ name, expiresAt }) => ({ name, keepMs: expiresAt && Math.max(1, expiresAt - now) }));
    const logs = this.#all<Stored["log"]>(this.#lists.log).map(({ name }) => name);
    return { documents: kept("document"), groups: kept("group"), logs };
  }

  hasExpired(): boolean {
    return this.#expiries(1).length + this.#payments.expired(this.#clock.now(), 1).length > 0;
  }

  /** Deletes some of what has expired, and says whether there is more. */
  sweep(): boolean {
    for (const key of this.#payments.expired(this.#clock.now(), SWEPT_PER_COMMIT))
      this.#payments.set(key, this.#payments.get(key), undefined);

    // An expiry key is left in place when its entry is rewritten, so the entry's own time is checked too.
    for (const expiry of this.#expiries(SWEPT_PER_COMMIT)) {
      this.#entries.removeSync(expiry);
      const [, , kind, nameDigest] = expiry;
      const key = [this.#lists[kind], nameDigest];
      const stored = this.#entries.get(key) as Stored[Expiring] | undefined;
      if (!stored || this.#isLive(stored) || (kind === "group" && this.#unwritten.has(stored.name))) continue;
      this.#entries.removeSync(key);
      if (kind === "group") this.#removeAll(rangeOf(this.#countersOf(stored.name)));
    }
    return this.hasExpired();
  }

  #expiries(limit: number): ExpiryKey[] {
    const { expiry } = this.#lists;
    return [
      ...this.#entries.getKeys({ start: [expiry], end: [expiry, this.#clock.now(), "~"], limit }),
    ] as ExpiryKey[];
  }

  #writeGroup(group: string, values: Map<string, number>, keepMs: number): void {
    const list = this.#countersOf(group);
    for (const [name, value] of values) this.#entries.putSync([list, digest(name)], { name, value });
    const stored = this.#get("group", group);
    if (!stored || (stored.expiresAt ?? Infinity) < this.#clock.now() + keepMs)
      this.#putExpiring("group", { name: group }, keepMs * GROUP_SLACK);
  }

  #putExpiring<Kind extends Expiring>(kind: Kind, value: Stored[Kind], keepMs: number): void {
    const expiresAt = keepMs === Infinity ? undefined : this.#clock.now() + keepMs;
    this.#entries.putSync(this.#key(kind, value.name), { ...value, expiresAt });
    if (expiresAt !== undefined)
      this.#entries.putSync([this.#lists.expiry, expiresAt, kind, digest(value.name)], 0);
  }

  #isLive({ expiresAt = Infinity }: Stored[Expiring]): boolean {
    return expiresAt > this.#clock.now();
  }

  #get<Kind extends keyof Stored>(kind: Kind, name: string): Stored[Kind] | undefined {
    return this.#entries.get(this.#key(kind, name)) as Stored[Kind] | undefined;
  }

  #all<Value>(list: string): Value[] {
    return Array.from(this.#entries.getRange(rangeOf(list)), ({ value }) => value as Value);
  }

  #removeAll(range: { start: Key[]; end: Key[] }): void {
    for (const key of [...this.#entries.getKeys(range)]) this.#entries.removeSync(key);
  }

  #key(kind: keyof Stored, name: string): Key[] {
    return [this.#lists[kind], digest(name)];
  }

  #countersOf(group: string): string {
    return digest(this.#pool, "counter", group);
  }

  #entriesOf(log: string): string {
    return digest(this.#pool, "entry", log);
  }
}
