import { hasCode, ifUnavailable } from "../../errors.js";
import { Poller } from "../poller.js";
import type { StoreListener } from "../store.js";
import type { Connection } from "./connection.js";
import type { PoolKeys } from "./keys.js";

/** Tells a router when to look at its pool again, and what is wrong with the server. */
export class Watch {
  readonly #connection: Connection;
  readonly #keys: PoolKeys;
  readonly #listener: StoreListener;
  readonly #poller: Poller;
  readonly #warnings = new Set<string>();

  constructor(connection: Connection, keys: PoolKeys, listener: StoreListener) {
    this.#connection = connection;
    this.#keys = keys;
    this.#listener = listener;
    this.#poller = new Poller(listener);
  }

  /** Rejects with `invalid_input` when Redis is set up wrongly, but not when it is down. */
  async start(): Promise<void> {
    await this.#checkServer().catch((error: Error) => {
      if (!hasCode(error, "store_unavailable")) throw error;
      this.#warnOnce(error.message);
    });
    this.#connection.onRefusal = (message) => this.#warnOnce(message);
    await this.#connection.subscribe(this.#keys.changes, {
      message: (text) => this.#poller.hear(text),
      gap: () => this.#poller.poll(),
    });
    this.#connection.onChange(() => {
      this.#poller.poll();
      // What answers now may be another server.
      this.#checkServer()
        .catch(ifUnavailable(undefined))
        .catch((error: Error) => this.#warnOnce(error.message));
    });
    this.#poller.start();
  }

  stop(): void {
    this.#poller.stop();
  }

  announcement(documents: string[]): [channel: string, message: string] {
    return [this.#connection.channel(this.#keys.changes), this.#poller.announcementOf(documents)];
  }

  async #checkServer(): Promise<void> {
    const { evicts, lacksAppendOnlyFile } = await this.#connection.check(this.#keys.data);
    if (evicts) {
      this.#warnOnce(
        `Redis has maxmemory-policy ${evicts}, so when it is full it can drop the table, payment records and caps. Set noeviction.`,
      );
    }
    if (lacksAppendOnlyFile) {
      this.#warnOnce("Redis has appendonly no, so a restart loses payment records. Set appendonly yes.");
    }
  }

  #warnOnce(message: string): void {
    if (!this.#warnings.has(message)) this.#listener.warn(message);
    this.#warnings.add(message);
  }
}
