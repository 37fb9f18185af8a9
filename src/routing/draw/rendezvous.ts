import { hash } from "node:crypto";

// Weighted rendezvous hashing. Each channel runs a race whose time is exponential, at a rate of its weight,
// and fixed by the key. So shares are exact among any subset of channels, the finishing order is the
// fallback order, and a changed weight moves only keys to or from its own channel.
//
// Routers of different releases must agree on every key, so this arithmetic can never change.

/** 64 bits that stand for a key or a channel. */
export interface Seed {
  readonly high: number;
  readonly low: number;
}

/** Without the secret, nobody can tell which key goes where. */
export function seedOf(secret: string, key: string): Seed {
  const digest = hash("sha256", `${secret}:${key}`, "binary");
  return { high: wordAt(digest, 0), low: wordAt(digest, 4) };
}

/** Lower is earlier. */
export function finishTime(key: Seed, channel: Seed, weight: number): number {
  return -Math.log1p(-uniform(key, channel)) / weight;
}

/** The place, among the candidates, of the channel that finishes first. */
export function winner(
  key: Seed,
  seeds: readonly Seed[],
  { count, indexes, weights }: { count: number; indexes: number[]; weights: number[] },
): number {
  let best = 0;
  let bestTime = Number.POSITIVE_INFINITY;
  for (let place = 0; place < count; place++) {
    const seed = seeds[indexes[place]!]!;
    // The time is never below uniform / weight, which spares most channels the logarithm.
    if (uniform(key, seed) >= bestTime * weights[place]!) continue;
    const time = finishTime(key, seed, weights[place]!);
    if (time < bestTime) {
      best = place;
      bestTime = time;
    }
  }
  return best;
}

/** In [0, 1), with 53 bits. */
function uniform(key: Seed, channel: Seed): number {
  const low = scramble(key.low ^ channel.low);
  const high = scramble((key.high ^ channel.high) + low);
  return ((high >>> 0) * 2 ** 21 + (low >>> 11)) / 2 ** 53;
}

/** MurmurHash3's finaliser: each bit in flips half the bits out. */
function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

function wordAt(bytes: string, at: number): number {
  return (
    (bytes.charCodeAt(at) << 24) |
    (bytes.charCodeAt(at + 1) << 16) |
    (bytes.charCodeAt(at + 2) << 8) |
    bytes.charCodeAt(at + 3)
  );
}
