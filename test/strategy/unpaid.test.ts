import { describe, expect, test } from "vitest";
import { type Payers, shopWith, usualPayers } from "./shop.js";
import { shares } from "./support.js";

const pair = [{ id: "a" }, { id: "b" }];
const onA = (payers: Payers) => (channel: string) => (channel === "a" ? payers : usualPayers);
const blocked = onA({ conversion: 0 });

describe("a channel whose orders stop being paid", () => {
  test.each([
    ["weighted", 1, 2],
    ["weighted", 3, 2],
    ["quality", 1, 2],
    ["adaptive", 1, 1],
  ])(
    "under %s, with %i routers, is out in 90 s and back in 6 minutes",
    async (strategy, routers, perSecond) => {
      const shop = await shopWith({ strategy, channels: pair }, { routers });
      const payers = (channel: string) => ({ conversion: channel === "a" ? 0.7 : 0.55 });
      await shop.sell({ seconds: 400, perSecond, payers });
      expect(shop.events).toEqual([]);

      await shop.sell({ seconds: 90, perSecond, payers: blocked });
      expect(shop.events).toMatchObject([{ type: "ejected", channel: "a" }]);
      expect(shop.events[0]!.reason).toMatch(/^\d of its last \d+ orders paid, where \d+ were expected$/);

      const { a } = await shop.sell({ seconds: 600, perSecond, payers: blocked });
      expect(a).toBeGreaterThan(5);
      expect(a).toBeLessThan(40);
      expect(shop.status("a").state).toBe("ejected");
      expect(shop.status("a").conversionRate).toBeLessThan(0.15);

      await shop.sell({ seconds: 360, perSecond, payers });
      expect(shop.events.map(({ type }) => type)).toEqual(["ejected", "recovered"]);
    },
  );

  test("is ejected across a restart", async () => {
    const shop = await shopWith({ channels: pair });
    await shop.sell({ seconds: 300, perSecond: 2 });
    await shop.sell({ seconds: 40, perSecond: 2, payers: blocked });
    await shop.restart();
    await shop.sell({ seconds: 50, perSecond: 2, payers: blocked });
    expect(shop.status("a").state).toBe("ejected");
  });

  test.each(["weighted", "quality", "adaptive"])(
    "under %s, is ejected within 90 minutes and 35 of its orders in a shop with one a minute",
    async (strategy) => {
      for (let seed = 1; seed <= 5; seed++) {
        const shop = await shopWith({ strategy, channels: pair }, { seed });
        await shop.sell({ seconds: 4 * 3_600, perSecond: 1 / 60, payers: onA({ conversion: 0.85 }) });
        const { a } = await shop.sell({ seconds: 90 * 60, perSecond: 1 / 60, payers: blocked });
        expect(shop.events).toMatchObject([{ type: "ejected", channel: "a" }]);
        expect(a).toBeLessThan(35);
      }
    },
  );

  test("is ejected though it never worked", async () => {
    const shop = await shopWith({ channels: pair });
    await shop.sell({ seconds: 200, perSecond: 2, payers: blocked });
    expect(shop.events).toMatchObject([{ type: "ejected", channel: "a" }]);
  });

  test.each([
    ["two orders a second", 2, 420],
    ["one order a minute", 1 / 60, 9 * 3_600],
  ])("under adaptive, is ejected though it never worked, at %s", async (_, perSecond, seconds) => {
    for (let seed = 1; seed <= 3; seed++) {
      const shop = await shopWith({ strategy: "adaptive", channels: pair }, { seed });
      const { a } = await shop.sell({ seconds, perSecond, payers: blocked });
      expect(shop.events).toMatchObject([{ type: "ejected", channel: "a" }]);
      expect(shop.events[0]!.reason).toMatch(/^0 of its last \d+ orders paid/);
      expect(a).toBeLessThan(90);

      await shop.sell({ seconds: 3 * seconds, perSecond });
      expect(shop.status("a").state).toBe("active");
    }
  });

  test("under adaptive, is ejected though it had only trials", async () => {
    for (let seed = 1; seed <= 3; seed++) {
      const shop = await shopWith({ strategy: "adaptive", channels: pair }, { seed });
      const worse = { seconds: 450, perSecond: 2, payers: onA({ conversion: 0.5 }) };
      await shop.sell(worse);
      expect((await shop.sell(worse)).a ?? 0).toBeLessThan(90);
      const { a } = await shop.sell({ seconds: 1_500, perSecond: 2, payers: blocked });
      expect(shop.events).toMatchObject([{ type: "ejected", channel: "a" }]);
      expect(a).toBeLessThan(90);
    }
  });

  test("gives way to the next tier, and still takes what no other can", async () => {
    const shop = await shopWith({ channels: pair, rules: [{ when: {}, use: [{ a: 1 }, { b: 1 }] }] });
    await shop.sell({ seconds: 300, perSecond: 1 });
    await shop.sell({ seconds: 120, perSecond: 1, payers: blocked });
    expect(shares(shop.router, {})).toEqual({ a: 0, b: 1 });
    expect((await shop.router.route({ id: "only", channels: ["a"] })).channel).toBe("a");
  });

  test("is not restored by a passing health check, or by an old order's callback", async () => {
    const shop = await shopWith({ channels: pair }, { healthCheck: () => true });
    await shop.sell({ seconds: 300, perSecond: 2 });
    const { reference } = await shop.router.route({ id: "old", channels: ["a"] });
    await shop.sell({ seconds: 90, perSecond: 2, payers: blocked });
    await shop.router.report({ reference, outcome: "success" });
    await shop.clock.advance(300_000);
    expect(shop.status("a").state).toBe("ejected");
  });

  test("is ejected and restored by the counts that observe gives", async () => {
    const shop = await shopWith({ channels: pair }, { observes: true });
    await shop.sell({ seconds: 600, perSecond: 2 });
    expect(shop.status("a").conversionRate).toBeCloseTo(0.7, 0.7);
    await shop.sell({ seconds: 360, perSecond: 2, payers: blocked });
    expect(shop.events).toMatchObject([{ type: "ejected", channel: "a" }]);
    await shop.sell({ seconds: 360, perSecond: 2 });
    expect(shop.status("a").state).toBe("active");
  });
});

describe("nobody is ejected by", () => {
  const weighted = (a: number) => [
    { id: "a", weight: a },
    { id: "b", weight: 1 },
  ];

  test.each([
    [1, 0],
    [1, 0.07],
    [20, 0],
    [20, 0.07],
  ])("a flood, at weights of %i to 1, in which %d of orders are paid", async (weight, conversion) => {
    const shop = await shopWith({ channels: weighted(weight) });
    await shop.sell({ seconds: 300, perSecond: 1 });
    await shop.sell({ seconds: 150, perSecond: 8, payers: () => ({ conversion }) });
    await shop.sell({ seconds: 120, perSecond: 1 });
    expect(shop.events).toEqual([]);
  });

  test("a flood on channels that compete with none of the healthy ones", async () => {
    const rules = [
      { when: { country: "BR" }, use: { a: 1, b: 1 } },
      { when: {}, use: { c: 1 } },
    ];
    const shop = await shopWith({ channels: [...pair, { id: "c" }], rules });
    const payment = (luck: number) => ({ country: luck < 0.6 ? "BR" : "US" });
    await shop.sell({ seconds: 200, perSecond: 3, payment });
    await shop.sell({
      seconds: 200,
      perSecond: 3,
      payment,
      payers: (id) => ({ conversion: id === "c" ? 0.7 : 0 }),
    });
    expect(shop.events).toEqual([]);
  });

  test.each([
    ["are slow from the start", 0, 180],
    ["turn slow", 300, 75],
  ])("payers who %s", async (_, usualSeconds, medianSeconds) => {
    const shop = await shopWith({ channels: pair });
    await shop.sell({ seconds: usualSeconds, perSecond: 2 });
    await shop.sell({ seconds: 900, perSecond: 2, payers: onA({ conversion: 0.7, medianSeconds }) });
    expect(shop.events).toEqual([]);
    expect(shop.status("a").conversionRate).toBeCloseTo(0.7, 0.6);
  });

  test.each<[string, Payers]>([
    ["converts a third as well", { conversion: 0.23 }],
    ["has payers who are ten times as slow", { conversion: 0.7, medianSeconds: 180 }],
  ])("adaptive's trials of a new account that %s", async (_, payers) => {
    for (let seed = 1; seed <= 3; seed++) {
      const shop = await shopWith({ strategy: "adaptive", channels: pair }, { seed });
      await shop.sell({ seconds: 600, perSecond: 2, payers: onA(payers) });
      expect(shop.events).toEqual([]);
    }
  });

  test("a method that always converts less, or bank debits that take days", async () => {
    const channels = [{ id: "a" }, { id: "b", accepts: { method: "qr" } }];
    const shop = await shopWith({ channels });
    const byMethod: Record<string, Payers> = {
      qr: usualPayers,
      voucher: { conversion: 0.04 },
      debit: { conversion: 0.95, medianSeconds: 3 * 86_400 },
    };
    for (const method of ["qr", "voucher", "debit", "qr"]) {
      const payment = (luck: number) => ({ method: luck < 0.9 ? method : "qr" });
      await shop.sell({
        seconds: 300,
        perSecond: 2,
        payment,
        payers: (_, traits) => byMethod[traits.method!]!,
      });
    }
    expect(shop.events).toEqual([]);
  });

  test("payers who switch wallet", async () => {
    const channels = [
      ...pair.map((one) => ({ ...one, accepts: { method: "alipay" } })),
      { id: "wx", accepts: { method: "wechat" } },
    ];
    const shop = await shopWith({ channels });
    await shop.sell({ seconds: 300, perSecond: 2, payment: () => ({ method: "alipay" }) });
    for (let number = 0; number < 200; number++) {
      const id = `switched-${number}`;
      const first = await shop.router.route({ id, method: "alipay", channels: ["a"] });
      await shop.router.report({ reference: first.reference, outcome: "pending" });
      await shop.sell({ seconds: 1, perSecond: 1, payment: () => ({ method: "alipay", channels: ["b"] }) });
      await shop.router.report({ reference: first.reference, outcome: "voided" });
      const second = await shop.router.route({ id, method: "wechat" });
      await shop.router.report({ reference: second.reference, outcome: "success" });
    }
    expect(shop.events).toEqual([]);
  });

  test("a shop that reports no successes, whose weights stay as they are", async () => {
    const shop = await shopWith({ strategy: "adaptive", channels: weighted(3) });
    await shop.sell({ seconds: 900, perSecond: 1, payers: () => ({ conversion: 0 }) });
    expect(shop.events).toEqual([]);
    expect(shares(shop.router)).toEqual({ a: 0.75, b: 0.25 });
  });
});

test("status, explain and the metrics give the conversion and the time to pay", async () => {
  const shop = await shopWith({ channels: pair });
  await shop.sell({ seconds: 400, perSecond: 2, payers: onA({ conversion: 0.4, medianSeconds: 30 }) });
  const { conversionRate, medianTimeToPayMs } = shop.status("a");
  expect(conversionRate).toBeCloseTo(0.4, 0.8);
  expect(medianTimeToPayMs! / 30_000).toBeCloseTo(1, 0.6);
  expect(shop.router.explain().channels).toContainEqual(
    expect.objectContaining({ id: "a", conversionRate, medianTimeToPayMs }),
  );
  const metrics = await shop.router.metrics();
  expect(metrics).toContain(`payment_channel_conversion_rate{channel="a"} ${conversionRate}`);
  expect(metrics).toContain(
    `payment_channel_time_to_pay_median_seconds{channel="a"} ${medianTimeToPayMs! / 1_000}`,
  );
});

test("the conversion is left out until enough orders have had time to be paid", async () => {
  const shop = await shopWith({
    channels: [
      { id: "a", weight: 100_000 },
      { id: "b", weight: 1 },
    ],
  });
  const unpaidOnB = { perSecond: 1, payment: () => ({ channels: ["b"] }), payers: () => ({ conversion: 0 }) };
  await shop.sell({ seconds: 8, perSecond: 20 });
  expect(shop.status("a")).not.toHaveProperty("conversionRate");
  await shop.sell({ seconds: 120, perSecond: 2 });
  expect(shop.status("a").conversionRate).toBeCloseTo(0.7, 0.8);

  await shop.sell({ ...unpaidOnB, seconds: 1 });
  await shop.clock.advance(120_000);
  expect(shop.status("b")).not.toHaveProperty("conversionRate");
  await shop.sell({ ...unpaidOnB, seconds: 10 });
  await shop.clock.advance(120_000);
  expect(shop.status("b").conversionRate).toBe(0);
});

test.each([
  ["quality", 0.3],
  ["adaptive", 0.15],
])("%s moves away from a channel that is half blocked", async (strategy, most) => {
  const shop = await shopWith({ strategy, channels: pair });
  await shop.sell({ seconds: 300, perSecond: 2, payers: onA({ conversion: 0.8 }) });
  const halfBlocked = { seconds: 300, perSecond: 2, payers: onA({ conversion: 0.35 }) };
  await shop.sell(halfBlocked);
  const { a = 0 } = await shop.sell(halfBlocked);
  expect(a / 600).toBeLessThan(most);
  expect(shop.events).toEqual([]);
});

test("one slow payment long ago does not make young orders look better than they are", async () => {
  const shop = await shopWith({ channels: [{ id: "a" }] });
  const { reference } = await shop.router.route({ id: "slow" });
  await shop.clock.advance(600_000);
  await shop.router.report({ reference, outcome: "success" });
  await shop.clock.advance(3_600_000);
  await shop.sell({ seconds: 60, perSecond: 10, payers: () => ({ conversion: 0.7, medianSeconds: 3 }) });
  expect(shop.status("a").conversionRate).toBeCloseTo(0.7, 0.8);
});

test("adaptive soon finds that a new channel with slow payers is the best", async () => {
  let orders = 0;
  for (let seed = 1; seed <= 6; seed++) {
    const shop = await shopWith({ strategy: "adaptive", channels: pair }, { seed });
    const payers = (channel: string) =>
      channel === "a" ? { conversion: 0.85, medianSeconds: 90 } : { conversion: 0.6 };
    await shop.sell({ seconds: 120, perSecond: 2, payers });
    orders += (await shop.sell({ seconds: 120, perSecond: 2, payers })).a ?? 0;
  }
  expect(orders / (6 * 240)).toBeGreaterThan(0.9);
});

test("successes that come late take the evidence back", async () => {
  const shop = await shopWith({ strategy: "adaptive", channels: pair });
  const payers = (channel: string) => ({ conversion: channel === "a" ? 0.9 : 0.5 });
  await shop.sell({ seconds: 400, perSecond: 2, payers });
  const late = (channel: string) => ({ ...payers(channel), medianSeconds: channel === "a" ? 70 : 18 });
  await shop.sell({ seconds: 400, perSecond: 2, payers: late });
  const { a = 0 } = await shop.sell({ seconds: 400, perSecond: 2, payers: late });
  expect(a / 800).toBeGreaterThan(0.7);
});

test.each([1, 2, 3, 4])(
  "under adaptive, a flood ejects no channel that was little used (%i)",
  async (run) => {
    const table = { strategy: "adaptive", channels: [...pair, { id: "c" }] };
    const shop = await shopWith(table, { secret: `the secret of run number ${run}` });
    const payers = (channel: string) => ({ conversion: channel === "a" ? 0.7 : 0.6 });
    await shop.sell({ seconds: 400, perSecond: 2, payers });
    await shop.sell({ seconds: 300, perSecond: 2, payers: () => ({ conversion: 0.05 }) });
    expect(shop.events).toEqual([]);
  },
);
