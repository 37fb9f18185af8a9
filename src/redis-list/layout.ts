/** A List's content: each id, repeated `count` times, in this order. */
export type Layout = readonly Run[];
export type Run = readonly [id: string, count: number];

export function lengthOf(layout: Layout): number {
  return layout.reduce((length, [, count]) => length + count, 0);
}

/**
 * The shortest layout in exactly these proportions. A weight is read as the decimal that it prints as,
 * so 0.1 and 0.3 give 1 and 3.
 */
export function compress(weights: ReadonlyMap<string, number>): Layout {
  const decimals = positive(weights).map(([id, weight]) => {
    const [whole, fraction = "", exponent] = weight
      .toExponential()
      .match(/^(\d)(?:\.(\d+))?e(.+)$/)!
      .slice(1);
    return { id, digits: BigInt(whole + fraction), scale: Number(exponent) - fraction.length };
  });
  const finest = Math.min(...decimals.map(({ scale }) => scale));
  const units = decimals.map(({ digits, scale }) => digits * 10n ** BigInt(scale - finest));
  const divisor = units.reduce(gcd, 0n);
  return decimals.map(({ id }, place) => [id, Number(units[place]! / divisor)]);
}

/**
 * Shares out `length` entries by largest remainder, with at least one for each weight above 0. If there is no such
 * weight, every entry is an empty string.
 */
export function apportion(weights: ReadonlyMap<string, number>, length: number): Layout {
  const parts = positive(weights).map(([id, weight]) => ({ id, weight, count: 1, remainder: 0 }));
  if (parts.length === 0) return [["", length]];

  // A channel that is due less than one entry gets one, which leaves fewer for the others to share.
  const sharing = parts.toSorted((a, b) => b.weight - a.weight);
  let total = sharing.reduce((sum, { weight }) => sum + weight, 0);
  let entries = length;
  while (sharing.at(-1)!.weight * entries < total) {
    total -= sharing.pop()!.weight;
    entries--;
  }

  let left = entries;
  for (const part of sharing) {
    const due = (part.weight * entries) / total;
    part.count = Math.floor(due);
    part.remainder = due - part.count;
    left -= part.count;
  }
  for (const part of sharing.sort((a, b) => b.remainder - a.remainder).slice(0, left)) part.count++;
  return parts.map(({ id, count }) => [id, count]);
}

/**
 * The layout of one shard, when entry p goes to List p mod `shards`. Each shard then holds every channel in proportion,
 * to within one entry.
 */
export function shardOf(layout: Layout, shard: number, shards: number): Layout {
  const dealtBefore = (position: number): number => Math.ceil((position - shard) / shards);
  let end = 0;
  return layout.flatMap(([id, count]): Run[] => {
    end += count;
    const dealt = dealtBefore(end) - dealtBefore(end - count);
    return dealt > 0 ? [[id, dealt]] : [];
  });
}

/** The entries from `start` up to, and without, `end`. */
export function slice(layout: Layout, start: number, end: number): Layout {
  let position = 0;
  return layout.flatMap(([id, count]): Run[] => {
    position += count;
    const inside = Math.min(position, end) - Math.max(position - count, start);
    return inside > 0 ? [[id, inside]] : [];
  });
}

function positive(weights: ReadonlyMap<string, number>): [string, number][] {
  return [...weights].filter(([, weight]) => weight > 0);
}

function gcd(a: bigint, b: bigint): bigint {
  return b === 0n ? a : gcd(b, a % b);
}
