import { expect, test } from "vitest";
import { pay, routerWith, run, shares, teach } from "./support.js";

const adaptive = (channels: object[], rest = {}) => ({ strategy: "adaptive", channels, ...rest }) as never;
const three = [{ id: "a" }, { id: "b" }, { id: "c" }];

test("with no data, the table's weights stand", async () => {
  const { router } = await routerWith(
    adaptive([
      { id: "a", weight: 3 },
      { id: "b", weight: 1 },
    ]),
  );
  expect(shares(router)).toEqual({ a: 0.75, b: 0.25 });
});

test.each(["1/min", "10/s", "500/s"])(
  "finds the best channel, and leaves it while its success rate is down, at %s",
  async (rate) => {
    const seconds = 12_000 / { "1/min": 1 / 60, "10/s": 10, "500/s": 500 }[rate]!;
    const drop = { at: `${seconds / 3}s`, for: `${seconds / 3}s`, success: "60%" };
    const { lost, payments } = await run({
      table: { channels: three },
      duration: `${seconds}s`,
      traffic: { rate },
      channels: {
        a: { success: "80%" },
        b: { success: "96%", latency: "50ms", changes: drop },
        c: { success: "88%" },
      },
    });
    // Equal weights lose about 9%.
    expect(lost / payments).toBeLessThan(0.02);
  },
);

test("finds a poor channel that has turned good", async () => {
  const { series } = await run({
    table: { channels: three.slice(0, 2) },
    duration: "40m",
    traffic: { rate: "10/s" },
    channels: { a: { success: "88%" }, b: { success: "60%", changes: { at: "10m", success: "98%" } } },
  });
  expect(series.shares[1]![25]).toBeLessThan(0.1);
  expect(series.shares[1]!.at(-1)).toBeGreaterThan(0.9);
});

test("channels that drop together keep their ranking", async () => {
  const drops = (rate: number) => ({
    success: `${rate}%`,
    changes: { at: "10m", success: `${0.6 * rate}%` },
  });
  const { series } = await run({
    table: { channels: three },
    duration: "20m",
    traffic: { rate: "10/s" },
    channels: { a: drops(95), b: drops(90), c: drops(88) },
  });
  const after = (series.shares[0] as number[]).slice(-50);
  expect(after.reduce((sum, share) => sum + share) / after.length).toBeGreaterThan(0.8);
});

test("leaves a channel that hangs before any timeout is reported", async () => {
  const pool = await routerWith(adaptive(three.slice(0, 2)));
  await pay(pool, 2_000, (channel, luck) => (luck < (channel === "a" ? 0.97 : 0.8) ? "success" : "declined"));
  const { a } = await pay(pool, 250, (channel) => (channel === "a" ? undefined : "success"));
  expect(a).toBeLessThan(30);
});

test("keeps a channel on which many payments are always left unreported", async () => {
  const pool = await routerWith(adaptive(three.slice(0, 2)));
  const { a } = await pay(pool, 5_000, (channel, luck) =>
    luck > 0.7 ? undefined : channel === "a" || luck < 0.5 ? "success" : "declined",
  );
  expect(a).toBeGreaterThan(4_500);
});

test("the margin decides between a cheaper channel and a surer one", async () => {
  const channels = [
    { id: "cheap", fee: "0.5%" },
    { id: "sure", fee: "2.5%" },
  ];
  for (const [margin, best] of [
    ["100%", "sure"],
    ["5%", "cheap"],
  ]) {
    const pool = await routerWith(adaptive(channels, { margin }));
    await teach(pool, { cheap: 0.88, sure: 0.97 });
    expect(shares(pool.router)[best!]).toBeGreaterThan(0.9);
  }
});

test("a fixed fee is weighed by the amount, even where it eats the whole of it", async () => {
  const pool = await routerWith(
    adaptive([
      { id: "fixed", fee: "1% + 0.50 USD" },
      { id: "plain", fee: "6%" },
    ]),
  );
  await teach(pool, { fixed: 0.95, plain: 0.95 }, 2_000);
  expect(shares(pool.router, { amount: 100_000, currency: "USD" }).fixed).toBeGreaterThan(0.9);
  expect(shares(pool.router, { amount: 200, currency: "USD" }).plain).toBeGreaterThan(0.9);
  expect(shares(pool.router, { amount: 1, currency: "USD" }).plain).toBeGreaterThan(0.9);
});

test("a new segment borrows from the channels' totals", async () => {
  const pool = await routerWith(adaptive(three));
  await teach(pool, { a: 0.7, b: 0.96, c: 0.8 });
  await pay(pool, 3, () => "success", { method: "card", country: "BR" });
  expect(shares(pool.router, { method: "card", country: "BR" }).b).toBeGreaterThan(0.6);
  expect(shares(pool.router, { method: "never seen" }).b).toBeGreaterThan(0.9);
});

test("learns which channel suits which segment", async () => {
  const poorFor = (method: string) => ({ success: "95%", changes: { when: { method }, success: "70%" } });
  const { lost, payments } = await run({
    table: { channels: three.slice(0, 2) },
    duration: "20m",
    traffic: { rate: "10/s", segments: [{ method: "card", weight: 4 }, { method: "wallet" }] },
    channels: { a: poorFor("wallet"), b: poorFor("card") },
  });
  // The best single channel loses 5%.
  expect(lost / payments).toBeLessThan(0.01);
});

test("what the best channel may not take goes to the next best, and weight 0 gets nothing", async () => {
  const pool = await routerWith(
    adaptive([
      { id: "best", weight: 1, share: { max: "60%" } },
      { id: "next", weight: 1 },
      { id: "poor", weight: 1, share: { min: "5%" } },
      { id: "worst", weight: 100 },
      { id: "off", weight: 0, share: { min: "10%" } },
    ]),
  );
  await teach(pool, { best: 0.99, next: 0.9, poor: 0.6, worst: 0.5, off: 1 });
  const { best, next, poor, off } = shares(pool.router);
  expect(best).toBeCloseTo(0.6, 6);
  expect(next).toBeCloseTo(0.35, 1);
  expect(poor).toBeCloseTo(0.05, 6);
  expect(off).toBe(0);
});

test("chooses within a rule's tier", async () => {
  const pool = await routerWith(
    adaptive(three, { rules: [{ when: { method: "card" }, use: [{ a: 1, c: 1 }, { b: 1 }] }] }),
  );
  await teach(pool, { a: 0.6, b: 0.99, c: 0.85 });
  expect(shares(pool.router, { method: "card" }).c).toBeGreaterThan(0.95);
});

test.each([
  ["1/s", 20],
  ["10/s", 2],
])("at %s, an outage costs under 1%% in probes, and the channel is back soon after", async (rate, steps) => {
  const { series } = await run({
    table: { channels: three.slice(0, 2) },
    duration: "1h",
    traffic: { rate },
    channels: {
      a: { success: "97%", changes: { at: "10m", for: "30m", faults: "100%" } },
      b: { success: "80%" },
    },
  });
  const shares = series.shares[0] as number[];
  expect(shares.slice(30, 80).reduce((sum, share) => sum + share) / 50).toBeLessThan(0.01);
  expect(shares[80 + steps]).toBeGreaterThan(0.9);
});

test("a payment of nothing avoids a fixed fee", async () => {
  const channels = [
    { id: "fixed", fee: "1% + 0.30 USD" },
    { id: "plain", fee: "3%" },
  ];
  const pool = await routerWith({ strategy: "adaptive", channels });
  await teach(pool, { fixed: 0.9, plain: 0.9 }, 300);
  expect(shares(pool.router, { amount: 0, currency: "USD" }).plain).toBeGreaterThan(0.99);
});

test("with equal weights and no failures, the cheaper of two accounts always wins", async () => {
  const channels = [
    { id: "dear", weight: 1, fee: "0.6%" },
    { id: "cheap", weight: 1, fee: "0.55%" },
  ];
  for (let run = 0; run < 10; run++) {
    const pool = await routerWith(adaptive(channels), { secret: `the secret of run number ${run}` });
    await pay(pool, 100, () => "success");
    expect((await pay(pool, 200, () => "success")).cheap).toBeGreaterThan(190);
  }
});
