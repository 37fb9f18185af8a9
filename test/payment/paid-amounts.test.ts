import { expect, test } from "vitest";
import { channelOf, fleet, HOUR, heard, payment, START, weighted } from "../support/routers.js";

test.each([{ amount: 1 }, { amount: 100, currency: "USD" }])(
  "a success for %j is an alert, once",
  async (paid) => {
    const { router } = await fleet(weighted({ a: 1 }));
    const alerts = heard(router, "wrongAmount");
    const { reference, paymentId } = await router.route(payment());
    for (const _resend of [1, 2])
      expect(await router.report({ reference, outcome: "success", ...paid })).toMatchObject({
        action: "query",
      });
    expect(alerts).toMatchObject([{ paymentId, channel: "a", expected: "1 CNY" }]);
    expect(await router.payment(paymentId)).toMatchObject({
      state: "open",
      attempts: [{ wrongAmount: true }],
    });
    expect(
      await router.report({ reference, outcome: "success", amount: 100, currency: "cny" }),
    ).toMatchObject({ action: "done" });
  },
);

test.each([
  ["failed", "success"],
  ["success", "failed"],
])("%s then %s, for a wrong amount, allows no other channel", async (...outcomes) => {
  const { router } = await fleet(weighted({ a: 1, b: 1 }));
  const order = payment();
  const { reference } = await router.route(order);
  for (const outcome of outcomes) await router.report({ reference, outcome, amount: 1 });
  expect(await router.route(order)).toMatchObject({ reference, repeat: true });
});

test.each([
  ["success", "reversal"],
  ["reversal", "success"],
  ["voided", "reversal", "reversal"],
])("%s then %s is one payment with its refund, and frees the order", async (...steps) => {
  const { router } = await fleet({
    timezone: "UTC",
    channels: [{ id: "a", caps: { per: "day", count: 10 } }],
  });
  const { reference, paymentId } = await router.route(payment());
  for (const step of steps)
    await router.report({
      reference,
      ...(step === "reversal" ? { outcome: "voided", reversed: true } : { outcome: step }),
    });
  expect(await router.payment(paymentId)).toMatchObject({
    state: "free",
    refunds: [{ reference, amount: 100 }],
  });
  expect(channelOf(router, "a")).toMatchObject({ caps: [{ used: 1 }] });
  expect(await router.totals({ from: "2027-01-04", to: "2027-01-04" })).toMatchObject([
    { attempts: 1, paid: 1, amount: 100, refunded: 100 },
  ]);
  expect(channelOf(router, "a").volume).toEqual({});
});

test("the overdue list pages through the expired payments alone", async () => {
  const { router, clock } = await fleet(weighted({ a: 1 }));
  const ids = [];
  for (let n = 0; n < 10; n++) {
    const { paymentId } = await router.route(payment({ expiresAt: START + (n % 2 ? 3 : 1) * HOUR }));
    if (n % 2 === 0) ids.push(paymentId);
    await clock.advance(1);
  }
  await clock.advance(HOUR);
  const first = await router.openPayments({ overdue: true, limit: 3 });
  const second = await router.openPayments({ overdue: true, after: first.next });
  expect([...first.payments, ...second.payments].map(({ id }) => id)).toEqual(ids);
});
