import { EventEmitter } from "node:events";
import { hasCode } from "../errors.js";

/** Enough for the other routers to reconnect and write down what they routed in the outage. */
const SETTLE_MS = 500;

/**
 * Whether this router can reach the store. While `settling`, the store answers again, but a payment that it has
 * no record of may still be in another router's backlog.
 */
export class StoreAvailability extends EventEmitter<{ degraded: [{ degraded: boolean; reason?: string }] }> {
  state: "up" | "down" | "settling" = "up";
  /** Calls of `route` that were turned away since the store was lost. */
  refused = 0;
  #settling: NodeJS.Timeout | undefined;

  get degraded(): boolean {
    return this.state !== "up";
  }

  /** Marks the store as down if the error says so, and returns the error for the caller to throw. */
  failed<T>(error: T): T {
    if (!hasCode(error, "store_unavailable")) return error;
    const wasUp = this.state === "up";
    this.state = "down";
    clearTimeout(this.#settling);
    if (wasUp) this.emit("degraded", { degraded: true, reason: error.message });
    return error;
  }

  /** This goes by real time, not by the router's clock, since it waits for other processes. */
  answered(): void {
    if (this.state !== "down") return;
    this.state = "settling";
    this.#settling = setTimeout(() => {
      this.state = "up";
      this.refused = 0;
      this.emit("degraded", { degraded: false });
    }, SETTLE_MS).unref();
  }
}
