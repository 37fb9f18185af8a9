import type { Scenario } from "./scenario.js";
import { figureAt, strengthAt } from "./timeline.js";
import { applies, type SimulatedPayment } from "./traffic.js";

const DEFAULT_LATENCY_MS = 300;
/** A channel's behaviour is worked out once for each step of this length. */
const MOMENT_MS = 1_000;

type Behaviour = Scenario["channels"][string];
type Change = NonNullable<Behaviour["changes"]>[number];

/** How a channel treats one payment. */
export interface Condition {
  /** The chance that the payment succeeds. */
  chance: number;
  faults: number;
  timeouts: number;
  conversion: number;
  latency: number;
  late: number;
}

/** How one channel really behaves, which no strategy is told. */
export class ChannelTruth {
  readonly #usual: Behaviour;
  #momentMs = -1;
  #inForce: Change[] = [];
  /** The condition for the payments that match no change's `when`. */
  #common: Condition;

  constructor(usual: Behaviour) {
    this.#usual = usual;
    this.#common = this.#under([]);
  }

  conditionFor(payment: SimulatedPayment, ms: number): Condition {
    const { changes } = this.#usual;
    if (!changes?.length) return this.#common;
    const momentMs = Math.floor(ms / MOMENT_MS) * MOMENT_MS;
    if (momentMs !== this.#momentMs) {
      this.#momentMs = momentMs;
      this.#inForce = changes.filter((change) => strengthAt(change, momentMs) > 0);
      this.#common = this.#under(this.#inForce.filter(({ when }) => !when));
    }
    return this.#inForce.some(({ when }) => when && applies(when, payment))
      ? this.#under(this.#inForce.filter(({ when }) => !when || applies(when, payment)))
      : this.#common;
  }

  #under(changes: Change[]): Condition {
    const figure = (key: Exclude<keyof Behaviour, "changes">, otherwise: number): number =>
      figureAt(key, this.#usual[key] ?? otherwise, changes, this.#momentMs);
    const faults = figure("faults", 0);
    const timeouts = figure("timeouts", 0);
    const conversion = figure("conversion", 1);
    return {
      chance: (1 - timeouts) * (1 - faults) * conversion * figure("success", 1),
      faults,
      timeouts,
      conversion,
      latency: figure("latency", DEFAULT_LATENCY_MS),
      late: figure("late", 0),
    };
  }
}
