import { expect, test } from "vitest";
import { pay, routerWith, shares, teach } from "./support.js";

const table = {
  strategy: "quality",
  channels: [
    { id: "a", weight: 3 },
    { id: "b", weight: 1 },
  ],
};

test("with no data, the table's weights stand", async () => {
  const { router } = await routerWith(table);
  expect(shares(router)).toEqual({ a: 0.75, b: 0.25 });
});

test("a weight is base × success rate² × fastest p95 / own p95", async () => {
  const pool = await routerWith(table);
  await teach(pool, { a: [0.8, 400], b: [0.95, 100] });
  const [a, b] = pool.router.status().channels;
  expect(a!.liveWeight).toBeCloseTo((3 * 0.8 ** 2) / 4, 1);
  expect(b!.liveWeight).toBeCloseTo(0.95 ** 2, 1);
});

test("a few failures do not swing it", async () => {
  const { router, clock } = await routerWith(table);
  for (let number = 0; number < 2; number++) router.observe({ channel: "a", outcome: "declined" });
  router.observe({ channel: "b", outcome: "success" });
  await clock.advance(1_000);
  expect(shares(router).a).toBeGreaterThan(0.68);
});

test("a starved channel comes back", async () => {
  const pool = await routerWith(table);
  await teach(pool, { a: 0, b: 1 });
  expect(shares(pool.router).a).toBeLessThan(0.05);
  await pay(pool, 12_000, () => "success");
  expect(shares(pool.router).a).toBeGreaterThan(0.7);
});

test("weighted stays exact whatever is measured", async () => {
  const pool = await routerWith({ ...table, strategy: "weighted" });
  await teach(pool, { a: [0.1, 900], b: [1, 50] }, 200);
  expect(shares(pool.router)).toEqual({ a: 0.75, b: 0.25 });
});

test("a channel that refuses everything at once keeps a hundredth, and explain says why", async () => {
  const pool = await routerWith(table);
  await teach(pool, { a: [0.95, 500], b: [0, 3] });
  const [a, b] = pool.router.explain().channels;
  expect(b!.weight / a!.weight).toBeCloseTo(0.01 / 3, 6);
  expect(b!.steps.map(({ name }) => name)).toEqual(["base", "success", "latency", "floor"]);
  expect(b!.steps.reduce((product, { value }) => product * value, 1) / b!.weight).toBeCloseTo(1, 9);
});

test("the formula holds where every success rate is low", async () => {
  const pool = await routerWith(table);
  await teach(pool, { a: 0.04, b: 0.08 });
  expect(shares(pool.router).a).toBeCloseTo(3 / 7, 1);
});

test.each([
  [0, 0, 0.75],
  [Number.MAX_VALUE, 100, 0.03 / 1.03],
  [Number.MAX_VALUE, Number.MAX_VALUE, 0.75],
])("latencies of %d and %d ms give sound weights", async (a, b, share) => {
  const pool = await routerWith(table);
  await teach(pool, { a: [1, a], b: [1, b] }, 300);
  expect(shares(pool.router).a).toBeCloseTo(share, 3);
});
