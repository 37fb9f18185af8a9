import type { Point } from "../../src/apps/server/series.js";
import { api } from "../service/api.js";

export const spansMs = { minutes: 5 * 60_000, hour: 60 * 60_000 };

export async function readSeries(known: Point[] | undefined): Promise<Point[]> {
  const { points } = await api.series(known?.at(-1)?.at ?? 0);
  if (known && points.length === 0) return known;
  return lastOf([...(known ?? []), ...points], spansMs.hour);
}

/** Counts back from the newest point, since the browser's clock may differ from the service's. */
export function lastOf(points: Point[], spanMs: number): Point[] {
  const start = (points.at(-1)?.at ?? 0) - spanMs;
  return points.filter(({ at }) => at >= start);
}

/** Puts an empty point wherever the service recorded nothing, as in a restart, so that no line crosses that time. */
export function withGaps(points: Point[]): Point[] {
  const stepAfter = (place: number): number =>
    (points[place + 1]?.at ?? Number.NaN) - (points[place]?.at ?? Number.NaN) || 0;
  return points.flatMap((point, place) => {
    // Older points are further apart, so a step is judged by its neighbours.
    const usual = Math.max(stepAfter(place - 1), stepAfter(place + 1), 1_000);
    return stepAfter(place) > 3 * usual ? [point, { at: point.at + 1, channels: {} }] : point;
  });
}
