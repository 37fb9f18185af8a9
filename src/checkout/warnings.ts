import type { EventEmitter } from "node:events";
import { hasCode } from "../errors.js";
import { Notifier, type WarningCode } from "../fleet/events.js";
import type { Router } from "../router/types.js";

const QUIET_MS = 60_000;

/** Raises the router's `warning` event, at most once a minute for each thing that goes wrong. */
export class Warnings {
  readonly #router: Router;
  readonly #notifier = new Notifier();
  readonly #quietUntil = new Map<string, number>();

  constructor(router: Router) {
    this.#router = router;
    this.#notifier.connect(router as EventEmitter);
  }

  /** Only the error's message is shown, since an SDK's error object holds the request's keys. */
  warn(code: WarningCode, what: string, error: unknown): void {
    // The router announces an outage itself.
    if (hasCode(error, "store_unavailable")) return;
    const now = this.#router.clock.now();
    if (now < (this.#quietUntil.get(what) ?? now)) return;
    this.#quietUntil.set(what, now + QUIET_MS);
    this.#notifier.warn(code, `${what}: ${error instanceof Error ? error.message : error}`);
  }
}
