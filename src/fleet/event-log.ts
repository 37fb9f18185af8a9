import { type Clock, DAY_MS } from "../clock.js";
import { ifUnavailable, invalid } from "../errors.js";
import { limits } from "../limits.js";
import type { Change, PoolStore } from "../stores/store.js";
import type { FleetEvent, FleetEvents } from "./events.js";

const LOG = "events";
const FORMAT = 1;

/** Longer than the longest period of a cap, and than a provider resends a callback. */
const ONCE_KEEP_MS = 35 * DAY_MS;

/** The fleet's log of events. */
export class EventLog {
  readonly #store: PoolStore;
  readonly #clock: Clock;

  constructor(store: PoolStore, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  /** The log entry, for a caller that appends it in the same atomic change as the event itself. */
  entry<Type extends keyof FleetEvents>(type: Type, event: FleetEvents[Type]): Change["append"] {
    const entry = JSON.stringify({ format: FORMAT, type, at: new Date(this.#clock.now()), ...event });
    return { log: LOG, entry, keep: limits.events };
  }

  /** Logs the event once for the whole fleet. Resolves to false if some router has already logged it under this key. */
  async logOnce<Type extends keyof FleetEvents>(
    key: string,
    type: Type,
    event: FleetEvents[Type],
  ): Promise<boolean> {
    const name = `${type}:${key}`;
    const change = { expect: { [name]: undefined }, set: { [name]: "1" }, keepMs: ONCE_KEEP_MS };
    const logged = this.#store.change({ ...change, append: this.entry(type, event) });
    return (await logged.catch(ifUnavailable([]))) !== undefined;
  }

  async read(after: number): Promise<FleetEvent[]> {
    if (!Number.isSafeInteger(after))
      throw invalid("invalid_input", [{ field: "after", message: "must be the number of an event" }]);
    const { first, entries } = await this.#store.readLog(LOG, after);
    return entries.map((entry, place) => {
      const { format: _, ...event } = JSON.parse(entry);
      return { number: first + place, ...event };
    });
  }
}
