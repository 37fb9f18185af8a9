import { expect, test } from "vitest";
import { memoryStore } from "../../src/index.js";
import { manualClock } from "../../src/testing/index.js";
import { heard, open, payment, START, weighted } from "../support/routers.js";
import { unreliableStore } from "../support/unreliable-store.js";

const totalsOf = (router) => router.totals({ from: "2027-01-04", to: "2027-01-04" });

/** Two routers that have lost their store. `reconnect` brings one back, and waits for its backlog to be stored. */
async function outage() {
  const [clock, shared] = [manualClock(START), memoryStore()];
  const stores = new Map();
  while (stores.size < 2) {
    const store = unreliableStore(shared);
    stores.set(await open({ table: weighted({ a: 1 }), store, clock, secret: "test" }), store);
  }
  for (const store of stores.values()) store.isDown = true;
  await clock.advance(500);
  const reconnect = async (router) => {
    stores.get(router).isDown = false;
    await clock.advance(500);
    await expect.poll(() => router.status().backlog, { interval: 1 }).toBe(0);
  };
  const [router, other] = stores.keys();
  return { router, other, reconnect };
}

test.each([{ amount: 1, currency: "CNY" }, { amount: 1 }, { currency: "not a currency" }])(
  "a success for %j that is stored before its routing is one alert, and is not paid",
  async (paid) => {
    const { router, other, reconnect } = await outage();
    const alerts = [heard(router, "wrongAmount"), heard(other, "wrongAmount")];
    const { reference, paymentId } = await router.route(payment({ first: true }));
    const success = { reference, outcome: "success", ...paid };
    expect(await other.report(success)).toMatchObject({ action: "query" });
    await reconnect(other);
    await reconnect(router);
    const alert = { paymentId, channel: "a", expected: "1 CNY" };
    expect(alerts).toMatchObject([[alert], []]);

    expect(await other.report(success)).toMatchObject({ action: "query" });
    expect(alerts.flat()).toHaveLength(1);
    expect(await other.events()).toMatchObject([{ type: "wrongAmount", ...alert }]);
    expect(await other.payment(paymentId)).toMatchObject({ state: "open", attention: ["wrongAmount"] });
    expect(await totalsOf(other)).toMatchObject([{ attempts: 1, paid: 0, amount: 0 }]);
  },
);

test.each([
  ["reference", ({ reference }) => ({ reference })],
  ["number", ({ paymentId, attempt, channel }) => ({ paymentId, attempt, channel })],
])("a success named by its %s is not joined to an earlier attempt on its channel", async (_, nameOf) => {
  const { router, other, reconnect } = await outage();
  const order = payment();
  const { reference } = await router.route({ ...order, first: true });
  await router.report({ reference, outcome: "voided" });
  const success = { ...nameOf(await router.route(order)), outcome: "success" };
  await other.report(success);
  await reconnect(other);
  await reconnect(router);
  await other.report(success);
  expect((await other.payment(order.id)).attempts.map(({ outcome }) => outcome)).toEqual([
    "voided",
    "success",
  ]);
  expect(await totalsOf(other)).toMatchObject([{ attempts: 2, paid: 1, amount: 100 }]);
});

test("a reversal that is stored before its routing stands", async () => {
  const { router, other, reconnect } = await outage();
  const { paymentId, reference } = await router.route(payment({ first: true }));
  const success = { paymentId, attempt: 1, outcome: "success" };
  await other.report(success);
  await other.report({ ...success, outcome: "voided", reversed: true });
  await reconnect(other);
  await reconnect(router);
  await other.report(success);
  expect((await other.payment({ reference })).state).toBe("free");
  expect(await totalsOf(other)).toMatchObject([{ attempts: 1, paid: 1, amount: 100, refunded: 100 }]);
});

test("a refund that is stored before its routing moves to the attempt's channel, and still counts", async () => {
  const { router, other, reconnect } = await outage();
  const { paymentId } = await router.route(payment({ first: true }));
  await other.report({ paymentId, attempt: 1, outcome: "success", amount: 100, currency: "CNY" });
  await reconnect(other);
  await other.refund({ paymentId, id: "r1", amount: 60 });
  await reconnect(router);
  await expect(other.refund({ paymentId, id: "r2", amount: 60 })).rejects.toThrow("the 40 that is left");
  expect(await totalsOf(other)).toMatchObject([{ channel: "a", paid: 1, amount: 100, refunded: 60 }]);
});

test("without the store too, one payment's reference cannot pay another", async () => {
  const { router } = await outage();
  const [one, another] = [
    await router.route(payment({ first: true })),
    await router.route(payment({ first: true })),
  ];
  await expect(
    router.report({ paymentId: one.paymentId, reference: another.reference, outcome: "success" }),
  ).rejects.toMatchObject({ code: "unknown_payment" });
  expect((await router.payment(one.paymentId)).state).toBe("open");
});
