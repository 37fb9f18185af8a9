import type { PaymentRecord } from "../../payments/record.js";
import { isFinished, matches, timeIn } from "../listing.js";
import type { PoolData } from "../steps.js";
import type {
  Change,
  Contents,
  Counter,
  Kept,
  LogPage,
  PaymentOrder,
  PaymentQuery,
  RecordPage,
} from "../store.js";
import { Timeline } from "./timeline.js";

const ORDERS: PaymentOrder[] = ["routedAt", "dueAt", "followUpAt"];
/** How many records one page of a search looks at. */
const SEARCHED = 10_000;

/** Values by name, each for ever or until it expires. */
class ExpiringMap<Value> {
  readonly #entries = new Map<string, { value: Value; expiresAt: number | undefined }>();
  readonly #expiring = new Timeline();

  get(name: string): Value | undefined {
    return this.#entries.get(name)?.value;
  }

  set(name: string, value: Value | undefined, expiresAt?: number): void {
    this.#expiring.move(
      name,
      this.#entries.get(name)?.expiresAt,
      value === undefined ? undefined : expiresAt,
    );
    if (value === undefined) this.#entries.delete(name);
    else this.#entries.set(name, { value, expiresAt });
  }

  kept(now: number): Kept[] {
    return [...this.#entries].map(([name, { expiresAt = Infinity }]) =>
      expiresAt === Infinity ? { name } : { name, keepMs: expiresAt - now },
    );
  }

  /** The name of one value that has expired. */
  expired(now: number): string | undefined {
    const next = this.#expiring.first();
    return next && next.at <= now ? next.key : undefined;
  }

  dropExpired(now: number): void {
    for (let name = this.expired(now); name !== undefined; name = this.expired(now))
      this.set(name, undefined);
  }
}

export class MemoryData implements PoolData {
  readonly #documents = new ExpiringMap<string>();
  readonly #groups = new ExpiringMap<{ counters: Map<string, number>; keptUntil: number }>();
  readonly #payments = new ExpiringMap<PaymentRecord>();
  readonly #orders = { routedAt: new Timeline(), dueAt: new Timeline(), followUpAt: new Timeline() };
  readonly #logs = new Map<string, { last: number; entries: string[] }>();
  #now = 0;

  /** Starts a step: drops what has expired by `now`. */
  at(now: number): this {
    this.#now = now;
    this.#documents.dropExpired(now);
    this.#groups.dropExpired(now);
    for (let key = this.#payments.expired(now); key !== undefined; key = this.#payments.expired(now))
      this.setPayment(key, this.payment(key), undefined);
    return this;
  }

  document(name: string): string | undefined {
    return this.#documents.get(name);
  }

  setDocument(name: string, value: string | undefined, keepMs: number | undefined): void {
    this.#documents.set(name, value, keepMs === undefined ? undefined : this.#now + keepMs);
  }

  group(name: string): Map<string, number> {
    return new Map(this.#groups.get(name)?.counters);
  }

  counter({ group, name }: Counter): number {
    return this.#groups.get(group)?.counters.get(name) ?? 0;
  }

  setCounter({ group: groupName, name, keepMs = Infinity }: Counter, value: number): void {
    const group = this.#groups.get(groupName) ?? { counters: new Map(), keptUntil: -Infinity };
    group.counters.set(name, value);
    if (group.keptUntil >= this.#now + keepMs) return;
    // It is kept twice as long as asked, so that not every add has to extend its expiry.
    group.keptUntil = this.#now + 2 * keepMs;
    this.#groups.set(groupName, group, group.keptUntil);
  }

  append({ log: name, entry, keep, first = 1 }: NonNullable<Change["append"]>): void {
    const log = this.#logs.get(name) ?? { last: first - 1, entries: [] };
    log.last++;
    log.entries.push(entry);
    log.entries.splice(0, log.entries.length - keep);
    this.#logs.set(name, log);
  }

  readLog(name: string, after: number, limit = Infinity): LogPage {
    const { last = 0, entries = [] } = this.#logs.get(name) ?? {};
    const wanted = Math.max(0, Math.min(entries.length, last - after));
    const start = entries.length - wanted;
    return { last, first: last - wanted + 1, entries: entries.slice(start, start + limit) };
  }

  payment(key: string): PaymentRecord | undefined {
    return this.#payments.get(key);
  }

  setPayment(key: string, old: PaymentRecord | undefined, record: PaymentRecord | undefined): void {
    for (const order of ORDERS)
      this.#orders[order].move(key, old && timeIn[order](old), record && timeIn[order](record));
    this.#payments.set(key, record, record && isFinished(record) ? record.keepUntil : undefined);
  }

  nextDueAt(): number | undefined {
    return this.#orders.dueAt.first()?.at;
  }

  contents(): Contents {
    return {
      documents: this.#documents.kept(this.#now),
      groups: this.#groups.kept(this.#now),
      logs: [...this.#logs.keys()],
    };
  }

  listPayments(query: PaymentQuery): RecordPage {
    const { order, newestFirst, from = -Infinity, to = Infinity, after, limit } = query;
    const timeline = this.#orders[order];
    const positions = newestFirst
      ? timeline.before(after ?? { at: to + 1, key: "" })
      : timeline.after(after ?? { at: from, key: "" });
    const records: PaymentRecord[] = [];
    let searched = 0;
    for (const position of positions) {
      if (position.at < from || position.at > to) break;
      const record = this.payment(position.key)!;
      if (matches(record, query)) records.push(record);
      if (records.length >= limit || ++searched >= SEARCHED) return { records, next: position };
    }
    return { records };
  }
}
