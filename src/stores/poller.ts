import { randomUUID } from "node:crypto";
import type { StoreListener } from "./store.js";

const POLL_MS = { least: 400, jitter: 200 };

/** Calls a listener on real timers, and with what others announce, for a store that other processes write to. */
export class Poller {
  readonly #listener: StoreListener;
  readonly #sender = randomUUID();
  #timer: NodeJS.Timeout | undefined;
  #running = false;

  constructor(listener: StoreListener) {
    this.#listener = listener;
  }

  /** The listener hears nothing before this, since `open` has not yet given it the store to read. */
  start(): void {
    this.#running = true;
    this.#pollLater();
  }

  stop(): void {
    this.#running = false;
    clearTimeout(this.#timer);
  }

  async poll(): Promise<void> {
    if (this.#running)
      await this.#listener.poll().catch((error: Error) => this.#listener.warn(error.message));
  }

  /** The text that tells every other poller which documents have changed. */
  announcementOf(documents: string[]): string {
    return JSON.stringify([this.#sender, ...documents]);
  }

  hear(announcement: string): void {
    try {
      const [sender, ...documents]: string[] = JSON.parse(announcement);
      if (this.#running && sender !== this.#sender)
        this.#listener.pushed(documents).catch((error: Error) => this.#listener.warn(error.message));
    } catch {
      // Any user of the server may publish on our channel.
    }
  }

  /** With jitter, so that a fleet that started together does not poll together. */
  #pollLater(): void {
    if (!this.#running) return;
    const pollAgain = (): Promise<void> => this.poll().then(() => this.#pollLater());
    this.#timer = setTimeout(pollAgain, POLL_MS.least + Math.random() * POLL_MS.jitter).unref();
  }
}
