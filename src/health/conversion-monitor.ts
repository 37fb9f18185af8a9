import type { Clock } from "../clock.js";
import type { ChannelStatistics } from "../strategies/statistics/channel.js";
import { collapseOf } from "./collapse.js";
import type { HealthRegistry } from "./registry.js";

/** A channel that gets no orders is checked too, though less often, since its competitors' payments are evidence. */
const CHECK_EVERY_MS = { reviewed: 2_000, competitor: 60_000 };

/** Ejects a channel whose orders have stopped being paid. It reads the same statistics as the strategies. */
export class ConversionMonitor {
  readonly #registry: HealthRegistry;
  readonly #clock: Clock;
  readonly #checkedAt = new WeakMap<ChannelStatistics, number>();

  constructor(registry: HealthRegistry, clock: Clock) {
    this.#registry = registry;
    this.#clock = clock;
  }

  /** Call with the channels whose orders have changed or grown older. */
  review(channels: ChannelStatistics[]): Promise<unknown> {
    const now = this.#clock.now();
    const due: ChannelStatistics[] = [];
    const consider = (channel: ChannelStatistics, everyMs: number): void => {
      if (!channel.opensOrders || Math.abs(now - (this.#checkedAt.get(channel) ?? 0)) < everyMs) return;
      this.#checkedAt.set(channel, now);
      due.push(channel);
    };
    for (const channel of channels) consider(channel, CHECK_EVERY_MS.reviewed);
    for (const other of due.flatMap(({ competitors }) => competitors))
      consider(other, CHECK_EVERY_MS.competitor);
    return Promise.all(due.map((channel) => this.#check(channel, now)));
  }

  #check(channel: ChannelStatistics, now: number): Promise<boolean> | undefined {
    const registry = this.#registry;
    const isEjected = (id: string): boolean => registry.ejection(id) !== undefined;
    const recoveredAt = registry.breakers.get(channel.id)?.since ?? Number.NEGATIVE_INFINITY;
    const collapse = isEjected(channel.id) ? undefined : collapseOf(channel, now, recoveredAt, isEjected);
    channel.needsOrders = collapse === "undecided";
    if (!collapse || collapse === "undecided") return undefined;
    const { paid, orders, expected, isObserved } = collapse;
    return registry.eject(channel.id, {
      reason: `${paid} of its last ${orders} orders paid, where ${Math.round(expected)} were expected`,
      cause: isObserved ? "observations" : "reports",
      isUnpaid: true,
    });
  }
}
