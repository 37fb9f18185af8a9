import type { Journal } from "./journal.js";

/** Enough for the others to reconnect and write down what they routed in the outage. */
const SETTLE_MS = 350;

/**
 * This router's view of the store. While `settling`, the store answers again, but a payment that it has no
 * record of may still be in another router's backlog.
 */
export class Link {
  state: "up" | "down" | "settling" = "up";
  readonly #journal: Journal;
  #answeredAt = 0;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  get degraded(): boolean {
    return this.state !== "up";
  }

  lost(error: Error): void {
    const wasUp = this.state === "up";
    this.state = "down";
    if (wasUp) this.#journal.emit("degraded", { degraded: true, reason: error.message });
  }

  /** Real time, not the router's clock: this waits for other processes. */
  answered(): void {
    if (this.state === "down") {
      this.state = "settling";
      this.#answeredAt = performance.now();
    } else if (this.state === "settling" && performance.now() - this.#answeredAt >= SETTLE_MS) {
      this.state = "up";
      this.#journal.emit("degraded", { degraded: false });
    }
  }
}
