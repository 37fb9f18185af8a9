import { expect, test } from "vitest";
import { seeded } from "../../src/apps/simulate/seeded.js";
import type { PaymentTraits } from "../../src/payments/types.js";
import { memoryStore } from "../../src/stores/memory/store.js";
import { noListener } from "../../src/stores/store.js";
import { manualClock } from "../../src/testing/index.js";
import { routerWith, START, shares } from "./support.js";

const table = { strategy: "adaptive", channels: [{ id: "best" }, { id: "next" }] };
const banks = ["icbc", "ccb", "abc", "boc", "cmb"];
const ordinary = { amount: 4_000, currency: "USD" };
const from = (bank: string) => ({ ...ordinary, attributes: { bank } });

type Pool = Awaited<ReturnType<typeof routerWith>>;
type Chance = (channel: string, payment: PaymentTraits) => number | undefined;

/** Ten card payments a second, which are reported to `reporter`. Gives each with its channel. */
async function payByCard({ router, clock }: Pool, count: number, chance: Chance, reporter = router) {
  const random = seeded(count);
  const made: (PaymentTraits & { channel: string })[] = [];
  for (let number = 0; number < count; number++) {
    const attributes = {
      bank: banks[Math.floor(random() * banks.length)]!,
      device: random() < 0.5 ? "ios" : "android",
      customer: `customer-${Math.floor(random() * 5_000)}`,
    };
    const payment = { amount: Math.round(500 * 100 ** random()), currency: "USD", attributes };
    const { channel, reference } = await router.route({ ...payment, id: `${clock.now()}` });
    await clock.advance(100);
    const succeeds = random() < (chance(channel, payment) ?? (channel === "best" ? 0.94 : 0.82));
    await reporter.report({ reference, outcome: succeeds ? "success" : "declined" });
    made.push({ ...payment, channel });
  }
  return made;
}

const icbcFailsOnBest: Chance = (channel, { attributes }) =>
  channel === "best" && attributes!.bank === "icbc" ? 0.1 : undefined;

test("a bank that fails on one channel is named and sent elsewhere, by every router and after a restart", async () => {
  const options = { store: memoryStore(), clock: manualClock(START) };
  const routing = await routerWith(table, options);
  const reporting = await routerWith(table, options);
  await payByCard(routing, 2_500, icbcFailsOnBest, reporting.router);
  await routing.router.close();
  const restarted = await routerWith(table, options);
  await payByCard(restarted, 30, icbcFailsOnBest);

  const { router } = restarted;
  expect(shares(router, from("icbc")).next).toBeGreaterThan(0.9);
  expect(shares(router, from("ccb")).best).toBeGreaterThan(0.8);
  const best = router.explain(from("icbc")).channels.find(({ id }) => id === "best")!;
  expect(best.findings).toMatchObject([{ feature: "bank icbc" }]);
  expect(best.findings![0]!.detail).toMatch(/^bank icbc: [1-4]?\d% on this channel, [78]\d% elsewhere$/);
  expect(reporting.router.status().channels[0]!.findings).toMatchObject([{ feature: "bank icbc" }]);
});

test("large amounts that the best channel refuses go to the next, after a restart too", async () => {
  const options = { store: memoryStore(), clock: manualClock(START) };
  const pool = await routerWith(table, options);
  await payByCard(pool, 2_500, (channel, { amount }) =>
    channel === "best" && amount! >= 20_000 ? 0 : undefined,
  );
  for (const { router } of [pool, await routerWith(table, options)]) {
    for (const amount of [25_000, 45_000, 90_000])
      expect(shares(router, { amount, currency: "USD" }).next).toBeGreaterThan(0.9);
    expect(shares(router, ordinary).best).toBeGreaterThan(0.8);
  }
});

test("one bank down everywhere moves nothing, and attributes that do not matter are not named", async () => {
  const pool = await routerWith(table);
  await payByCard(pool, 2_000, () => undefined);
  const made = await payByCard(pool, 2_001, (_, { attributes }) =>
    attributes!.bank === "icbc" ? 0.02 : undefined,
  );
  const others = made.filter(({ attributes, amount }) => attributes!.bank !== "icbc" && amount! > 2_000);
  expect(others.filter(({ channel }) => channel === "best").length / others.length).toBeGreaterThan(0.9);
  expect(pool.router.status().channels.flatMap(({ findings = [] }) => findings)).toEqual([]);
});

test("a rate that falls with the amount is followed to amounts that were hardly seen", async () => {
  const pool = await routerWith(table);
  await payByCard(pool, 3_000, (channel, { amount }) =>
    channel === "best" ? 0.94 - 0.25 * Math.max(0, Math.log(amount! / 8_000)) : undefined,
  );
  for (const amount of [40_000, 400_000])
    expect(shares(pool.router, { amount, currency: "USD" }).next).toBeGreaterThan(0.9);
  expect(shares(pool.router, ordinary).best).toBeGreaterThan(0.8);
});

test("a channel that goes down is not found to be bad at any one kind of payment", async () => {
  const pool = await routerWith(table);
  await payByCard(pool, 1_500, () => undefined);
  await payByCard(pool, 1_000, (channel) => (channel === "best" ? 0.3 : undefined));
  expect(pool.router.status().channels.flatMap(({ findings = [] }) => findings)).toEqual([]);
});

test("trials are made with small amounts", async () => {
  const made = await payByCard(await routerWith(table), 3_000, (channel) =>
    channel === "next" ? 0.88 : undefined,
  );
  const mean = (payments: typeof made) =>
    payments.reduce((sum, { amount }) => sum + amount!, 0) / payments.length;
  expect(mean(made.slice(500).filter(({ channel }) => channel === "next"))).toBeLessThan(mean(made) / 2);
});

test("a customer's id is nowhere in the store, and ever new values take bounded room there", async () => {
  const store = memoryStore();
  const pool = await routerWith(table, { store });
  await payByCard(pool, 1_000, icbcFailsOnBest);
  const stored = await store.open("default", pool.clock, noListener);
  const checkpoint = async () => (await stored.read({ documents: ["measured:2"] })).documents[0]!;
  const { entries } = await stored.readLog("measurements:2", 0);
  const payment = await pool.router.payment(`${pool.clock.now() - 100}`);
  expect(await checkpoint()).toContain("bank icbc");
  expect(JSON.stringify([await checkpoint(), entries, payment])).not.toContain("customer");

  for (let number = 0; number < 20_000; number++) {
    pool.router.observe({ channel: "best", outcome: "success", method: `method ${number}` });
    if (number % 100 === 0) await pool.clock.advance(500);
  }
  expect((await checkpoint()).length).toBeLessThan(30_000);
});
