import { describe, expect, test } from "vitest";
import { memoryStore } from "../../src/index.js";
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

test("an open attempt is repeated, even once its channel and all others are out of use", async () => {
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

test("a declined payment whose channel is now out of use is a conflict, not a move", async () => {
  const { router, order, first, report } = await routed();
  await report("declined");
  await router.updateChannel(first.channel, { status: "maintenance" });
  await expect(router.route(order)).rejects.toMatchObject({ code: "payment_conflict" });
});

test.each(["failed", "rejected"])("a payment stops once three channels have %s it", async (outcome) => {
  const { router } = await fleet(four);
  const order = payment();
  const tried = [];
  while (tried.length < 3) tried.push(await pay(router, outcome, order));
  expect(new Set(tried.map(({ channel }) => channel)).size).toBe(3);
  expect(tried.map(({ action }) => action)).toEqual(["retry", "retry", "stop"]);
  await expect(router.route(order)).rejects.toMatchObject({ code: "attempts_exhausted" });
});

test("when every channel has failed it the action is stop, but a later route may try them again in turn", async () => {
  const { router } = await fleet(weighted({ a: 1, b: 1 }));
  const order = payment();
  const tried = [];
  while (tried.length < 4) tried.push(await pay(router, "failed", order));
  expect(tried.map(({ action }) => action)).toEqual(["retry", "stop", "stop", "stop"]);
  const [first, second] = tried.map(({ channel }) => channel);
  expect(tried.map(({ channel }) => channel)).toEqual([first, second, first, second]);
  expect(first).not.toBe(second);
});

test("a declined order holds the payment until it is voided, whatever becomes of the next", async () => {
  const { router, order, first, report } = await routed();
  await report("declined");
  await router.route(order);
  expect(await report("failed", 2)).toBe("stop");
  const third = await router.route(order);
  expect(third.channel).toBe(first.channel);
  expect(await router.report({ reference: third.reference, outcome: "voided" })).toMatchObject({
    action: "stop",
  });
  // Without references, the channel has one order for all these attempts.
  expect(await report("voided", 3)).toBe("retry");
});

test("a payer may switch wallets again and again", async () => {
  const channels = ["wechat", "wechat", "alipay", "alipay", "card"].map((method, n) => ({
    id: `${method}${n}`,
    accepts: { method },
  }));
  const { router } = await fleet({ channels });
  const order = payment();
  for (const method of ["wechat", "alipay", "wechat", "alipay", "card"])
    expect(await pay(router, "voided", { ...order, method })).toMatchObject({ action: "retry" });
});

test.each([
  ["failed", "declined", "voided"],
  ["failed", "voided", "declined"],
  ["declined", "failed", "voided"],
  ["declined", "voided", "failed"],
  ["voided", "failed", "declined"],
  ["voided", "declined", "failed"],
])("%s, %s and %s leave the payment alike", async (...outcomes) => {
  const { router, order, report } = await routed({}, weighted({ a: 1 }));
  let action: string;
  for (const outcome of outcomes) action = await report(outcome);
  expect([action, await router.payment(order.id)]).toMatchObject([
    "stop",
    { state: "free", attempts: [{ outcome: "voided" }] },
  ]);
});

describe("another order with the same id and amount", () => {
  const shops = (rest) => ({
    channels: [
      { id: "a", ...rest?.a },
      { id: "b", ...rest?.b },
    ],
    rules: rest?.rules,
  });
  const [a, b] = ["a", "b"].map((shop) => ({ attributes: { shop } }));
  const byRule = shops({
    rules: [
      { when: a, use: [{ a: 1 }] },
      { when: b, use: [{ b: 1 }] },
    ],
  });

  test.each([
    ["attributes that the channel does not accept", shops({ a: { accepts: a }, b: { accepts: b } }), a, b],
    ["attributes that a rule sends elsewhere", byRule, a, b],
    [
      "another country",
      shops({ a: { accepts: { country: "CN" } }, b: { accepts: { country: "US" } } }),
      { country: "CN" },
      { country: "US" },
    ],
    ["other channels", shops(), { channels: ["a"] }, { channels: ["b"] }],
  ])("is a conflict where it has %s", async (_, table, mine, theirs) => {
    const { router } = await fleet(table);
    await router.route(payment({ id: "1001", ...mine }));
    await expect(router.route(payment({ id: "1001", ...theirs }))).rejects.toMatchObject({
      code: "payment_conflict",
    });
    expect(await router.report({ paymentId: "1001", attempt: 1, outcome: "failed" })).not.toMatchObject({
      action: "query",
    });
  });

  test("is told from the same order under a table that has since changed", async () => {
    const { router } = await fleet(shops({ b: { weight: 0 }, a: { weight: 1 } }));
    const order = payment(b);
    await router.route(order);
    await router.apply(shops({ a: { accepts: a } }));
    expect(await router.route(order)).toMatchObject({ channel: "a", repeat: true });
  });
});

test("a look-up shows each attempt's own amount, and the one that was paid", async () => {
  const table = weighted({ a: 3, b: 1 }, { rules: [{ name: "all", use: [{ a: 3, b: 1 }] }] });
  const { router, clock } = await fleet(table);
  const first = await pay(router, "voided", { id: "x", amount: 10_000, expiresAt: clock.now() + HOUR });
  await router.route({ id: "x", amount: 1400, currency: "USD" });
  await clock.advance(1000);
  await router.report({
    reference: first.reference,
    outcome: "success",
    code: "TRADE_SUCCESS",
    providerId: "2027",
  });
  const view = await router.payment({ reference: first.reference });
  expect(view).toMatchObject({ id: "x", state: "paid", amount: 10_000, currency: "CNY" });
  expect(view.attempts).toMatchObject([
    {
      ...{
        amount: 10_000,
        currency: "CNY",
        reference: first.reference,
        code: "TRADE_SUCCESS",
        providerId: "2027",
      },
      expiresAt: "2027-01-04T03:00:00.000Z",
      answeredAt: "2027-01-04T02:00:01.000Z",
      why: { version: 1, rule: "all", chance: first.channel === "a" ? 0.75 : 0.25 },
    },
    { amount: 1400, currency: "USD", open: true, why: { chance: 1 } },
  ]);
});

test("a reference is the same for a repeat, and differs between attempts, pools and secrets", async () => {
  const references = [];
  for (const options of [{}, { pool: "other" }, { secret: "other" }]) {
    const { router } = await fleet(weighted({ a: 1 }), options);
    const { reference } = await router.route({ id: "x" });
    expect(await router.route({ id: "x" })).toMatchObject({ reference, repeat: true });
    await router.report({ reference, outcome: "voided" });
    references.push(reference, (await router.route({ id: "x" })).reference);
    const forged = reference.replace(/.$/, (last) => (last === "0" ? "1" : "0"));
    await expect(router.report({ reference: forged, outcome: "success" })).rejects.toMatchObject({
      code: "unknown_payment",
    });
  }
  expect(new Set(references).size).toBe(6);
  for (const reference of references) expect(reference).toMatch(/^[a-z\d]{32}$/);
});

test("each committed change is told once, with its events", async () => {
  const { router, order, first, report } = await routed();
  const changes = heard(router, "payment");
  await router.route(order);
  await router.route(order);
  await report("success");
  await report("success");
  const attempt = { attempt: 1, channel: first.channel, reference: first.reference };
  expect(changes).toMatchObject([
    { payment: { id: order.id, state: "open" }, events: [{ type: "repeated", ...attempt }] },
    { payment: { state: "paid" }, events: [{ type: "answered", outcome: "success", ...attempt }] },
  ]);
});

test("an answer that changes nothing is still checked against the store", async () => {
  const { routers, router, order, report } = await routed({ size: 2 });
  await report("pending");
  await routers[1].report({ paymentId: order.id, attempt: 1, outcome: "success" });
  expect(await report("pending")).toBe("done");
  await expect(router.route(order)).rejects.toMatchObject({ code: "already_paid" });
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

test("records last 4 days once settled, and while open 16 days past their expiry", async () => {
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
  await clock.advance(12 * 24 * HOUR + 2 * HOUR);
  expect(await states()).toEqual(["unknown_payment", "open"]);
  await clock.advance(1000);
  expect(await states()).toEqual(["unknown_payment", "unknown_payment"]);
});

test.each(["pending", "declined"])(
  "an order left %s can be paid until 16 days past a far expiry",
  async (outcome) => {
    const { router, clock } = await fleet(four);
    const { paymentId } = await pay(router, outcome, { expiresAt: clock.now() + 30 * 24 * HOUR });
    await clock.advance(46 * 24 * HOUR - 1);
    expect(await router.report({ paymentId, attempt: 1, outcome: "success" })).toMatchObject({
      action: "done",
    });
  },
);

test("a record that is given up while open is counted and announced", async () => {
  const { router, clock, order, first } = await routed();
  const events = heard(router, "abandoned");
  const other = await pay(router, "pending");
  await pay(router, "voided");
  await clock.advance(17 * 24 * HOUR);
  expect(events).toHaveLength(2);
  expect(events).toContainEqual({ paymentId: order.id, channel: first.channel });
  expect(events).toContainEqual({ paymentId: other.paymentId, channel: other.channel });
  expect(await router.events()).toMatchObject([{ type: "abandoned" }]);
  expect(await router.metrics()).toContain('payment_router_events_total{type="abandoned"} 2');
});

test("paging repeats and skips nothing while reservations expire", async () => {
  const { router, clock } = await fleet({
    timezone: "UTC",
    channels: [{ id: "a", caps: [{ per: "day", count: 999 }] }],
  });
  const ids = [];
  for (let n = 0; n < 500; n++)
    ids.push((await router.route(payment({ expiresAt: clock.now() + 1000 * n }))).paymentId);
  const listed = [];
  let after: string;
  do {
    const page = await router.openPayments({ after, limit: 70 });
    listed.push(...page.payments.map(({ id }) => id));
    after = page.next;
    await clock.advance(100_000);
  } while (after);
  expect(listed.sort()).toEqual(ids.sort());
});

test("an error in background work is a warning, and does not end the process", async () => {
  const inner = memoryStore();
  const listPayments = () => Promise.reject(new Error("a record is in format 9"));
  const store = { open: async (...args) => Object.assign(await inner.open(...args), { listPayments }) };
  const { router, clock } = await routed({ store });
  const warnings = heard(router, "warning");
  await clock.advance(17 * 24 * HOUR);
  expect(warnings).toEqual([{ code: "background_failed", message: expect.stringContaining("format 9") }]);
  expect(await pay(router, "success")).toMatchObject({ action: "done" });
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

  test("a time with no offset is refused with an example of the right form", async () => {
    const { router } = await fleet(four);
    await expect(router.route(payment({ createdAt: "2027-03-01 09:30:00" }))).rejects.toThrow(
      /^createdAt: .*with an offset, such as 2027-03-01T09:30:00\+08:00$/,
    );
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
