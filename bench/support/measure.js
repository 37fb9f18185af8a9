export const percentile = (values, fraction) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];

/**
 * Runs each contender in turn, `rounds` times after a warm-up round, so that all meet the same machine.
 * A contender gives its own figure; the result is each one's median, by name.
 */
export async function sideBySide(contenders, rounds = 5) {
  const figures = Object.entries(contenders).map(([name, run]) => ({ name, run, all: [] }));
  for (let round = 0; round <= rounds; round++) {
    for (const { run, all } of figures) all.push(await run());
  }
  return Object.fromEntries(figures.map(({ name, all }) => [name, percentile(all.slice(1), 0.5)]));
}

/** Calls a second, with `inFlight` calls of `call(n)` under way at a time. */
export async function throughput(call, { calls, inFlight = 64 }) {
  let next = 0;
  const start = performance.now();
  await Promise.all(
    Array.from({ length: inFlight }, async () => {
      while (next < calls) await call(next++);
    }),
  );
  return (calls * 1000) / (performance.now() - start);
}

export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** One line of a benchmark's result. */
export function verdict(what, measured, target, met) {
  console.log(`${met ? "met   " : "MISSED"}  ${what}: ${measured} (target: ${target})`);
}
