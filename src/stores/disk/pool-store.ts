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
import type { DiskData } from "./data.js";
import type { Database } from "./database.js";

/** A log of our own, which stands in for pub/sub. */
const ANNOUNCEMENTS = { log: "\0announcements", keep: 64 };
const LISTEN_EVERY_MS = 20;

export class DiskPoolStore implements PoolStore {
  readonly #database: Database;
  readonly #data: DiskData;
  readonly #poller: Poller;
  readonly #listening: NodeJS.Timeout;
  #lastHeard: number;
  #isSweeping = false;
  #closed: Promise<void> | undefined;

  constructor(database: Database, data: DiskData, listener: StoreListener) {
    this.#database = database;
    this.#data = data;
    this.#lastHeard = data.readLog(ANNOUNCEMENTS.log, Infinity).last;
    // What cannot be read here fails the next poll too, and that reports it.
    this.#listening = setInterval(() => this.#listen().catch(() => {}), LISTEN_EVERY_MS).unref();
    this.#poller = new Poller(listener);
    this.#poller.start();
  }

  read(query: Query): Promise<Reading> {
    return this.#database.read(() => {
      // What cannot be deleted now is tried again at the next poll.
      if (!this.#isSweeping && this.#data.hasExpired()) this.#sweep().catch(() => {});
      return steps.read(this.#data, query);
    });
  }

  change(change: Change): Promise<number[] | undefined> {
    return this.#database.write(() => {
      const values = steps.change(this.#data, change);
      if (values && change.announce) {
        const entry = this.#poller.announcementOf(Object.keys(change.set ?? {}));
        this.#data.append({ ...ANNOUNCEMENTS, entry });
      }
      return values;
    }, this.#data);
  }

  readLog(log: string, after: number, limit?: number): Promise<LogPage> {
    return this.#database.read(() => this.#data.readLog(log, after, limit));
  }

  readPayment(key: string, fence: Fence): Promise<PaymentReadResult> {
    return this.#database.read(() => steps.readPayment(this.#data, key, fence));
  }

  writePayment(write: PaymentWrite): Promise<PaymentWriteResult> {
    return this.#database.write(() => steps.writePayment(this.#data, write), this.#data);
  }

  listPayments(query: PaymentQuery): Promise<RecordPage> {
    return this.#data.listPayments(query);
  }

  async contents(): Promise<Contents> {
    const contents = await this.#database.read(() => this.#data.contents());
    return { ...contents, logs: contents.logs.filter((log) => log !== ANNOUNCEMENTS.log) };
  }

  close(): Promise<void> {
    this.#poller.stop();
    clearInterval(this.#listening);
    this.#closed ??= this.#database.release();
    return this.#closed;
  }

  async #sweep(): Promise<void> {
    this.#isSweeping = true;
    try {
      while (!this.#closed && (await this.#database.write(() => this.#data.sweep(), this.#data)));
    } finally {
      this.#isSweeping = false;
    }
  }

  async #listen(): Promise<void> {
    const { last, entries } = await this.readLog(ANNOUNCEMENTS.log, this.#lastHeard);
    this.#lastHeard = last;
    for (const entry of entries) this.#poller.hear(entry);
  }
}
