import { type Cancel, type Clock, systemClock } from "../clock.js";
import type { Notifier } from "./events.js";

/** A smaller difference is left alone, so that the time does not jitter with the network. */
const TOLERANCE_MS = 250;
const WARN_AT_MS = 60_000;

/**
 * The time of the store's server, so that a machine whose own clock is wrong expires nothing early. Between readings it
 * advances with the monotonic clock. Before the first reading it is the system's time.
 */
export class StoreClock implements Clock {
  readonly #notifier: Notifier;
  /** The store's time when the monotonic clock read 0. */
  #origin: number | undefined;
  #hasWarned = false;

  constructor(notifier: Notifier) {
    this.#notifier = notifier;
  }

  now(): number {
    return this.#origin === undefined ? Date.now() : Math.floor(this.#origin + performance.now());
  }

  after(ms: number, task: () => unknown): Cancel {
    return systemClock.after(ms, task);
  }

  /** The store read `storeNow` at some moment after `askedAt`, a time on the monotonic clock. */
  synchronize(storeNow: number, askedAt: number): void {
    const [earliest, latest] = [storeNow - performance.now(), storeNow - askedAt];
    const origin = this.#origin ?? Date.now() - performance.now();
    const agrees = origin >= earliest - TOLERANCE_MS && origin <= latest + TOLERANCE_MS;
    this.#origin = agrees ? origin : (earliest + latest) / 2;

    const aheadMs = Date.now() - this.now();
    const isOff = Math.abs(aheadMs) >= WARN_AT_MS;
    if (isOff && !this.#hasWarned) {
      const gap = `${Math.round(Math.abs(aheadMs) / 60_000)} minutes ${aheadMs > 0 ? "ahead of" : "behind"}`;
      this.#notifier.warn(
        "clock_skew",
        `This machine's clock is ${gap} the store's. The router goes by the store's.`,
      );
    }
    this.#hasWarned = isOff;
  }
}
