import { describe, expect, test } from "vitest";
import type { Outcome } from "../../src/payments/types.js";
import { memoryStore } from "../../src/stores/memory/store.js";
import { noListener } from "../../src/stores/store.js";
import { manualClock } from "../../src/testing/index.js";
import { pay, routerWith, START, shares, teach } from "./support.js";

const channels = [{ id: "a" }, { id: "b" }];

describe("the success rate, after one success and then", () => {
  test.each<[Outcome[], number]>([
    [["success"], 1],
    [["declined"], 0.5],
    [["failed"], 0.5],
    [["unknown"], 0.5],
    [["payer_error"], 1],
    [["pending"], 1],
    [["pending", "voided"], 1],
    [["pending", "declined"], 0.5],
    [["unknown", "success"], 1],
    [["unknown", "failed", "voided"], 0.5],
    [["declined", "declined"], 0.5],
  ])("%j is %d", async (outcomes, rate) => {
    const { router, clock } = await routerWith({ channels: [{ id: "a" }] });
    router.observe({ channel: "a", outcome: "success" });
    await router.route({ id: "p" });
    for (const outcome of outcomes) {
      await router.report({ paymentId: "p", attempt: 1, outcome });
      await clock.advance(1_000);
    }
    expect(router.status().channels[0]!.successRate).toBeCloseTo(rate, 6);
  });
});

test("status leaves figures out until there is data, and then gives them", async () => {
  const pool = await routerWith({ channels });
  expect(pool.router.status().channels[0]).not.toHaveProperty("successRate");
  await teach(pool, { a: [0.8, 120] }, 200);
  const [a, b] = pool.router.status().channels;
  expect(a!.successRate).toBeCloseTo(0.8, 1);
  expect(a!.p95LatencyMs).toBe(120);
  expect(b).not.toHaveProperty("p95LatencyMs");
});

test("the actual share is of the last minute, and is unknown after a minute without traffic", async () => {
  const { router, clock } = await routerWith({ channels });
  const draw = async (seconds: number) => {
    for (let tenth = 0; tenth < 10 * seconds; tenth++) {
      for (let pick = 0; pick < 40; pick++) router.pick();
      await clock.advance(100);
    }
    return router.status().channels[0]!.actualShare!;
  };
  expect(await draw(5)).toBeCloseTo(0.5, 1);
  await router.updateChannel("a", { weight: 9 });
  expect(await draw(60)).toBeCloseTo(0.9, 1);
  await router.apply({ channels: [{ id: "a" }] });
  expect(router.status().channels[0]!.actualShare).toBe(1);
  await clock.advance(120_000);
  const { actualShare, lastUsedAt } = router.status().channels[0]!;
  expect(actualShare).toBeUndefined();
  expect((clock.now() - Date.parse(lastUsedAt!)) / 60_000).toBeCloseTo(2, 1);
});

test("a router learns from another's traffic, and a later one starts from it", async () => {
  const options = { store: memoryStore(), clock: manualClock(START) };
  const table = { strategy: "adaptive", channels };
  const busy = await routerWith(table, options);
  const idle = await routerWith(table, options);
  await teach(busy, { a: 0.7, b: 0.95 });
  expect(shares(idle.router).b).toBeGreaterThan(0.95);

  await busy.router.close();
  await idle.router.close();
  const { router } = await routerWith(table, options);
  expect(shares(router).b).toBeGreaterThan(0.95);
  expect(router.status().channels[0]!.successRate).toBeCloseTo(0.7, 1);
});

test("what was learned of a segment survives a restart", async () => {
  const options = { store: memoryStore(), clock: manualClock(START) };
  const table = { strategy: "adaptive", channels };
  const first = await routerWith(table, options);
  for (let round = 0; round < 8; round++) {
    for (const [method, best] of [
      ["card", "a"],
      ["wallet", "b"],
    ]) {
      await pay(
        first,
        100 + round,
        (channel, luck) => (luck < (channel === best ? 0.95 : 0.5) ? "success" : "declined"),
        { method },
      );
    }
  }
  await first.router.close();
  const { router } = await routerWith(table, options);
  expect(shares(router, { method: "card" }).a).toBeGreaterThan(0.8);
  expect(shares(router, { method: "wallet" }).b).toBeGreaterThan(0.9);
});

describe("under adaptive, an ejected channel is probed and returns", () => {
  const whileDown = (channel: string) => (channel === "a" ? "failed" : "success");
  const stateOfA = ({ router }: Awaited<ReturnType<typeof routerWith>>) => router.status().channels[0]!.state;

  test("after a restart", async () => {
    const options = { store: memoryStore(), clock: manualClock(START) };
    const table = { strategy: "adaptive", channels };
    const first = await routerWith(table, options);
    await pay(first, 1_500, () => "success");
    await pay(first, 10, whileDown, { channels: ["a"] });
    await pay(first, 300, whileDown);
    await first.router.close();
    const restarted = await routerWith(table, options);
    await pay(restarted, 300, whileDown);
    expect(stateOfA(restarted)).toBe("ejected");
    await pay(restarted, 400, () => "success");
    expect(stateOfA(restarted)).not.toBe("ejected");
  });

  test.each([[{ a: 1 }], [{ c: 1, a: 1 }]])("when its whole tier %j is out", async (tier) => {
    const rules = [{ when: {}, use: [tier, { b: 1 }] }];
    const pool = await routerWith({ strategy: "adaptive", channels: [...channels, { id: "c" }], rules });
    await pay(pool, 300, () => "success");
    await pay(pool, 600, (channel) => (channel === "b" ? "success" : "failed"));
    expect(stateOfA(pool)).toBe("ejected");
    await pay(pool, 600, (channel) => (channel === "c" ? "failed" : "success"));
    expect(stateOfA(pool)).not.toBe("ejected");
  });
});

test("a channel that has had no payment for two weeks is no longer stored", async () => {
  const store = memoryStore();
  const pool = await routerWith({ channels: [{ id: "retired" }, { id: "kept" }] }, { store });
  const stored = await store.open("default", pool.clock, noListener);
  const checkpoint = async () => (await stored.read({ documents: ["measured:2"] })).documents[0];
  await teach(pool, { retired: 1, kept: 1 }, 300);
  expect(await checkpoint()).toMatch(/"id":"retired"/);
  await pool.router.apply({ channels: [{ id: "kept" }] });
  await pool.clock.advance(15 * 86_400_000);
  await teach(pool, { kept: 1 }, 300);
  expect(await checkpoint()).not.toMatch(/"id":"retired"/);
  expect(await checkpoint()).toMatch(/"id":"kept"/);
});

test("channels that come and go leave nothing behind, in the store or in the metrics", async () => {
  const store = memoryStore();
  const pool = await routerWith({ channels }, { store });
  const stored = await store.open("default", pool.clock, noListener);
  for (let number = 0; number < 12; number++) {
    const id = `passing-${number}`;
    await pool.router.apply({ strategy: "adaptive", channels: [...channels, { id }] });
    await pay(pool, 10, () => "success", { channels: [id], amount: 100, currency: "USD" });
    await pay(pool, 10, () => "failed", { channels: [id] });
    await pay(pool, 10, () => "success");
    expect(pool.router.status().channels[2]!.state).toBe("ejected");
  }
  await pool.clock.advance(60_000);
  await pay(pool, 400, () => "success");
  const [health, checkpoint] = (await stored.read({ documents: ["health", "measured:2"] })).documents;
  const passingIn = (text = "") => [...new Set(text.match(/passing-\d+/g))].sort();
  expect(passingIn(health)).toEqual(["passing-11"]);
  expect(passingIn(await pool.router.metrics())).toEqual(["passing-11"]);
  expect(passingIn(checkpoint)).toEqual(["passing-10", "passing-11"]);
});

test("a channel that is removed and put back at once keeps what was learned of it", async () => {
  const table = { strategy: "adaptive", channels };
  const pool = await routerWith(table);
  await teach(pool, { a: 0.7, b: 0.95 }, 300);
  await pool.router.apply({ ...table, channels: [{ id: "b" }] });
  await pool.router.apply(table);
  expect(pool.router.status().channels[0]!.successRate).toBeCloseTo(0.7, 1);
  expect(shares(pool.router).b).toBeGreaterThan(0.95);
});

test.each(["explain", "chances"] as const)(
  "asking through %s changes no later payment's chance",
  async (ask) => {
    async function chancesIn(isAsked: boolean) {
      const partner = { id: "b", fee: "1%", rebates: { from: "40000 USD", rate: "0.6%" } };
      const table = { strategy: "adaptive", margin: "5%", channels: [{ id: "a", fee: "0.5%" }, partner] };
      const { router, clock } = await routerWith({ ...table, timezone: "UTC" });
      const chances = [];
      for (let number = 0; number < 400; number++) {
        const payment = { id: `p${number}`, amount: 100 * 2 ** (number % 7), currency: "USD" };
        const { reference } = await router.route(payment);
        if (isAsked) router[ask]({ amount: 50_000_000, currency: "USD", method: `asked-${number}` });
        await router.report({ reference, outcome: number % 10 === 0 ? "declined" : "success" });
        chances.push((await router.payment(payment.id)).attempts[0]!.why!.chance);
        await clock.advance(100);
      }
      return chances;
    }
    expect(await chancesIn(true)).toEqual(await chancesIn(false));
  },
);

test("answers that reach a router whose clock is a minute ahead do not look like a hang", async () => {
  const store = memoryStore();
  const clock = manualClock(START);
  const table = { strategy: "adaptive", channels };
  const routing = await routerWith(table, { store, clock });
  const reporting = await routerWith(table, {
    store,
    clock: { after: clock.after, now: () => clock.now() + 60_000 },
  });
  let toB = 0;
  for (let number = 0; number < 3_000; number++) {
    const { channel, paymentId } = await routing.router.route({ id: `p${number}` });
    await clock.advance(100);
    const outcome = channel === "a" || number % 2 === 0 ? "success" : "declined";
    await reporting.router.report({ paymentId, channel, outcome });
    if (channel === "b") toB++;
  }
  expect(toB).toBeLessThan(90);
});

test("figures follow new traffic after the clock is set back", async () => {
  const clock = manualClock(START);
  let back = 0;
  const pool = await routerWith(
    { channels: [{ id: "a" }, { id: "b" }] },
    { clock: { ...clock, now: () => clock.now() - back } },
  );
  await pay(pool, 1_000, () => "declined", { channels: ["a"] });
  back = 3_600_000;
  await pay(pool, 1_000, () => "success", { channels: ["b"] });
  expect(pool.router.status().channels[1]!.actualShare).toBeGreaterThan(0.95);
  await teach(pool, { a: 1 });
  expect(pool.router.status().channels[0]!.successRate).toBeGreaterThan(0.95);
});
