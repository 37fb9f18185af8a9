import { setTimeout as sleep } from "node:timers/promises";
import type { Poller } from "../poller.js";
import type { Driver } from "./driver.js";

const RECONNECT_MS = 1_000;
/** PostgreSQL refuses a notification of 8,000 bytes. */
const LONGEST_BYTES = 7_900;

/** Tells a pool's other routers which documents have changed, where the server can push. Polls back it up. */
export class Announcements {
  readonly #driver: Driver;
  /** Starts each payload, since all pools share one channel. */
  readonly #pool: string;
  readonly #poller: Poller;
  #stopListening: (() => void) | undefined;
  #isStopped = false;

  constructor(driver: Driver, pool: string, poller: Poller) {
    this.#driver = driver;
    this.#pool = JSON.stringify(pool);
    this.#poller = poller;
  }

  /** Resolves when the first attempt to listen has ended, either way. */
  async start(): Promise<void> {
    const listening = this.#isStopped ? undefined : this.#driver.listen?.((payload) => this.#hear(payload));
    this.#stopListening = listening?.stop;
    void listening?.ended.then(() => sleep(RECONNECT_MS, undefined, { ref: false })).then(() => this.start());
    await listening?.started;
  }

  stop(): void {
    this.#isStopped = true;
    this.#stopListening?.();
  }

  payloadOf(documents: string[]): string | undefined {
    const payload = this.#pool + this.#poller.announcementOf(documents);
    return Buffer.byteLength(payload) <= LONGEST_BYTES ? payload : undefined;
  }

  #hear(payload: string): void {
    if (payload.startsWith(this.#pool)) this.#poller.hear(payload.slice(this.#pool.length));
  }
}
