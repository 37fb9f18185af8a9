import { expect, test } from "vitest";
import { manualClock } from "../../src/testing/index.js";
import { routerWith, run, START, shares } from "./support.js";

const HOUR = 3_600_000;

/** 1,490,000 CNY succeed in the month. A fifth can only go to the partner, whose fee is 0.5% higher. */
async function month(from: number, rate: string, caps?: object[]) {
  const { shares, volume, rebates, series } = await run({
    table: {
      timezone: "UTC",
      margin: "5%",
      channels: [
        { id: "main", fee: "0.5%", accepts: { method: "card" } },
        { id: "partner", fee: "1%", caps, rebates: { from: `${from} CNY`, rate } },
      ],
    },
    duration: "31d",
    traffic: { rate: "20/h", segments: [{ method: "card", weight: 4 }, { method: "wallet" }] },
    channels: { main: { success: "100%" }, partner: { success: "100%" } },
  });
  return {
    volume: (shares[1]! * volume.CNY!) / 100,
    rebate: rebates.CNY! / 100,
    peak: Math.max(...(series.shares[1] as number[])),
  };
}

test("adaptive paces to a tier that is worth the detour, and stops there", async () => {
  const { volume, rebate, peak } = await month(500_000, "0.4%");
  expect(rebate).toBeGreaterThanOrEqual(2_000);
  expect(volume).toBeLessThan(515_000);
  expect(peak).toBeLessThan(0.6);
});

test.each([
  ["not worth it", 600_000, "0.1%"],
  ["out of reach", 3_000_000, "0.9%"],
])("adaptive leaves alone a tier that is %s", async (_, from, rate) => {
  expect((await month(from, rate)).volume).toBeLessThan(315_000);
});

test.each([
  { per: "month", amount: "450000 CNY" },
  { per: "day", amount: "15000 CNY" },
])("adaptive leaves alone a tier that a cap of $amount a $per puts out of reach", async (cap) => {
  expect((await month(500_000, "0.4%", [cap])).volume).toBeLessThan(315_000);
});

/** Three days of April in which the first channel is paid 100 CNY an hour, and refuses as much again. */
async function threeDays(strategy: string, from: string, caps?: object[], clock = manualClock(START)) {
  const channels = [
    {
      id: "a",
      fee: "1%",
      caps,
      rebates: [
        { from: "1000 CNY", rate: "0%" },
        { from, rate: "0.5%" },
      ],
    },
    { id: "b", fee: "1%" },
  ];
  const { router } = await routerWith({ strategy, timezone: "UTC", channels }, { clock });
  for (let hour = 0; hour < 72; hour++) {
    for (const [channel, outcome] of [
      ["a", "success"],
      ["a", "payer_error"],
      ["b", "success"],
    ] as const) {
      const id = `${hour} ${channel} ${outcome}`;
      await router.route({ id, amount: 10_000, currency: "CNY", channels: [channel] });
      await router.report({ paymentId: id, channel, outcome });
    }
    await clock.advance(HOUR);
  }
  return router;
}

test.each(["weighted", "quality", "adaptive"])(
  "under %s, status gives the month so far, its forecast and the next tier",
  async (strategy) => {
    const [a, b] = (await threeDays(strategy, "60000 CNY")).status().channels;
    expect(a!.rebate).toMatchObject({
      currency: "CNY",
      volume: 720_000,
      rate: 0,
      next: { from: 6_000_000, rate: 0.005, reachable: true },
    });
    expect(a!.rebate!.forecast / 7_200_000).toBeCloseTo(1, 1);
    expect(b!.rebate).toBeUndefined();
    expect((await threeDays(strategy, "200000 CNY")).status().channels[0]!.rebate!.next!.reachable).toBe(
      false,
    );
  },
);

test("quality takes a reachable rebate off the fee", async () => {
  expect(shares(await threeDays("quality", "60000 CNY")).a).toBeCloseTo(2 / 3, 2);
  expect(shares(await threeDays("quality", "200000 CNY")).a).toBeCloseTo(1 / 2, 2);
});

test.each(["quality", "adaptive"])("under %s, the forecast stops at the month's cap", async (strategy) => {
  const router = await threeDays(strategy, "60000 CNY", [{ per: "month", amount: "50000 CNY" }]);
  expect(router.status().channels[0]!.rebate).toMatchObject({
    forecast: 5_000_000,
    next: { reachable: false },
  });
});

test("a tier goes out of reach as an idle month runs out, and the next month starts from nothing", async () => {
  const clock = manualClock(START);
  let skipped = 0;
  const router = await threeDays("adaptive", "60000 CNY", undefined, {
    ...clock,
    now: () => clock.now() + skipped,
  });
  const rebate = () => router.status().channels[0]!.rebate!;
  expect(rebate().next!.reachable).toBe(true);
  skipped = 26 * 24 * HOUR;
  expect(rebate()).toMatchObject({ volume: 720_000, next: { reachable: false } });
  skipped = 28 * 24 * HOUR;
  expect(rebate()).toMatchObject({ volume: 0, next: { from: 100_000 } });
});

test("a clock set back leaves the pace as it was", async () => {
  const clock = manualClock(START);
  let back = 0;
  const router = await threeDays("quality", "60000 CNY", undefined, {
    ...clock,
    now: () => clock.now() - back,
  });
  back = 48 * HOUR;
  const { forecast, volume } = router.status().channels[0]!.rebate!;
  expect((forecast - volume) / (29 * 24 * 10_000)).toBeCloseTo(1, 1);
});
