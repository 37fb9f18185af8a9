import { PaydrawError } from "../errors.js";

type Reject = (error: Error) => void;

const CHECKS_PER_DEADLINE = 10;

export function checkTimeout(timeoutMs: number): void {
  if (!(Number.isFinite(timeoutMs) && timeoutMs >= 1 && timeoutMs <= 600_000))
    throw new PaydrawError("invalid_input", "timeoutMs must be a number from 1 to 600,000.");
}

/**
 * Notices when a store has left the oldest waiting call unanswered for too long. A long queue that keeps moving does
 * not count as an outage, and nor does a stall of this process's own event loop.
 */
export class Deadline {
  readonly #ms: number;
  readonly #onMissed: () => void;
  /** Oldest first. */
  readonly #waiting = new Set<Reject>();
  #oldest: Reject | undefined;
  #silentMs = 0;
  #checking = false;

  constructor(ms: number, onMissed: () => void) {
    this.#ms = ms;
    this.#onMissed = onMissed;
  }

  watch<T>(reply: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      reply.then(
        (value) => {
          this.#waiting.delete(reject);
          resolve(value);
        },
        (error) => {
          this.#waiting.delete(reject);
          reject(error);
        },
      );
      if (this.#checking) return;
      this.#oldest = reject;
      this.#silentMs = 0;
      this.#checkLater();
    });
  }

  rejectAll(error: Error): void {
    for (const reject of this.#waiting) reject(error);
    this.#waiting.clear();
  }

  #checkLater(): void {
    this.#checking = true;
    const since = performance.now();
    // An immediate runs after the event loop has polled, so a reply that has arrived is seen first.
    const check = (): unknown => setImmediate(() => this.#check(performance.now() - since));
    setTimeout(check, this.#ms / CHECKS_PER_DEADLINE).unref();
  }

  #check(elapsedMs: number): void {
    const [oldest] = this.#waiting;
    // During a stall the call may not even have left this process, so a stall counts only in part.
    this.#silentMs = oldest === this.#oldest ? this.#silentMs + Math.min(elapsedMs, this.#ms / 3) : 0;
    this.#oldest = oldest;
    this.#checking = false;
    if (!oldest) return;
    if (this.#silentMs < this.#ms) this.#checkLater();
    else this.#onMissed();
  }
}
