import { api, type SeriesPoint } from "../service/api.js";

export const spansMs = { minutes: 5 * 60_000, hour: 60 * 60_000 };

export async function readSeries(known: SeriesPoint[] | undefined): Promise<SeriesPoint[]> {
  const { points } = await api.series(known?.at(-1)?.at ?? 0);
  if (known && points.length === 0) return known;
  return lastOf([...(known ?? []), ...points], spansMs.hour);
}

/** Counts back from the newest point, since the browser's clock may differ from the service's. */
export function lastOf(points: SeriesPoint[], spanMs: number): SeriesPoint[] {
  const start = (points.at(-1)?.at ?? 0) - spanMs;
  return points.filter(({ at }) => at >= start);
}
