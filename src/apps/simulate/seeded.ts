/** A repeatable stream of fractions in [0, 1): Doty-Humphrey's small fast counter, sfc32. Not for secrets. */
export function seeded(seed: number): () => number {
  const state = Int32Array.of(0x9e3779b9, seed / 2 ** 32, seed, 1);
  const next = (): number => {
    const word = (state[0]! + state[1]! + state[3]!++) | 0;
    state[0] = state[1]! ^ (state[1]! >>> 9);
    state[1] = state[2]! + (state[2]! << 3);
    state[2] = ((state[2]! << 21) | (state[2]! >>> 11)) + word;
    return (word >>> 0) / 2 ** 32;
  };
  for (let round = 0; round < 16; round++) next();
  return next;
}

/** A draw from the standard normal distribution, by the Box-Muller transform. */
export function normal(random: () => number): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}
