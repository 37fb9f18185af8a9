import type { StoreListener } from "./store.js";

const POLL_MS = { least: 400, jitter: 200 };

/** Calls a listener on real timers, for a store that other processes write to. */
export class Poller {
  readonly #listener: StoreListener;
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

  push(documents: string[]): void {
    if (this.#running)
      this.#listener.pushed(documents).catch((error: Error) => this.#listener.warn(error.message));
  }

  /** With jitter, so that a fleet that started together does not poll together. */
  #pollLater(): void {
    if (!this.#running) return;
    const pollAgain = (): Promise<void> => this.poll().then(() => this.#pollLater());
    this.#timer = setTimeout(pollAgain, POLL_MS.least + Math.random() * POLL_MS.jitter).unref();
  }
}
