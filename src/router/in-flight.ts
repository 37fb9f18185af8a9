import { PaydrawError } from "../errors.js";
import { limits } from "../limits.js";

/** How long `close` waits. An `execute` waits for a provider, which may never answer. */
const LONGEST_WAIT_MS = 10_000;

/** Bounds the calls under way, and lets them finish before the router closes, so that no outcome is lost. */
export class InFlightCalls {
  #calls = 0;
  #state: "open" | "closing" | "closed" = "open";
  #idle: (() => void) | undefined;

  /** Runs a call that starts something, which a router that is closing refuses. */
  start<T>(call: () => Promise<T>): Promise<T> {
    return this.#run(call, this.#state === "open");
  }

  /** Runs a call that finishes something, such as a report, which a router that is closing still takes. */
  finish<T>(call: () => Promise<T>): Promise<T> {
    return this.#run(call, this.#state !== "closed");
  }

  async close(): Promise<void> {
    this.#state = "closing";
    if (this.#calls > 0) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#idle = resolve;
        timer = setTimeout(resolve, LONGEST_WAIT_MS);
      });
      clearTimeout(timer);
    }
    this.#state = "closed";
  }

  /** Makes `close` wait for a call, which is never refused. */
  async track<T>(call: () => Promise<T>): Promise<T> {
    this.#calls++;
    try {
      return await call();
    } finally {
      if (--this.#calls === 0) this.#idle?.();
    }
  }

  #run<T>(call: () => Promise<T>, isOpen: boolean): Promise<T> {
    if (!isOpen) return Promise.reject(new PaydrawError("store_unavailable", "This router has been closed."));
    return this.#calls < limits.callsInFlight ? this.track(call) : Promise.reject(OVERLOADED);
  }
}

/** One error serves every refusal, since a stack trace for each would add to the load. */
const OVERLOADED = new PaydrawError(
  "store_unavailable",
  `This router already has ${limits.callsInFlight} calls under way. Nothing was done: try again shortly.`,
);
