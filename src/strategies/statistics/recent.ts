/** The window holds about this many outcomes or this long, whichever is more. */
const WINDOW = { outcomes: 300, ms: 10_000 };
/** The answers of a channel that gets little traffic fade over this much of its age. */
const STALE_AGE = 900;
/** Fading walks the whole histogram, so it waits until it makes a difference. */
const LEAST_FADE = 0.05;

const BUCKETS_PER_DOUBLING = 4;
/** About 17 minutes. Anything longer counts as this, so that no sum overflows. */
export const LONGEST_LATENCY_MS = 2 ** 20;

export function latencyBucket(ms: number): number {
  return Math.floor(Math.log2(1 + ms) * BUCKETS_PER_DOUBLING);
}

/** Each bucket keeps its total, so that a steady latency reads exactly. */
export interface LatencyBucket {
  bucket: number;
  count: number;
  totalMs: number;
}

export interface Answers {
  successes: number;
  failures: number;
  latencies: LatencyBucket[];
}

/** A channel's recent final answers and latencies, as plain averages. */
export class RecentAnswers implements Answers {
  successes = 0;
  failures = 0;
  /** Slowest first. */
  latencies: LatencyBucket[] = [];
  #sinceFade = 0;
  #fadedAt = Number.POSITIVE_INFINITY;
  #fadedAtAge = Number.POSITIVE_INFINITY;

  get timed(): number {
    return this.latencies.reduce((sum, { count }) => sum + count, 0);
  }

  get p95Ms(): number | undefined {
    let above = this.timed * 0.05;
    for (const { count, totalMs } of this.latencies) {
      above -= count;
      if (above < 0) return totalMs / count;
    }
    return undefined;
  }

  add({ successes, failures, latencies }: Answers): void {
    this.successes += successes;
    this.failures = Math.max(0, this.failures + failures);
    let timed = 0;
    for (const { bucket, count, totalMs } of latencies) {
      timed += count;
      const place = this.latencies.findLastIndex((known) => known.bucket >= bucket);
      const known = this.latencies[place];
      if (known?.bucket !== bucket) this.latencies.splice(place + 1, 0, { bucket, count, totalMs });
      else {
        known.count += count;
        known.totalMs += totalMs;
      }
    }
    this.#sinceFade += Math.max(timed, successes + failures);
  }

  fade(now: number, age: number): void {
    // This is the first call, or the clock may have been set back.
    this.#fadedAt = Math.min(this.#fadedAt, now);
    this.#fadedAtAge = Math.min(this.#fadedAtAge, age);
    const replaced = Math.min(this.#sinceFade / WINDOW.outcomes, (now - this.#fadedAt) / WINDOW.ms);
    const fade = Math.max(replaced, (age - this.#fadedAtAge) / STALE_AGE);
    if (fade < LEAST_FADE) return;
    const kept = Math.exp(-fade);
    this.successes *= kept;
    this.failures *= kept;
    for (const bucket of this.latencies) {
      bucket.count *= kept;
      bucket.totalMs *= kept;
    }
    this.latencies = this.latencies.filter(({ count }) => count > 0.01);
    this.#sinceFade = 0;
    this.#fadedAt = now;
    this.#fadedAtAge = age;
  }
}
