import { describe, expect, onTestFinished, test, vi } from "vitest";
import { alipay, createCheckout, stripe, wechat } from "../../src/checkout/index.js";
import { createRouter, memoryStore } from "../../src/index.js";
import { manualClock } from "../../src/testing/index.js";
import { alipayAccount, stripeAccount, wechatAccount } from "../providers/accounts.js";

const MINUTE = 60_000;
const START = Date.parse("2027-03-01T12:00:00Z");
const table = {
  channels: [
    { id: "ali-1", provider: "alipay", accepts: { method: "alipay" } },
    { id: "ali-2", provider: "alipay", accepts: { method: "alipay" } },
    { id: "wx", provider: "wechat", accepts: { method: "wechat" }, codes: { TRADE_ERROR: "rejected" } },
    { id: "card", provider: "stripe", accepts: { method: "card" } },
  ],
  rules: [{ when: { method: "alipay" }, use: [{ "ali-1": 1 }, { "ali-2": 1 }] }],
};
const channelOf = { alipay: "ali-1", wechat: "wx", card: "card" };
const order = (method, more = {}) => ({
  id: "order-1",
  amount: 1999,
  currency: "CNY",
  subject: "Tea",
  method,
  expiresAt: START + 15 * MINUTE,
  ...more,
});

/** A shop on the real SDKs. `open()` starts a further instance of it. */
async function openShop(options = {}) {
  const clock = manualClock(START);
  const { now } = clock;
  const fakes = {
    "ali-1": await alipayAccount({ now }),
    "ali-2": await alipayAccount({ now, appId: "2021000000000002" }),
    wx: await wechatAccount({ now }),
    card: await stripeAccount({ now }),
  };
  const gateways = Object.fromEntries(
    table.channels.map(({ id, provider }) => {
      const settings = { notifyUrl: "https://shop.example/notify", ...fakes[id].options };
      return [id, { alipay, wechat, stripe }[provider](fakes[id].sdk, settings)];
    }),
  );
  const [store, onPaid, warnings, alerts] = [memoryStore(), vi.fn(), [], []];

  async function open(more = {}) {
    const router = await createRouter({ table, store, clock, healthCheck: false });
    router.on("warning", ({ code, message }) => warnings.push(`${code}: ${message}`));
    for (const type of ["doublePayment", "wrongAmount"])
      router.on(type, (alert) => alerts.push({ type, ...alert }));
    const checkout = createCheckout({ router, gateways, onPaid, ...options, ...more });
    onTestFinished(() => router.close());
    return { router, checkout };
  }
  const { router, checkout } = await open();
  const accountOf = ({ decision }) => fakes[decision.channel].account;
  return {
    ...{ clock, fakes, gateways, router, checkout, onPaid, warnings, alerts, open },
    /** Pays a link, and gives the callback that the provider would send. */
    pay(started, altered = {}) {
      const paid = accountOf(started).payAt(started.link);
      return paid && fakes[started.decision.channel].notification({ ...paid, ...altered });
    },
    story: async (id = "order-1") =>
      (await router.payment(id)).attempts.map(({ channel, outcome }) => `${channel} ${outcome}`).join(", "),
    /** Lists the account's calls, and lets `faults` stand in for some of them. */
    watch(channel, faults = {}) {
      const [calls, { account }] = [[], fakes[channel]];
      account.intercept = (name, carryOut) => {
        calls.push({ name, at: now() - START });
        return faults[name] ? faults[name](carryOut, account) : carryOut();
      };
      return calls;
    },
  };
}
const refuse = (code) => (_carryOut, account) => account.refusal(code);
const loseAnswer = (carryOut) => void carryOut();

describe.each(["alipay", "wechat", "card"])("a payment by %s", (method) => {
  const channel = channelOf[method];

  test("has one link on every instance, is delivered once, and is refunded once", async () => {
    const { checkout, router, open, pay, onPaid, fakes } = await openShop();
    const other = (await open()).checkout;
    const starts = await Promise.all([checkout, checkout, other].map((it) => it.start(order(method))));
    starts.push(await other.start(order(method, { expiresAt: START + 16 * MINUTE })));
    expect(new Set(starts.map(({ link }) => link)).size).toBe(1);
    expect(fakes[channel].account.orders.size).toBe(1);

    const callback = pay(starts[0]);
    for (const reply of await Promise.all([checkout, other].map((it) => it.notified(channel, callback)))) {
      expect(reply).toEqual(
        {
          alipay: { status: 200, body: "success" },
          wechat: { status: 204, body: "" },
          card: { status: 200, body: "" },
        }[method],
      );
    }
    expect(onPaid.mock.calls).toMatchObject([[{ id: "order-1", state: "paid", amount: 1999 }]]);
    await expect(checkout.start(order(method))).rejects.toMatchObject({ code: "already_paid" });

    const refund = { paymentId: "order-1", id: "r1", amount: 500 };
    for (const it of [checkout, other]) expect(await it.refund(refund)).toMatchObject({ outcome: "success" });
    await expect(checkout.refund({ ...refund, id: "r2", amount: 1500 })).rejects.toThrow(
      /more than the 1499/,
    );
    expect(fakes[channel].account.orderAt(starts[0].link).refunded).toBe(500);
    const payment = await router.payment("order-1");
    expect(payment).toMatchObject({ refunds: [{ id: "r1", amount: 500 }], followUpAt: undefined });
    expect(JSON.stringify(payment)).not.toContain(starts[0].link);
  });

  test("is found paid when its callback is lost", async () => {
    const { checkout, clock, pay, onPaid } = await openShop();
    pay(await checkout.start(order(method)));
    await clock.advance(6_000);
    expect(onPaid).toHaveBeenCalledOnce();
  });

  test("is queried ever less often by one instance, and closed at its expiry", async () => {
    const { checkout, router, clock, open, watch, story } = await openShop();
    await open();
    await checkout.start(order(method));
    const calls = watch(channel);
    await clock.advance(60 * MINUTE);
    expect([...new Set(calls.map(({ at }) => at / 1000))]).toEqual([5, 10, 20, 40, 80, 160, 320, 620, 900]);
    expect(calls.filter(({ at }) => at < 15 * MINUTE)).toHaveLength(8);
    expect(await story()).toBe(`${channel} voided`);
    expect((await router.payment("order-1")).followUpAt).toBeUndefined();
    await expect(checkout.start(order(method))).rejects.toThrow("expiresAt: has passed");
  });

  test("is closed before another amount is offered, unless it has been paid meanwhile", async () => {
    const { checkout, pay, story, clock, onPaid } = await openShop();
    const first = await checkout.start(order(method));
    const second = await checkout.start(order(method, { amount: 2999 }));
    expect(pay(first)).toBeUndefined();
    pay(second);
    await expect(checkout.start(order(method, { amount: 3999 }))).rejects.toMatchObject({
      code: "already_paid",
    });
    expect(await story()).toBe(`${channel} voided, ${channel} success`);
    await clock.advance(1_000);
    expect(onPaid.mock.calls).toMatchObject([[{ amount: 2999 }]]);
  });

  test("is never a success for a wrong amount", async () => {
    const { checkout, pay, story, alerts, onPaid } = await openShop();
    const cheap = { total_amount: "0.01", amount: { total: 1, currency: "CNY" }, amount_received: 1 };
    const callback = pay(await checkout.start(order(method)), cheap);
    for (const _resend of [1, 2]) expect((await checkout.notified(channel, callback)).status).toBe(500);
    expect(await story()).toBe(`${channel} pending`);
    expect(alerts).toMatchObject([
      { type: "wrongAmount", paymentId: "order-1", channel, expected: "19.99 CNY", paid: "0.01 CNY" },
    ]);
    expect(onPaid).not.toHaveBeenCalled();
  });
});

describe("a create that gives no link", () => {
  test.each([
    ["a refusal", refuse("ACQ.SELLER_BEEN_BLOCKED")],
    ["a lost answer", loseAnswer],
  ])("fails over at once after %s", async (_name, precreate) => {
    const { checkout, watch, story } = await openShop();
    const calls = watch("ali-1", { precreate });
    await checkout.start(order("alipay"));
    expect(await story()).toBe("ali-1 failed, ali-2 pending");
    expect(calls.filter(({ name }) => name !== "precreate")).toEqual([]);
  });

  test("fails over after a timeout", async () => {
    const { checkout, clock, watch, story } = await openShop({ timeoutMs: 500 });
    const calls = watch("ali-1", { precreate: () => new Promise(() => {}) });
    const started = checkout.start(order("alipay"));
    await expect.poll(() => calls.length).toBe(1);
    await clock.advance(500);
    await started;
    expect(await story()).toBe("ali-1 failed, ali-2 pending");
  });

  test("is closed first if it was handed out twice, and its late link is given to nobody", async () => {
    const { checkout, open, watch, story, fakes } = await openShop();
    const slow = deferred();
    let creates = 0;
    const calls = watch("ali-1", {
      precreate: (carryOut, account) => {
        if (++creates > 1) return account.refusal("ACQ.SYSTEM_ERROR");
        const answer = carryOut();
        return slow.promise.then(() => answer);
      },
    });
    const first = checkout.start(order("alipay"));
    await expect.poll(() => creates).toBe(1);
    const second = await (await open()).checkout.start(order("alipay"));
    slow.resolve();
    expect((await first).link).toBe(second.link);
    expect(await story()).toBe("ali-1 voided, ali-2 pending");
    expect(calls.map(({ name }) => name)).toContain("cancel");
    expect([...fakes["ali-1"].account.orders.values()]).toMatchObject([{ closed: true }]);
  });

  test("says why when no channel is left, by the channel's own codes, and can be tried again", async () => {
    const { checkout, watch, story } = await openShop();
    watch("wx", { native: refuse("TRADE_ERROR") });
    await expect(checkout.start(order("wechat"))).rejects.toMatchObject({
      code: "no_channel",
      reasons: { wx: "gave no link (TRADE_ERROR)" },
    });
    watch("wx");
    await checkout.start(order("wechat"));
    expect(await story()).toBe("wx rejected, wx pending");
  });
});

function deferred() {
  let resolve = () => {};
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

describe("a switch of wallet", () => {
  test("uses Alipay's cancel only for a code that was never scanned", async () => {
    const { checkout, watch, fakes, story } = await openShop();
    const calls = [watch("ali-1"), watch("ali-2")];
    fakes["ali-1"].account.scan((await checkout.start(order("alipay"))).link);
    await checkout.start(order("wechat"));
    expect(calls[0].map(({ name }) => name)).toEqual(["precreate", "close", "query"]);
    await checkout.start(order("alipay"));
    await checkout.start(order("card"));
    expect(calls.flat().filter(({ name }) => name === "cancel")).toHaveLength(1);
    expect(await story()).toMatch(/^ali-1 voided, wx voided, ali-\d voided, card pending$/);
  });

  test("waits while the old order cannot be closed, and the checkout goes on closing it", async () => {
    const { checkout, clock, watch, story } = await openShop();
    await checkout.start(order("wechat"));
    watch("wx", { close: refuse("SYSTEM_ERROR") });
    await expect(checkout.start(order("alipay"))).rejects.toMatchObject({ code: "payment_conflict" });
    watch("wx");
    await clock.advance(10_000);
    expect(await story()).toBe("wx voided");
  });

  test("after a decline, closes the declined PaymentIntent first", async () => {
    const { checkout, fakes, pay, story } = await openShop();
    const first = await checkout.start(order("card"));
    await checkout.notified("card", fakes.card.notification(fakes.card.account.declineAt(first.link)));
    expect(await story()).toBe("card payer_error");
    await checkout.start(order("card"));
    expect(await story()).toBe("card voided, card pending");
    expect(pay(first)).toBeUndefined();
  });

  test("never voids an attempt that the checkout did not make", async () => {
    const { checkout, router, clock, story } = await openShop();
    const { subject: _subject, ...payment } = order("card");
    await router.report({ reference: (await router.route(payment)).reference, outcome: "unknown" });
    for (const method of ["alipay", "card"])
      await expect(checkout.start(order(method))).rejects.toMatchObject({ code: "payment_conflict" });
    await checkout.cancel("order-1");
    await clock.advance(20 * MINUTE);
    expect(await story()).toBe("card unknown");
  });
});

describe("a payer who pays just before Alipay's cancel", () => {
  async function payAtTheLastMoment(cancel) {
    const shop = await openShop();
    const started = await shop.checkout.start(order("alipay"));
    let callback: unknown;
    shop.watch("ali-1", {
      async cancel(...call) {
        if (!callback) {
          callback = shop.pay(started);
          await shop.checkout.notified("ali-1", callback);
        }
        return cancel(...call);
      },
    });
    const switched = await shop.checkout.start(order("wechat")).catch((error) => error);
    return { ...shop, switched, callback };
  }

  test("is refunded by it, gets nothing for that, and may pay another way", async () => {
    const { checkout, router, clock, switched, callback, pay, onPaid, alerts, story } =
      await payAtTheLastMoment((carryOut) => carryOut());
    await clock.advance(MINUTE);
    expect(onPaid).not.toHaveBeenCalled();
    await checkout.notified("wx", pay(switched));
    expect(await checkout.notified("ali-1", callback)).toMatchObject({ body: "success" });
    await clock.advance(MINUTE);
    expect(await story()).toBe("ali-1 voided, wx success");
    expect(await router.payment("order-1")).toMatchObject({
      attempts: [{ reversed: true }, {}],
      refunds: [{ amount: 1999 }],
    });
    expect([onPaid.mock.calls.length, alerts]).toEqual([1, []]);
  });

  test("gets nothing while the cancel has not answered", async () => {
    const { clock, switched, watch, onPaid, router } = await payAtTheLastMoment(() => undefined);
    expect(switched).toMatchObject({ code: "payment_conflict" });
    await clock.advance(MINUTE);
    watch("ali-1");
    await clock.advance(2 * MINUTE);
    expect(await router.payment("order-1")).toMatchObject({ state: "free", refunds: [{ amount: 1999 }] });
    expect(onPaid).not.toHaveBeenCalled();
  });

  test("gets nothing if a second cancel is refused while the first is still on its way", async () => {
    const late = [];
    const { clock, watch, onPaid, router } = await payAtTheLastMoment((carryOut) => void late.push(carryOut));
    watch("ali-1", { cancel: refuse("ACQ.SELLER_BALANCE_NOT_ENOUGH") });
    await clock.advance(30_000);
    late[0]();
    await clock.advance(5 * MINUTE);
    expect(await router.payment("order-1")).toMatchObject({ state: "free", refunds: [{ amount: 1999 }] });
    expect(onPaid).not.toHaveBeenCalled();
  });

  test("raises no double payment when only its late callback shows that the cancel refunded", async () => {
    const { checkout, router, clock, pay, watch, onPaid, alerts } = await openShop();
    const started = await checkout.start(order("alipay"));
    const callbacks = [];
    watch("ali-1", {
      query: refuse("ACQ.SYSTEM_ERROR"),
      cancel(carryOut) {
        callbacks.push(pay(started));
        carryOut();
        return { status: 200, body: { retry_flag: "N" } };
      },
    });
    await checkout.notified("wx", pay(await checkout.start(order("wechat"))));
    watch("ali-1");
    await checkout.notified("ali-1", callbacks[0]);
    await clock.advance(MINUTE);
    expect(await router.payment("order-1")).toMatchObject({ state: "paid", refunds: [{ amount: 1999 }] });
    expect([onPaid.mock.calls.length, alerts]).toEqual([1, []]);
  });

  test("gets the goods if the cancel is refused", async () => {
    const { clock, switched, onPaid } = await payAtTheLastMoment(refuse("ACQ.SELLER_BALANCE_NOT_ENOUGH"));
    expect(switched).toMatchObject({ code: "already_paid" });
    await clock.advance(1_000);
    expect(onPaid).toHaveBeenCalledOnce();
  });
});

describe("notified", () => {
  test("refuses what it cannot believe, and never throws", async () => {
    const { checkout, pay, fakes, story, warnings } = await openShop();
    const started = await checkout.start(order("alipay"));
    const callback = pay(started);
    const theirs = fakes["ali-2"].notification({
      out_trade_no: started.decision.reference,
      trade_status: "TRADE_SUCCESS",
      total_amount: "19.99",
    });
    const refused = [
      ["ali-1", { body: callback.body.replace("19.99", "29.99") }],
      ["ali-1", { body: Object.fromEntries(new URLSearchParams(callback.body)) }],
      ["ali-1", undefined],
      ["ali-2", callback],
      ["ali-2", theirs],
    ];
    for (const [channel, request] of refused)
      expect(await checkout.notified(channel, request)).toEqual({ status: 500, body: "fail" });
    expect(await checkout.notified("constructor", callback)).toMatchObject({ status: 404 });
    expect(await story()).toBe("ali-1 pending");
    expect(warnings).toEqual([
      expect.stringMatching(/^callback_refused: .*"ali-1" was refused: its signature/),
      expect.stringMatching(/"ali-2" was refused/),
    ]);
  });

  test("takes bytes and fetch's headers, and asks for a resend when it cannot record", async () => {
    const { checkout, router, open, pay, onPaid } = await openShop();
    const { headers, body } = pay(await checkout.start(order("wechat")));
    const request = { headers: new Headers(headers), body: Buffer.from(body) };
    const other = await open();
    await router.close();
    expect(await checkout.notified("wx", request)).toMatchObject({ status: 500 });
    expect(await other.checkout.notified("wx", request)).toMatchObject({ status: 204 });
    expect(onPaid).toHaveBeenCalledOnce();
  });

  test("leaves a payment paid when Alipay tells of the shop's own full refund", async () => {
    const { checkout, pay, fakes, story } = await openShop();
    const started = await checkout.start(order("alipay"));
    await checkout.notified("ali-1", pay(started));
    const closed = {
      out_trade_no: started.decision.reference,
      trade_status: "TRADE_CLOSED",
      gmt_payment: "2027-03-01 20:00:00",
    };
    expect(await checkout.notified("ali-1", fakes["ali-1"].notification(closed))).toMatchObject({
      status: 200,
    });
    expect(await story()).toBe("ali-1 success");
  });
});

describe("onPaid", () => {
  test("runs again after a throw, until it succeeds", async () => {
    const { checkout, clock, pay, onPaid, warnings } = await openShop();
    onPaid
      .mockRejectedValueOnce(new Error("the warehouse is down"))
      .mockRejectedValueOnce(new Error("still down"));
    await checkout.notified("wx", pay(await checkout.start(order("wechat"))));
    await clock.advance(10 * MINUTE);
    expect(onPaid).toHaveBeenCalledTimes(3);
    expect(warnings).toEqual([expect.stringMatching(/^on_paid_failed: .*"order-1": the warehouse is down/)]);
  });

  test("holds up no callback, and runs on another instance if it never ends", async () => {
    const { checkout, clock, pay, onPaid, open } = await openShop({ onPaid: () => new Promise(() => {}) });
    await checkout.notified("wx", pay(await checkout.start(order("wechat"))));
    void checkout.close();
    await open({ onPaid });
    await clock.advance(59_000);
    expect(onPaid).not.toHaveBeenCalled();
    await clock.advance(2_000);
    expect(onPaid).toHaveBeenCalledOnce();
  });

  test("runs for a success that is reported to the router directly, and the other order is closed", async () => {
    const { checkout, router, clock, pay, onPaid } = await openShop();
    const first = await checkout.start(order("wechat"));
    const second = await checkout.start(order("card"));
    await router.report({ reference: first.decision.reference, outcome: "success" });
    await clock.advance(2_000);
    expect([onPaid.mock.calls.length, pay(second)]).toEqual([1, undefined]);
  });
});

test("an attempt that a plain route opened is left to its caller, who may be charging it", async () => {
  const { checkout, router, clock, story, watch } = await openShop();
  const calls = watch("ali-1");
  const { subject: _subject, ...payment } = order("alipay");
  const { reference } = await router.route(payment);
  for (const method of ["alipay", "wechat"])
    await expect(checkout.start(order(method))).rejects.toMatchObject({ code: "payment_conflict" });
  await clock.advance(5 * MINUTE);
  expect(await checkout.cancel("order-1")).toMatchObject({ state: "open" });
  expect(calls).toEqual([]);

  await router.report({ reference, outcome: "voided" });
  await checkout.start(order("wechat"));
  expect(await story()).toBe("ali-1 voided, wx pending");
});

test("two merchants' orders of one id are kept apart", async () => {
  const { checkout, router, pay, onPaid } = await openShop();
  const channels = table.channels.map((channel) => ({
    ...channel,
    merchant: channel.id === "ali-2" ? "m2" : "m1",
  }));
  await router.apply({ channels });
  const first = await checkout.start(order("alipay", { merchant: "m1" }));
  const second = await checkout.start(order("alipay", { merchant: "m2", amount: 500 }));
  await checkout.notified("ali-2", pay(second));
  expect(onPaid.mock.calls).toMatchObject([[{ id: "order-1", merchant: "m2", amount: 500 }]]);
  const locator = { paymentId: "order-1", merchant: "m2" };
  expect(await checkout.refund({ ...locator, id: "r1", amount: 500 })).toMatchObject({ outcome: "success" });
  expect(await checkout.cancel({ ...locator, merchant: "m1" })).toMatchObject({ state: "free" });
  expect(pay(first)).toBeUndefined();
});

test("check asks the provider at once", async () => {
  const { checkout, pay, onPaid } = await openShop();
  pay(await checkout.start(order("alipay")));
  expect(await checkout.check("order-1")).toMatchObject({ state: "paid" });
  expect(onPaid).toHaveBeenCalledOnce();
});

test("a QR code is replaced when its two hours are over, if the order lasts longer", async () => {
  const { checkout, clock, pay } = await openShop();
  const long = order("alipay", { expiresAt: START + 24 * 60 * MINUTE });
  await checkout.start(long);
  await clock.advance(120 * MINUTE);
  expect(pay(await checkout.start(long))).toBeDefined();
});

test("each account is asked at its own bounded rate", async () => {
  const { checkout, clock, watch } = await openShop({ ordersPerSecond: 4 });
  for (let n = 0; n < 12; n++) await checkout.start(order("card", { id: `order-${n}` }));
  await checkout.start(order("wechat", { id: "last" }));
  const [card, wx] = [watch("card"), watch("wx")];
  await clock.advance(9_000);
  expect(card.map(({ at }) => at / 1000)).toEqual([5, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7]);
  expect(wx).toMatchObject([{ at: 5_000 }]);
});

test("a channel without a gateway is left out, and bad input is named", async () => {
  const { open, gateways, router, checkout } = await openShop();
  const few = await open({ gateways: { "ali-2": gateways["ali-2"] } });
  expect((await few.checkout.start(order("alipay"))).decision.channel).toBe("ali-2");
  expect(() => createCheckout({ router, gateways: { wx: {} }, onpaid() {} })).toThrow(
    /onpaid: is not an option\nonPaid: must be a function\ngateways.wx.create/,
  );
  await expect(checkout.start({ id: "order-2" })).rejects.toThrow("amount: is needed");
  await expect(checkout.start(order("alipay", { id: "order-2", colour: "red" }))).rejects.toMatchObject({
    code: "invalid_payment",
  });
});
