import type { Volume } from "./delta.js";

/** A week, so that nights and weekends average out. */
const HORIZON_MS = 7 * 86_400_000;
/** A burst in a pool's first minutes is not taken for its pace. */
const SHORTEST_WATCH_MS = 3_600_000;
/** Amounts are faded in steps, which also hides any difference between the fleet's clocks. */
const STEP_MS = 600_000;
const TYPICAL_OF = 500;
/** Stands for all the channels that have left the table, since no id is empty. */
const REMOVED = "";

export interface SavedVolumes {
  fadedAt: number | undefined;
  watchedMs: number;
  currencies: { currency: string; typical: number; byChannel: Record<string, number> }[];
}

/** The pace of successful volume, by currency and channel. */
export class VolumePace {
  #currencies = new Map<string, { typical: number; byChannel: Map<string, number> }>();
  #fadedAt: number | undefined;
  #watchedMs = 0;

  add(channel: string, { currency, amount, payments }: Volume, now: number): void {
    this.#fade(now);
    const known = this.#currencies.get(currency) ?? { typical: amount / payments, byChannel: new Map() };
    this.#currencies.set(currency, known);
    known.typical = (known.typical * TYPICAL_OF + amount) / (TYPICAL_OF + payments);
    known.byChannel.set(channel, (known.byChannel.get(channel) ?? 0) + amount);
  }

  /** The mean of recent amounts. */
  typicalAmount(currency: string): number | undefined {
    return this.#currencies.get(currency)?.typical;
  }

  /** Minor units a millisecond, through one channel or through all. */
  pace(currency: string, now: number, channel?: string): number {
    const amounts = this.#currencies.get(currency)?.byChannel;
    if (!amounts) return 0;
    this.#fade(now);
    let amount = 0;
    if (channel !== undefined) amount = amounts.get(channel) ?? 0;
    else for (const part of amounts.values()) amount += part;
    return amount / Math.max(SHORTEST_WATCH_MS, this.#watchedMs + now - this.#fadedAt!);
  }

  /** The volume of any other channel still counts towards the pace through all. */
  keepOnly(channels: ReadonlySet<string>): void {
    for (const { byChannel } of this.#currencies.values()) {
      for (const [channel, amount] of byChannel) {
        if (channel === REMOVED || channels.has(channel)) continue;
        byChannel.set(REMOVED, (byChannel.get(REMOVED) ?? 0) + amount);
        byChannel.delete(channel);
      }
    }
  }

  save(): SavedVolumes {
    const currencies = Array.from(this.#currencies, ([currency, { typical, byChannel }]) => ({
      currency,
      typical,
      byChannel: Object.fromEntries(byChannel),
    }));
    return { fadedAt: this.#fadedAt, watchedMs: this.#watchedMs, currencies };
  }

  load({ fadedAt, watchedMs, currencies }: SavedVolumes): void {
    this.#fadedAt = fadedAt;
    this.#watchedMs = watchedMs;
    for (const { currency, typical, byChannel } of currencies)
      this.#currencies.set(currency, { typical, byChannel: new Map(Object.entries(byChannel)) });
  }

  #fade(now: number): void {
    // A clock that is set back takes nothing from the time watched.
    this.#fadedAt = Math.min(this.#fadedAt ?? now, now);
    const elapsed = now - this.#fadedAt;
    if (elapsed < STEP_MS) return;
    const kept = Math.exp(-elapsed / HORIZON_MS);
    this.#watchedMs = this.#watchedMs * kept + HORIZON_MS * (1 - kept);
    this.#fadedAt = now;
    for (const { byChannel } of this.#currencies.values()) {
      for (const [channel, amount] of byChannel) {
        if (amount * kept < 1) byChannel.delete(channel);
        else byChannel.set(channel, Math.round(amount * kept));
      }
    }
  }
}
