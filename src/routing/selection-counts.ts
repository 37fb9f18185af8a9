import { Alarm, type Clock } from "../clock.js";
import type { Learning } from "../strategies/learning.js";
import type { CompiledTable } from "./compiled-table.js";

const SHARE_AFTER_MS = 500;

/** How often this process chose each channel. Picks are counted in an array, and passed on to the statistics in bulk. */
export class SelectionCounts {
  /** By channel index: picks not yet passed on. */
  picks = new Float64Array(0);
  #table: CompiledTable | undefined;
  readonly #totals = new Map<string, { count: number }>();
  readonly #learning: Learning;
  readonly #clock: Clock;
  readonly #alarm: Alarm;

  /** `passedOn` is called after each timed `passOn`, and must make the next pick call `expectPicks` again. */
  constructor(learning: Learning, clock: Clock, passedOn: () => void) {
    this.#learning = learning;
    this.#clock = clock;
    this.#alarm = new Alarm(clock, () => {
      this.passOn();
      passedOn();
    });
  }

  /** Makes `picks` fit the table, and sets the timer that passes them on. */
  expectPicks(table: CompiledTable): void {
    if (table !== this.#table) {
      this.passOn();
      this.#table = table;
      this.picks = new Float64Array(table.channels.length);
    }
    this.#alarm.ringBy(this.#clock.now() + SHARE_AFTER_MS);
  }

  add(channel: string, count: number): void {
    const total = this.#totals.get(channel);
    if (total) total.count += count;
    else this.#totals.set(channel, { count });
  }

  /** Up to the last `passOn`. */
  total(channel: string): number {
    return this.#totals.get(channel)?.count ?? 0;
  }

  keepOnly(channels: ReadonlySet<string>): void {
    for (const channel of this.#totals.keys()) if (!channels.has(channel)) this.#totals.delete(channel);
  }

  passOn(): void {
    for (const [index, count] of this.picks.entries()) {
      if (count === 0) continue;
      const { id } = this.#table!.channels[index]!;
      this.add(id, count);
      this.#learning.picked(id, count);
    }
    this.picks.fill(0);
  }

  stop(): void {
    this.#alarm.stop();
    this.passOn();
  }
}
