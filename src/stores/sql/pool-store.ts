import type { Clock } from "../../clock.js";
import { ifUnavailable } from "../../errors.js";
import { MemoryData } from "../memory/data.js";
import { Poller } from "../poller.js";
import * as steps from "../steps.js";
import type {
  Change,
  Contents,
  Fence,
  LogPage,
  PaymentQuery,
  PaymentReadResult,
  PaymentWrite,
  PaymentWriteResult,
  PoolStore,
  Query,
  Reading,
  RecordPage,
  StoreListener,
} from "../store.js";
import { Announcements } from "./announcements.js";
import type { Database } from "./database.js";
import { deleteExpired } from "./delete-expired.js";
import { PaymentQueue } from "./payment-queue.js";
import { Plan } from "./plan.js";
import { PoolTables } from "./pool-tables.js";
import { listPayments } from "./search.js";

/** The pause before the next look for expired rows, by whether the last one left any. */
const CLEAN_MS = { idle: 2_000, busy: 20 };

export class SqlPoolStore implements PoolStore {
  readonly #database: Database;
  readonly #tables: PoolTables;
  readonly #clock: Clock;
  readonly #listener: StoreListener;
  readonly #queue: PaymentQueue;
  readonly #poller: Poller;
  readonly #announcements: Announcements;
  #cleaner: NodeJS.Timeout | undefined;
  #lastWarning: string | undefined;
  #isClosed = false;

  constructor(database: Database, pool: string, clock: Clock, listener: StoreListener) {
    this.#database = database;
    this.#tables = new PoolTables(database, pool);
    this.#clock = clock;
    this.#listener = listener;
    this.#queue = new PaymentQueue(this.#tables);
    this.#poller = new Poller(listener);
    this.#announcements = new Announcements(database.driver, pool, this.#poller);
    database.on("back", () => this.#poller.poll());
    database.on("warning", (message) => this.#warn(message));
  }

  async start(): Promise<void> {
    await Promise.all([this.#database.start(), this.#announcements.start()]);
    this.#poller.start();
  }

  async read(query: Query): Promise<Reading> {
    const reading = await this.#tables.read(query);
    if (query.isClockSet && !this.#cleaner) this.#cleanAfter(CLEAN_MS.idle);
    return reading;
  }

  async change(change: Change): Promise<number[] | undefined> {
    const plan = new Plan(this.#tables.pool);
    plan.change(change);
    if (change.announce) plan.announcement = this.#announcements.payloadOf(Object.keys(change.set ?? {}));
    const before = await this.#tables.apply(plan);
    if (!before) return undefined;

    // The database wrote each counter once. This gives the values that it passed through.
    const { reset, adds = [] } = change;
    const counters = new MemoryData();
    for (const { counter } of adds) counters.setCounter(counter, before(counter));
    return steps.change(counters, { reset, adds });
  }

  readLog(log: string, after: number, limit?: number): Promise<LogPage> {
    return this.#tables.readLog(log, after, limit);
  }

  readPayment(key: string, fence: Fence): Promise<PaymentReadResult> {
    return this.#queue.read(key, fence);
  }

  writePayment(write: PaymentWrite): Promise<PaymentWriteResult> {
    return this.#queue.write(write);
  }

  listPayments(query: PaymentQuery): Promise<RecordPage> {
    return listPayments(this.#tables, query);
  }

  contents(): Promise<Contents> {
    return this.#tables.contents();
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#poller.stop();
    this.#announcements.stop();
    clearTimeout(this.#cleaner);
    await this.#queue.drain();
    await this.#database.close();
  }

  #cleanAfter(ms: number): void {
    if (this.#isClosed) return;
    const clean = async (): Promise<void> => {
      const isMore = await deleteExpired(this.#tables, this.#clock.now())
        .catch(ifUnavailable(false))
        .catch((error: Error) => this.#warn(error.message));
      this.#cleanAfter(isMore ? CLEAN_MS.busy : CLEAN_MS.idle);
    };
    this.#cleaner = setTimeout(clean, ms).unref();
  }

  #warn(message: string): void {
    if (message !== this.#lastWarning) this.#listener.warn(message);
    this.#lastWarning = message;
  }
}
