import { randomUUID } from "node:crypto";
import type { Clock } from "../../clock.js";
import { ifUnavailable } from "../../errors.js";
import type { Mirror } from "../../redis-list/mirror.js";
import { Poller } from "../poller.js";
import {
  type Change,
  type Contents,
  type Fence,
  type Kept,
  type LogPage,
  type PaymentQuery,
  type PaymentReadResult,
  type PaymentWrite,
  type PaymentWriteResult,
  type PoolStore,
  type Query,
  type Reading,
  type RecordPage,
  SEQUENCES,
  type StoreListener,
} from "../store.js";
import { planChange } from "./change-plan.js";
import type { Connection, Server } from "./connection.js";
import { positionOf } from "./index-entries.js";
import { documentField, groupField, type PoolKeys } from "./keys.js";
import { PaymentLists } from "./payment-lists.js";
import { PaymentQueue } from "./payment-queue.js";
import { Replication } from "./replication.js";
import { numbersByName } from "./script.js";
import { change as changeScript } from "./scripts/change.js";
import { dropExpired } from "./scripts/drop-expired.js";
import { read } from "./scripts/read.js";
import { readLog } from "./scripts/read-log.js";
import { updateIndexes } from "./scripts/update-indexes.js";
import type { Watch } from "./watch.js";

const DELETED_AT_ONCE = 128;
/** Indexing this many writes takes Redis a few milliseconds. A whole burst in one step could outlast the deadline. */
const INDEXED_AT_ONCE = 400;

type ReadReply = [now: number, revision: string | null, groups: string[], documents: (string | null)[]];

interface Parts {
  connection: Connection;
  keys: PoolKeys;
  watch: Watch;
  clock: Clock;
  listener: StoreListener;
}

export class RedisPoolStore implements PoolStore {
  readonly #connection: Connection;
  readonly #replication: Replication;
  readonly #keys: PoolKeys;
  readonly #watch: Watch;
  readonly #queue: PaymentQueue;
  readonly #lists: PaymentLists;
  readonly #cleaner: Poller;
  #isClockSet = false;
  #writes = 0;
  #list: Mirror | undefined;
  mirror: PoolStore["mirror"];

  constructor({ connection, keys, watch, clock, listener }: Parts) {
    this.#connection = connection;
    this.#replication = new Replication(connection, keys.data, (message) => listener.warn(message));
    this.#keys = keys;
    this.#watch = watch;
    this.#queue = new PaymentQueue(this.#replication, keys);
    this.#lists = new PaymentLists(connection, keys, this.#queue);
    this.#cleaner = new Poller({
      ...listener,
      poll: () => this.#deleteExpired(clock.now()).catch(ifUnavailable(undefined)),
    });
    this.#cleaner.start();
  }

  async attach(list: Mirror): Promise<void> {
    await list.start();
    this.#list = list;
    this.mirror = (weights, basis) => list.show(weights, basis);
  }

  async read(query: Query): Promise<Reading> {
    const useReplica = query.staleOk && this.#connection.hasReplica;
    const [{ reading }, firstDue] = await Promise.all([
      useReplica ? this.#readReplica(query) : this.#read(query, "primary"),
      this.#updateIndexes(),
    ]);
    if (query.isClockSet) this.#isClockSet = true;
    return { ...reading, nextDueAt: firstDue === null ? undefined : positionOf(firstDue).at };
  }

  async change(change: Change): Promise<number[] | undefined> {
    const { keys, args } = planChange(change, this.#keys, {
      revision: randomUUID(),
      publish: change.announce ? this.#watch.announcement(Object.keys(change.set ?? {})) : undefined,
    });
    const values = await this.#replication.run<string[] | null>(changeScript, keys, args);
    return values?.slice(change.reset?.length).map(Number);
  }

  async readLog(log: string, after: number, limit = Infinity): Promise<LogPage> {
    const args = [after, Math.min(limit, Number.MAX_SAFE_INTEGER)];
    const [last, first, entries] = await this.#connection.run<[number, number, string[]]>(
      readLog,
      this.#keys.log(log),
      args,
    );
    return { last, first, entries };
  }

  readPayment(key: string, fence: Fence): Promise<PaymentReadResult> {
    return this.#queue.read(key, fence);
  }

  writePayment(write: PaymentWrite): Promise<PaymentWriteResult> {
    // If this fails, the next poll does it.
    if (++this.#writes % INDEXED_AT_ONCE === 0) this.#updateIndexes().catch(() => {});
    return this.#queue.write(write, write.fence);
  }

  listPayments(query: PaymentQuery): Promise<RecordPage> {
    return this.#lists.list(query);
  }

  async contents(): Promise<Contents> {
    const { reading } = await this.#read({ documents: [], groups: [SEQUENCES] }, "primary");
    const now = reading.now!;
    const listed = await this.#connection.command<string[]>("zrangebyscore", [
      this.#keys.expiry,
      `(${now}`,
      "+inf",
      "WITHSCORES",
    ]);
    const keptUntil = numbersByName(listed);
    // A payment's write raises a sequence without listing that group in `expiry`.
    if (reading.groups[0]!.size > 0) keptUntil.set(groupField(SEQUENCES), Infinity);
    const kept = (kind: "doc" | "group" | "log"): Kept[] =>
      [...keptUntil].flatMap(([field, until]) => {
        if (!field.startsWith(`${kind}:`)) return [];
        const name = field.slice(kind.length + 1);
        return Number.isFinite(until) ? { name, keepMs: until - now } : { name };
      });
    return { documents: kept("doc"), groups: kept("group"), logs: kept("log").map(({ name }) => name) };
  }

  async close(): Promise<void> {
    this.#watch.stop();
    this.#cleaner.stop();
    await this.#list?.stop();
    await this.#queue.drain();
    this.#replication.stop();
    this.#connection.close();
  }

  /** Gives the first run of the due index. */
  #updateIndexes(): Promise<string | null> {
    return this.#connection.run(updateIndexes, this.#keys.indexes, []);
  }

  /** Every router deletes what has expired, in small batches. Compare-and-set keeps that safe. */
  async #deleteExpired(now: number): Promise<void> {
    if (!this.#isClockSet) return;
    const keys = this.#keys;
    let fields: string[] = [];
    do {
      const groups = fields.map((field) => keys.group(field));
      fields = await this.#connection.run<string[]>(dropExpired, [keys.data, keys.expiry, ...groups], fields);
    } while (fields.length > 0);

    for (let isMore = true; isMore; ) {
      const { records, next } = await this.#lists.expired(now, DELETED_AT_ONCE);
      const results = await Promise.all(
        records.map((expected) =>
          this.#queue.write({ key: expected.key, expected, record: undefined, adds: [] }),
        ),
      );
      // A conflict means that another router is at the same work, and it is left to that one.
      isMore = next !== undefined && results.every(({ kind }) => kind === "written");
    }
  }

  async #read(
    query: Query,
    server: Server,
  ): Promise<{ reading: Omit<Reading, "nextDueAt">; revision: string | null }> {
    const pool = this.#keys;
    const fields = (query.groups ?? []).map(groupField);
    const keys = [pool.data, pool.expiry, ...fields.map((field) => pool.group(field))];
    const args = [...fields, ...query.documents.map(documentField)];
    const [now, revision, groups, documents] = await (server === "primary"
      ? this.#replication.run<ReadReply>(read, keys, args)
      : this.#connection.run<ReadReply>(read, keys, args, server));
    const reading = {
      documents: documents.map((text) => text ?? undefined),
      groups: groups.map((json) => numbersByName(JSON.parse(json))),
      now,
    };
    return { reading, revision };
  }

  /** A replica that has lost its primary goes on answering, so it is believed only if it has every earlier write. */
  async #readReplica(query: Query): Promise<{ reading: Omit<Reading, "nextDueAt"> }> {
    const primary = await this.#read({ documents: [], groups: [SEQUENCES] }, "primary");
    const { reading, revision } = await this.#read(
      { ...query, groups: [...(query.groups ?? []), SEQUENCES] },
      "replica",
    );
    const sequences = reading.groups.pop()!;
    const isInStep =
      revision === primary.revision &&
      [...primary.reading.groups[0]!].every(([writer, least]) => (sequences.get(writer) ?? 0) >= least);
    return isInStep ? { reading: { ...reading, now: primary.reading.now } } : this.#read(query, "primary");
  }
}
