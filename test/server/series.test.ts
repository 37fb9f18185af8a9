import { expect, test } from "vitest";
import { Series } from "../../src/apps/server/series.js";
import { createRouter } from "../../src/index.js";
import { manualClock } from "../../src/testing/index.js";

const MINUTE = 60_000;

async function recorded(count, minutes) {
  const clock = manualClock(1e12);
  const channels = Array.from({ length: count }, (_, id) => ({ id }));
  const router = await createRouter({ table: { channels }, clock });
  const series = new Series(router, clock);
  await clock.advance(minutes * MINUTE);
  return { series, clock, router };
}

test("keeps an hour, second by second for the last minutes", async () => {
  const { series, clock, router } = await recorded(2, 150);
  const points = series.after(0);
  expect((clock.now() - points[0].at) / MINUTE).toBeCloseTo(60, 0);
  expect(points.length).toBeLessThan(600);
  expect(series.after(clock.now() - MINUTE)).toHaveLength(60);

  const before = clock.now();
  await router.updateChannel(0, { status: "maintenance" });
  await clock.advance(1000);
  expect(series.after(before)).toEqual([
    { at: before + 1000, channels: { 0: { share: 0, target: 0 }, 1: { share: 1, target: 1 } } },
  ]);
});

test("charts no success rate for an ejected channel", async () => {
  const { series, clock, router } = await recorded(2, 0);
  const latest = async (outcome, times) => {
    for (let n = 0; n < times; n++) router.observe({ channel: "0", outcome, latencyMs: 100 });
    await clock.advance(2000);
    return series.after(0).at(-1).channels[0];
  };
  expect((await latest("success", 300)).successRate).toBe(1);
  expect(await latest("failed", 20)).toMatchObject({ successRate: undefined, p95LatencyMs: undefined });
});

test("holds no more for a large table than for one of a hundred channels", async () => {
  const { series } = await recorded(1000, 70);
  expect(series.after(0).length * 1000).toBeLessThan(60_000);
});
