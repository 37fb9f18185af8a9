import { expect, test } from "vitest";
import { fleet, HOUR, pay, payment, weighted } from "../support/routers.js";

const DAY = 24 * HOUR;
const table = weighted({ a: 3, b: 1 }, { timezone: "Asia/Shanghai" });
const idsOf = async (router, search) => (await router.payments(search)).payments.map(({ id }) => id);

async function paidTwice(router, id) {
  const first = await pay(router, "voided", { id });
  const second = await pay(router, "success", { id });
  await router.report({ reference: first.reference, outcome: "success" });
  return [first.reference, second.reference];
}

test("payments are found by time, channel, state and reference", async () => {
  const { router, clock } = await fleet(table, { start: Date.parse("2027-03-31T23:30+08:00") });
  await pay(router, "success", { id: "march", channels: ["a"] });
  await clock.advance(HOUR);
  const { reference } = await pay(router, "declined", { id: "april", channels: ["b"] });

  expect(await idsOf(router)).toEqual(["march", "april"]);
  expect(await idsOf(router, { newestFirst: true })).toEqual(["april", "march"]);
  expect(await idsOf(router, { from: "2027-03", to: "2027-03" })).toEqual(["march"]);
  expect(await idsOf(router, { from: "2027-04-01" })).toEqual(["april"]);
  expect(await idsOf(router, { to: "2027-03-31T23:30:00+08:00" })).toEqual(["march"]);
  expect(await idsOf(router, { from: new Date(clock.now()) })).toEqual(["april"]);
  expect(await idsOf(router, { channel: "a" })).toEqual(["march"]);
  expect(await idsOf(router, { state: "stopped" })).toEqual(["april"]);
  expect(await idsOf(router, { reference })).toEqual(["april"]);
  for (const other of [{ state: "paid" }, { merchant: "m" }, { to: "2027-03" }, { overdue: true }])
    expect(await idsOf(router, { reference, ...other })).toEqual([]);
  for (const bad of [
    { from: "yesterday" },
    { state: "done" },
    { from: "2027-04", to: "2027-03" },
    { pool: "x" },
  ])
    await expect(router.payments(bad)).rejects.toMatchObject({ code: "invalid_input" });
});

test.for([false, true])(
  "paging repeats and skips nothing while payments change (newest first: %s)",
  async (newestFirst) => {
    const { router } = await fleet(table);
    const decisions = await Promise.all(Array.from({ length: 50 }, () => router.route(payment())));
    const seen = [];
    let after: string | undefined;
    do {
      const page = await router.payments({ after, limit: 7, newestFirst });
      seen.push(...page.payments.map(({ id }) => id));
      after = page.next;
      await router.report({ reference: decisions[seen.length - 1].reference, outcome: "success" });
    } while (after);
    expect(seen.sort()).toEqual(decisions.map(({ paymentId }) => paymentId).sort());
  },
);

test("a double payment stays listed, past its retention, until it is refunded or dismissed", async () => {
  const { router, clock } = await fleet(table);
  const [reference] = await paidTwice(router, "refunded");
  await clock.advance(1);
  await paidTwice(router, "dismissed");
  await clock.advance(100 * DAY);
  expect(await idsOf(router, { attention: true })).toEqual(["refunded", "dismissed"]);

  await expect(router.refund({ paymentId: "refunded", id: "r", amount: 1 })).rejects.toThrow(
    "reference: is needed",
  );
  expect((await router.refund({ reference, id: "r1", amount: 40 })).attention).toEqual(["doublePayment"]);
  await router.refund({ reference, id: "r2", amount: 60 });
  for (const by of ["Mei", "Jon"])
    await router.dismiss({ paymentId: "dismissed", by, note: "kept as credit" });
  expect((await router.payment("dismissed")).interventions).toMatchObject([
    { by: "Mei", note: "kept as credit", dismissed: ["doublePayment"] },
  ]);
  expect(await idsOf(router, { attention: true })).toEqual([]);
  await clock.advance(5 * DAY);
  expect(await idsOf(router)).toEqual([]);
});

test("an overdue order and a wrong amount need attention, until someone settles them by hand", async () => {
  const { router, clock } = await fleet(table);
  const late = await pay(router, "pending", { id: "late", expiresAt: clock.now() + HOUR });
  await clock.advance(1);
  const short = await pay(router, "pending", { id: "short" });
  await router.report({ reference: short.reference, outcome: "success", amount: 1 });
  await clock.advance(HOUR + 14 * 60_000);
  expect(await idsOf(router, { attention: true })).toEqual(["short"]);
  await clock.advance(60_000);
  const { payments } = await router.payments({ attention: true });
  expect(payments.map(({ attention }) => attention)).toEqual([["overdue"], ["wrongAmount"]]);

  const settlement = { reference: late.reference, outcome: "success", by: "Mei", note: "in the bill" };
  await router.settle(settlement);
  expect(await router.settle(settlement)).toMatchObject({ state: "paid", interventions: [settlement] });
  await expect(router.settle({ ...settlement, outcome: "voided" })).rejects.toThrow("no longer open");
  await router.settle({ reference: short.reference, outcome: "voided" });
  expect(await idsOf(router, { attention: true })).toEqual([]);
  expect((await router.totals()).reduce((sum, { paid }) => sum + paid, 0)).toBe(1);
  expect((await router.events()).filter(({ type }) => type === "settledByHand")).toMatchObject([
    { paymentId: "late", outcome: "success", by: "Mei" },
    { paymentId: "short", outcome: "voided" },
  ]);
});

test("what is new in a dismissed payment needs attention again", async () => {
  const { router, clock } = await fleet(table);
  const { reference } = await pay(router, "pending", { id: "x" });
  await clock.advance(3 * HOUR);
  expect((await router.dismiss({ reference })).attention).toBeUndefined();
  await router.report({ reference, outcome: "success", amount: 1 });
  expect((await router.payment("x")).attention).toEqual(["wrongAmount"]);
});

test("a look-up says why each channel was chosen and left, by the table of that time", async () => {
  const { router } = await fleet({
    fallback: "spare",
    channels: [
      { id: "a", name: "Alipay 1", weight: 1 },
      { id: "b", weight: 1 },
      { id: "spare", weight: 0 },
    ],
    rules: [{ name: "large", when: { amount: { min: "100 CNY" } }, use: [{ a: 1 }, { b: 1 }] }],
  });
  const order = { id: "x", amount: 50_000 };
  const { reference } = await router.route(payment(order));
  await router.report({ reference, outcome: "failed", code: "SYSTEM_ERROR" });
  for (const outcome of ["rejected", "declined", "success"]) await pay(router, outcome, order);
  const drawn = await pay(router, "success");
  await router.apply({ strategy: "adaptive", channels: [{ id: "a", name: "Renamed" }] });

  expect((await router.payment("x")).attempts.map(({ reason }) => reason)).toEqual([
    'Alipay 1 (a) was the only first choice in tier 1 of the rule "large" for this payment, under version 1 of the table.',
    'Attempt 1 on Alipay 1 (a) failed (SYSTEM_ERROR), so channel b was the only first choice in tier 2 of the rule "large" for this payment, under version 1 of the table.',
    "Attempt 2 on channel b was rejected by the provider, so channel spare was chosen as the fallback, since no other channel could be used, under version 1 of the table.",
    "Attempt 3 on channel spare was declined, so channel spare was used again, since the payer might still pay the order there, under version 1 of the table.",
  ]);
  expect((await router.payment(drawn.paymentId)).attempts[0].reason).toContain(
    "was drawn with a chance of 50%, by the table's weights",
  );
});

test("paging goes on in a range that has moved past its cursor", async () => {
  const { router, clock } = await fleet(table);
  const start = clock.now();
  for (const id of ["1", "2", "3", "4"]) {
    await pay(router, "success", { id });
    await clock.advance(HOUR);
  }
  const { next } = await router.payments({ limit: 1 });
  expect(await idsOf(router, { after: next, from: start + 2 * HOUR })).toEqual(["3", "4"]);
  const newest = await router.payments({ limit: 1, newestFirst: true });
  expect(await idsOf(router, { after: newest.next, newestFirst: true, to: start + HOUR })).toEqual([
    "2",
    "1",
  ]);
});
