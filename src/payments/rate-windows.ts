import { hash } from "node:crypto";
import { ifUnavailable } from "../errors.js";
import type { RatePeriod } from "../table/types.js";
import type { SeenCounter } from "./counter-cache.js";

const PERIOD_MS: Record<RatePeriod, number> = { second: 1_000, minute: 60_000 };

/** An attempt counts for up to one step longer than its period, so a steady stream gets ten elevenths of the limit. */
const STEPS_PER_PERIOD = 10;
/** The store drops counters by the group. */
const STEPS_PER_GROUP = 100;
const GROUP_PREFIX = "rate:";
/** A group outlasts its attempts by more than any write can be delayed. */
const KEEP_MARGIN_MS = 30_000;

/** Gives the store's counters in each of these groups, by name. */
type ReadGroups = (names: string[]) => Promise<Map<string, number>[]>;

/**
 * One channel's attempts, counted in hopping windows. Each step of time has a window that covers it and the whole
 * period before it, and an attempt is added to every window that covers it. Any stretch of one period lies inside
 * some window, so a limit on each counter is a limit on every such stretch, wherever a provider starts its own.
 */
export class RateWindows {
  readonly #name: string;
  readonly #periodMs: number;
  readonly #stepMs: number;
  /** By step since 1970. Other routers add too, so the store's values may be higher than these. */
  readonly #windows = new Map<number, SeenCounter>();
  #reading: Promise<void> | undefined;

  constructor(channel: string, per: RatePeriod) {
    this.#name = `${GROUP_PREFIX}${per}:${hash("sha256", channel).slice(0, 16)}`;
    this.#periodMs = PERIOD_MS[per];
    this.#stepMs = this.#periodMs / STEPS_PER_PERIOD;
  }

  /** The windows that an attempt made at this time counts in, the fullest first. */
  covering(at: number): SeenCounter[] {
    const first = Math.floor(at / this.#stepMs);
    const end = Math.ceil((at + this.#periodMs) / this.#stepMs);
    if (this.#windows.size > 3 * STEPS_PER_PERIOD)
      for (const step of this.#windows.keys()) if (step < first) this.#windows.delete(step);

    const windows: SeenCounter[] = [];
    for (let step = first; step < end; step++) windows.push(this.#windowAt(step));
    return windows;
  }

  /** How long until there may be room for an attempt, or 0. In an outage, a router may use only its `share` of the room. */
  waitMs(now: number, limit: number, share = 1): number {
    if (limit * share < 1) return this.#periodMs;
    for (let step = Math.floor(now / this.#stepMs); ; step++) {
      const window = this.#windows.get(step);
      if (!window || window.unsent + 1 <= (limit - window.value) * share)
        return Math.max(0, Math.ceil(step * this.#stepMs - now));
    }
  }

  /** For when the store has refused an attempt: learns how long the fleet's attempts will keep the limit full. */
  read(readGroups: ReadGroups, now: number): Promise<void> {
    this.#reading ??= this.#read(readGroups, now)
      .catch(ifUnavailable(undefined))
      .finally(() => {
        this.#reading = undefined;
      });
    return this.#reading;
  }

  async #read(readGroups: ReadGroups, now: number): Promise<void> {
    const windows = this.covering(now);
    const names = [...new Set(windows.map(({ group }) => group))];
    const groups = await readGroups(names);
    for (const window of windows)
      window.value = Math.max(window.value, groups[names.indexOf(window.group)]!.get(window.name) ?? 0);
  }

  #windowAt(step: number): SeenCounter {
    let window = this.#windows.get(step);
    if (!window) {
      const group = `${this.#name}:${Math.floor(step / STEPS_PER_GROUP)}`;
      const keepMs = this.#periodMs + KEEP_MARGIN_MS;
      window = { group, name: `${step % STEPS_PER_GROUP}`, keepMs, value: 0, unsent: 0, writtenIn: -1 };
      this.#windows.set(step, window);
    }
    return window;
  }
}

export function isRateWindow({ group }: SeenCounter): boolean {
  return group.startsWith(GROUP_PREFIX);
}
