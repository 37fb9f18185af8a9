import { describe, expect, test } from "vitest";
import { fleet, HOUR, heard, pay, payment, weighted } from "../support/routers.js";

const four = weighted({ a: 1, b: 1, c: 1, d: 1 });

async function routed(options = {}, table = four) {
  const { router, routers, clock } = await fleet(table, options);
  const order = payment({ method: "alipay" });
  const first = await router.route(order);
  const report = async (outcome, attempt = 1) =>
    (await router.report({ paymentId: order.id, attempt, outcome })).action;
  return { router, routers, clock, order, first, report };
}

test.each([
  [["success"], "done", "already_paid"],
  [["payer_error"], "stop", "same channel"],
  [["declined"], "stop", "same channel"],
  [["failed"], "retry", "other channel"],
  [["pending"], "query", "repeat"],
  [["unknown"], "query", "repeat"],
  [["voided"], "retry", "other channel"],
  [["pending", "failed"], "query", "repeat"],
  [["unknown", "failed"], "query", "repeat"],
  [["failed", "unknown"], "query", "repeat"],
  [["failed", "failed"], "retry", "other channel"],
  [["unknown", "voided"], "retry", "other channel"],
  [["voided", "pending"], "retry", "other channel"],
  [["pending", "declined"], "stop", "same channel"],
  [["declined", "failed"], "stop", "same channel"],
  [["declined", "voided"], "retry", "other channel"],
  [["voided", "success"], "done", "already_paid"],
  [["success", "voided"], "done", "already_paid"],
])("after %j the action is %s, and route gives: %s", async (outcomes, action, next) => {
  const { router, order, first, report } = await routed();
  let last: string;
  for (const outcome of outcomes) last = await report(outcome);
  const describeDecision = ({ channel, attempt, repeat }) => {
    expect(attempt).toBe(repeat ? 1 : 2);
    return channel !== first.channel ? "other channel" : repeat ? "repeat" : "same channel";
  };
  expect([last, await router.route(order).then(describeDecision, ({ code }) => code)]).toEqual([
    action,
    next,
  ]);
});

test("an open attempt is repeated, even once its channel and all others are held out", async () => {
  const { router, order, first } = await routed();
  expect(first).toMatchObject({
    paymentId: order.id,
    attempt: 1,
    repeat: false,
    version: 1,
    degraded: false,
  });
  await router.apply({ channels: [{ id: "z", status: "disabled" }] });
  expect(await router.route(order)).toEqual({ ...first, repeat: true, version: 2 });
});

test("failed does not free an attempt that was handed out twice", async () => {
  const { router, order, report } = await routed();
  await router.route(order);
  expect(await report("failed")).toBe("query");
  expect(await report("voided")).toBe("retry");
});

test("of concurrent calls, one gets the attempt and the rest a repeat", async () => {
  const { routers } = await fleet(four, { size: 3 });
  const order = payment();
  const decisions = await Promise.all([...routers, ...routers].map((router) => router.route(order)));
  expect(new Set(decisions.map(({ channel, attempt }) => channel + attempt)).size).toBe(1);
  expect(decisions.filter(({ repeat }) => !repeat)).toHaveLength(1);
});

test.each([[{ amount: 101 }], [{ currency: "USD" }], [{ method: "wechat" }]])(
  "%j is a conflict until the payment is freed",
  async (change) => {
    const { router, order, first, report } = await routed();
    const conflict = { code: "payment_conflict", decision: { channel: first.channel, attempt: 1 } };
    await expect(router.route({ ...order, ...change })).rejects.toMatchObject(conflict);
    await report("declined");
    await expect(router.route({ ...order, ...change })).rejects.toMatchObject(conflict);
    await report("voided");
    expect(await router.route({ ...order, ...change })).toMatchObject({ attempt: 2, repeat: false });
  },
);

test("a declined payment whose channel is now held out is a conflict, not a move", async () => {
  const { router, order, first, report } = await routed();
  await report("declined");
  await router.updateChannel(first.channel, { status: "maintenance" });
  await expect(router.route(order)).rejects.toMatchObject({ code: "payment_conflict" });
});

test.each([
  [four, 3, "attempts_exhausted"],
  [weighted({ a: 1, b: 1 }), 2, "no_channel"],
])("failing everywhere stops at three channels, or when none is left (%#)", async (table, count, code) => {
  const { router } = await fleet(table);
  const order = payment();
  const tried = [];
  while (tried.length < count) tried.push(await pay(router, "failed", order));
  expect(new Set(tried.map(({ channel }) => channel)).size).toBe(count);
  expect(tried.map(({ action }) => action)).toEqual([...Array(count - 1).fill("retry"), "stop"]);
  await expect(router.route(order)).rejects.toMatchObject({ code });
});

test("a voided order may be made again on the only channel, rather than on a later tier", async () => {
  const table = weighted({ a: 1, b: 1 }, { rules: [{ use: [{ a: 1 }, { b: 1 }] }] });
  const { router, order, report } = await routed({}, table);
  await report("voided");
  expect(await router.route(order)).toMatchObject({ channel: "a", attempt: 2 });
  await report("unknown", 2);
  await report("voided", 2);
  expect(await router.route(order)).toMatchObject({ channel: "b", attempt: 3 });
});

test("a late report on an earlier attempt invites no retry", async () => {
  const { router, order, report } = await routed();
  await report("failed");
  await router.route(order);
  expect([await report("failed"), await report("pending")]).toEqual(["query", "query"]);
  expect((await router.payment(order.id)).attempts.map(({ open }) => open)).toEqual([false, true]);
});

test("a repeated callback does not settle a later attempt on the same channel", async () => {
  const { router, order, first } = await routed({}, weighted({ a: 1 }));
  const callback = async (outcome) =>
    (await router.report({ paymentId: order.id, channel: first.channel, outcome })).action;
  expect(await callback("voided")).toBe("retry");
  await router.route(order);
  expect([await callback("voided"), await callback("success"), await callback("success")]).toEqual([
    "query",
    "done",
    "done",
  ]);
  expect((await router.payment(order.id)).attempts.map(({ outcome }) => outcome)).toEqual([
    "voided",
    "success",
  ]);
});

test("two successes raise one double payment, whichever router hears them", async () => {
  const { router, routers, order, first, report } = await routed({ size: 2 });
  const events = routers.map((each) => heard(each, "doublePayment"));
  await report("failed");
  const second = await router.route(order);
  expect(await report("success")).toBe("done");
  expect((await router.openPayments()).payments).toMatchObject([{ id: order.id, state: "paid" }]);
  for (const each of [routers[1], router])
    await each.report({ paymentId: order.id, channel: second.channel, outcome: "success" });
  const event = { paymentId: order.id, channels: [first.channel, second.channel] };
  expect(events.flat()).toEqual([event]);
  expect(await router.events()).toMatchObject([{ type: "doublePayment", number: 1, ...event }]);
});

test("records last 4 days once settled and 16 while open", async () => {
  const { router, clock, order } = await routed();
  const settled = await pay(router, "success");
  const states = () =>
    Promise.all(
      [settled.paymentId, order.id].map((id) =>
        router.payment(id).then(
          ({ state }) => state,
          ({ code }) => code,
        ),
      ),
    );
  await clock.advance(4 * 24 * HOUR - 1000);
  expect(await states()).toEqual(["paid", "open"]);
  await clock.advance(12 * 24 * HOUR);
  expect(await states()).toEqual(["unknown_payment", "open"]);
  await clock.advance(1000);
  expect(await states()).toEqual(["unknown_payment", "unknown_payment"]);
});

test("unsettled payments are listed oldest first, a page at a time", async () => {
  const { router, clock } = await fleet(four);
  const open = [];
  for (let n = 0; n < 10; n++) {
    const { paymentId } = await pay(router, n % 2 ? "pending" : "success", { id: `订单.${9 - n}` });
    if (n % 2) open.push(paymentId);
    await clock.advance(1);
  }
  const first = await router.openPayments({ limit: 3 });
  const second = await router.openPayments({ limit: 3, after: first.next });
  expect([...first.payments, ...second.payments].map(({ id }) => id)).toEqual(open);
  expect(second.next).toBeUndefined();
  await expect(router.openPayments({ after: "x" })).rejects.toMatchObject({ code: "invalid_input" });
});

describe("bad input is refused by field, and records nothing", () => {
  test.each([
    ["amount", { amount: 19.99 }],
    ["amount", { amount: -1 }],
    ["amount", { amount: 2 ** 53 }],
    ["amount", { amount: "100" }],
    ["amount", { amount: Number.NaN }],
    ["currency", { currency: "RMB" }],
    ["currency", { currency: undefined }],
    ["id", { id: "" }],
    ["id", { id: 7 }],
    ["id", { id: "x".repeat(257) }],
    ["id", { id: "\ud800" }],
    ["method", { method: "" }],
    ["attributes.plan", { attributes: { plan: {} } }],
    ["channels", { channels: "a" }],
    ["first", { first: "yes" }],
    ["expiresAt", { expiresAt: "tomorrow" }],
    ["expiresAt", { expiresAt: 1_800_000_000 }],
    [undefined, { stickykey: "typo" }],
  ])("payment %s: %j", async (field, change) => {
    const { router } = await fleet(four);
    const error = await router.route(payment(change)).catch((thrown) => thrown);
    expect([error.code, error.problems[0].field]).toEqual(["invalid_payment", field]);
    expect((await router.openPayments()).payments).toEqual([]);
  });

  test.each([
    ["unknown_payment", { paymentId: "nobody" }],
    ["invalid_report", { attempt: 2 }],
    ["invalid_report", { attempt: 0 }],
    ["invalid_report", { attempt: undefined }],
    ["invalid_report", { channel: "nowhere" }],
    ["invalid_report", { outcome: "ok" }],
    ["invalid_report", { latencyMs: -1 }],
  ])("report %s: %j", async (code, change) => {
    const { router, order } = await routed();
    await expect(
      router.report({ paymentId: order.id, attempt: 1, outcome: "success", ...change }),
    ).rejects.toMatchObject({ code });
    expect((await router.payment(order.id)).attempts[0].outcome).toBeUndefined();
  });

  test("no payment at all", async () => {
    const { router } = await fleet(four);
    await expect(router.route(undefined)).rejects.toMatchObject({ code: "invalid_payment" });
    expect(() => router.pick(null)).toThrow(expect.objectContaining({ code: "invalid_payment" }));
    expect(() => router.observe({ channel: "z", outcome: "success" })).toThrow(
      expect.objectContaining({ code: "unknown_channel" }),
    );
  });
});

describe("execute", () => {
  test("moves on after failed, and gives what the call answered", async () => {
    const { router } = await fleet(four);
    const result = await router.execute(payment(), async ({ attempt }) =>
      attempt === 1 ? { outcome: "failed" } : { outcome: "pending", value: "qr" },
    );
    expect(result).toMatchObject({
      decision: { attempt: 2 },
      outcome: "pending",
      action: "query",
      value: "qr",
    });
  });

  test.each([
    [() => Promise.reject(new Error("timeout")), "timeout"],
    [() => ({ outcome: "ok" }), "must be one of"],
    [() => undefined, "outcome"],
  ])("takes a throw or nonsense for unknown, and never pays again (%#)", async (answer, message) => {
    const { router } = await fleet(four);
    const order = payment();
    let calls = 0;
    const call = () => ++calls && answer();
    expect(await router.execute(order, call)).toMatchObject({
      outcome: "unknown",
      action: "query",
      error: { message: expect.stringContaining(message) },
    });
    expect(await router.execute(order, call)).toMatchObject({ action: "query", decision: { repeat: true } });
    expect(calls).toBe(1);
  });

  test("stops when every channel has failed", async () => {
    const { router } = await fleet(four);
    expect(await router.execute(payment(), () => ({ outcome: "failed" }))).toMatchObject({
      decision: { attempt: 3 },
      action: "stop",
    });
  });
});

test.each([
  [["failed", "declined"], "failed"],
  [["voided"], "failed"],
  [["payer_error", "voided"], "payer_error"],
  [["declined"], "voided"],
])("after %j, a late %s by channel leaves the next attempt there open", async (outcomes, late) => {
  const { router, order, report } = await routed({}, weighted({ a: 1 }));
  for (const outcome of outcomes) await report(outcome);
  await router.route(order);
  expect(await router.report({ paymentId: order.id, channel: "a", outcome: late })).toMatchObject({
    action: "query",
  });
  expect(await router.route(order)).toMatchObject({ attempt: 2, repeat: true });
});

test("a late success is remembered for 4 days, though another attempt is still open", async () => {
  const { router, clock, order, report } = await routed();
  await report("failed");
  await router.route(order);
  await clock.advance(15 * 24 * HOUR);
  await report("success");
  await clock.advance(3 * 24 * HOUR);
  await expect(router.route(order)).rejects.toMatchObject({ code: "already_paid" });
});

test("close waits for a payment that is with its provider, and takes no new one", async () => {
  const { routers, router } = await fleet(four, { size: 2 });
  const order = payment();
  let closed: Promise<void>;
  const result = await router.execute(order, async () => {
    closed = router.close();
    await expect(router.route(payment())).rejects.toMatchObject({ code: "store_unavailable" });
    await new Promise((resolve) => setTimeout(resolve, 20));
    return { outcome: "success" };
  });
  await closed;
  expect([result.action, (await routers[1].payment(order.id)).state]).toEqual(["done", "paid"]);
  await expect(router.report({ paymentId: order.id, attempt: 1, outcome: "success" })).rejects.toMatchObject({
    code: "store_unavailable",
  });
});
