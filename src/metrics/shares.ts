/** Shares are of the last minute, which is kept as six slices of ten seconds. */
const SLICE_MS = 10_000;
const SLICES = 6;

interface Slice {
  total: number;
  counts: Map<string, number>;
}

export interface SavedShares {
  slices: { number: number; counts: Record<string, number> }[];
  lastUsedAt: Record<string, number>;
}

/** How the fleet's picks and routes of the last minute were split among the channels. */
export class Shares {
  /** By the number of slices since 1970. */
  readonly #slices = new Map<number, Slice>();
  readonly #lastUsedAt = new Map<string, number>();

  /** `at` is by the clock of the router that counted, and `now` by this one's. */
  add(channel: string, count: number, at: number, now: number): void {
    const time = Math.min(at, now);
    this.#lastUsedAt.set(channel, Math.max(time, this.lastUsedAt(channel, now) ?? 0));
    this.#count(Math.floor(time / SLICE_MS), channel, count, now);
  }

  /** Undefined when no channel has been used in the last minute. */
  of(channel: string, now: number): number | undefined {
    let [own, all] = [0, 0];
    for (const [number, { total, counts }] of this.#slices) {
      if (!isRecent(number, now)) continue;
      own += counts.get(channel) ?? 0;
      all += total;
    }
    return all > 0 ? own / all : undefined;
  }

  lastUsedAt(channel: string, now: number): number | undefined {
    const at = this.#lastUsedAt.get(channel);
    return at === undefined ? undefined : Math.min(at, now);
  }

  /** Forgets when any other channel was last used. */
  keepOnly(channels: ReadonlySet<string>): void {
    for (const channel of this.#lastUsedAt.keys())
      if (!channels.has(channel)) this.#lastUsedAt.delete(channel);
  }

  save(): SavedShares {
    return {
      slices: [...this.#slices].map(([number, { counts }]) => ({
        number,
        counts: Object.fromEntries(counts),
      })),
      lastUsedAt: Object.fromEntries(this.#lastUsedAt),
    };
  }

  load({ slices = [], lastUsedAt = {} }: SavedShares, now: number): void {
    this.#slices.clear();
    for (const { number, counts } of slices)
      for (const [channel, count] of Object.entries(counts)) this.#count(number, channel, count, now);
    for (const [channel, at] of Object.entries(lastUsedAt)) this.#lastUsedAt.set(channel, at);
  }

  #count(number: number, channel: string, count: number, now: number): void {
    let slice = this.#slices.get(number);
    if (!slice) {
      for (const old of this.#slices.keys()) if (!isRecent(old, now)) this.#slices.delete(old);
      slice = { total: 0, counts: new Map() };
      this.#slices.set(number, slice);
    }
    slice.total += count;
    slice.counts.set(channel, (slice.counts.get(channel) ?? 0) + count);
  }
}

/** A slice is in the future if the clock has been set back. */
function isRecent(number: number, now: number): boolean {
  const age = Math.floor(now / SLICE_MS) - number;
  return age >= 0 && age < SLICES;
}
