import type { Timing } from "./scenario.js";

/** How strongly a change applies at `ms` from the start, from 0 to 1. It ramps up, and later down, during `over`. */
export function strengthAt(
  { at = 0, for: lasts = Number.POSITIVE_INFINITY, over = 0, every }: Timing,
  ms: number,
): number {
  if (ms < at) return 0;
  const since = every === undefined ? ms - at : (ms - at) % every;
  if (over === 0) return since < lasts ? 1 : 0;
  return Math.max(0, Math.min(1, since / over, lasts / over) - Math.max(0, since - lasts) / over);
}

/** A figure's value at `ms` from the start. The changes that set it are applied in order, each to the result so far. */
export function figureAt<Key extends string>(
  key: Key,
  usual: number,
  changes: readonly (Timing & { [Name in Key]?: number })[],
  ms: number,
): number {
  let figure = usual;
  for (const change of changes) {
    const target: number | undefined = change[key];
    if (target !== undefined) figure += (target - figure) * strengthAt(change, ms);
  }
  return figure;
}
