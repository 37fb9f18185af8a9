import { expect, test } from "vitest";
import { channelOf, fleet, HOUR, heard, pay, payment, picks, routes } from "../support/routers.js";

/** Everything goes to `main` while it has room. */
const capped = (...caps) => ({
  timezone: "Asia/Shanghai",
  channels: [
    { id: "main", weight: 1e9, caps },
    { id: "other", weight: 1e-3 },
  ],
});
const daily = capped({ per: "day", amount: "10 CNY" });
const used = (router) => channelOf(router, "main").caps.map((cap) => cap.used);

test("a payment too large for what is left goes elsewhere, and a smaller one still fits", async () => {
  const { router } = await fleet(daily);
  const events = heard(router, "capped");
  const channels = [];
  for (const amount of [1001, 600, 600, 400, 1]) channels.push(...(await routes(router, 1, { amount })));
  expect(channels).toEqual(["other", "main", "other", "main", "other"]);
  expect(channelOf(router, "main")).toMatchObject({ state: "capped", share: 0 });
  expect(new Set(picks(router, 100))).toEqual(new Set(["other"]));
  expect(events).toEqual([
    { channel: "main", cap: { per: "day", currency: "CNY", limit: 1000, used: 1000 } },
  ]);
});

test("a channel with a cap on amount takes only that currency", async () => {
  const { router } = await fleet(daily);
  expect(await routes(router, 1, { currency: "USD" })).toEqual(["other"]);
  expect((await router.route({ id: "no amount" })).channel).toBe("other");
});

test.each([
  ["success", 100],
  ["pending", 100],
  ["unknown", 100],
  ["payer_error", 0],
  ["declined", 0],
  ["failed", 0],
  ["rejected", 0],
  ["voided", 0],
])("after %s, sent twice, %i is used", async (outcome, amount) => {
  const { router } = await fleet(capped({ per: "day", amount: "10 CNY" }, { per: "month", count: 5 }));
  const { paymentId } = await pay(router, outcome);
  await router.report({ paymentId, attempt: 1, outcome });
  expect(used(router)).toEqual([amount, amount / 100]);
  expect(channelOf(router, "main").volume).toEqual(outcome === "success" ? { CNY: 100 } : {});
});

test("room that another router frees is used at once", async () => {
  const { routers } = await fleet(capped({ per: "day", count: 1 }), { size: 2 });
  const { paymentId } = await routers[0].route(payment());
  expect(await routes(routers[1], 1)).toEqual(["other"]);
  await routers[0].report({ paymentId, attempt: 1, outcome: "voided" });
  expect(await routes(routers[1], 1)).toEqual(["main"]);
  expect(await routers[0].events()).toMatchObject([{ type: "capped" }]);
  await expect(routers[0].events(0.5)).rejects.toMatchObject({ code: "invalid_input" });
});

test("days and months turn in the table's time zone", async () => {
  const table = capped({ per: "day", count: 2 }, { per: "month", count: 3 });
  const { router, clock } = await fleet(table, { start: Date.parse("2027-01-30T23:59+08:00") });
  const threePayments = async () =>
    [await pay(router, "success"), await pay(router, "success"), await pay(router, "success")].map(
      ({ channel }) => channel,
    );
  expect(await threePayments()).toEqual(["main", "main", "other"]);
  expect(router.pick().channel).toBe("other");
  await clock.advance(60_000);
  expect(router.pick().channel).toBe("main");
  expect(await threePayments()).toEqual(["main", "other", "other"]);
  await clock.advance(24 * HOUR);
  expect(await threePayments()).toEqual(["main", "main", "other"]);
  expect(channelOf(router, "main").volume).toEqual({ CNY: 200 });
});

test("a reservation lapses while its attempt stays open, and a later success still counts", async () => {
  const { router, clock } = await fleet(daily);
  const events = heard(router, "capExceeded");
  const slow = payment({ amount: 700 });
  await router.route(slow);
  await router.route(payment({ amount: 300, expiresAt: new Date(clock.now() + 60_000) }));
  await clock.advance(60_000);
  expect(used(router)).toEqual([700]);
  await clock.advance(2 * HOUR - 60_000);
  expect(used(router)).toEqual([0]);
  expect(await router.route(slow)).toMatchObject({ channel: "main", repeat: true });

  await pay(router, "success", { amount: 1000 });
  expect(events).toEqual([]);
  await router.report({ paymentId: slow.id, channel: "main", outcome: "success" });
  expect(events).toEqual([
    { channel: "main", paymentId: slow.id, cap: { per: "day", currency: "CNY", limit: 1000, used: 1700 } },
  ]);
});

test("a success after midnight counts in the day of its attempt", async () => {
  const { router, clock } = await fleet(daily, { start: Date.parse("2027-01-04T23:30+08:00") });
  const { paymentId } = await pay(router, "pending", { amount: 1000 });
  await clock.advance(3 * HOUR);
  await router.report({ paymentId, attempt: 1, outcome: "success" });
  expect(channelOf(router, "main")).toMatchObject({ caps: [{ used: 0 }], volume: { CNY: 1000 } });
});

test("a cap set at noon counts the morning's successes", async () => {
  const { router } = await fleet({ ...daily, channels: [{ id: "main", weight: 1e9 }, daily.channels[1]] });
  await pay(router, "success", { amount: 950 });
  await router.apply(daily);
  expect(await routes(router, 1)).toEqual(["other"]);
});

test("with every cap reached, the error says so", async () => {
  const { router } = await fleet({ ...daily, fallback: "main", channels: [daily.channels[0]] });
  await expect(router.route(payment({ amount: 1001 }))).rejects.toMatchObject({
    code: "no_channel",
    reasons: { main: "has too little left of its daily cap on CNY" },
  });
});

test("no payment is refused for a cap that another router has just freed", async () => {
  const caps = [{ per: "day", count: 1 }];
  const { routers } = await fleet(
    { ...daily, channels: daily.channels.map((channel) => ({ ...channel, caps })) },
    { size: 2 },
  );
  await routers[0].route(payment());
  const { paymentId } = await routers[0].route(payment());
  await routers[1].report({ paymentId, attempt: 1, outcome: "voided" });
  expect(await routes(routers[0], 1)).toEqual(["other"]);
});

test.each([
  ["UTC", "Asia/Shanghai", "2027-01-31T20:00Z", 20],
  ["Asia/Shanghai", "UTC", "2027-01-31T20:00Z", 28],
  ["UTC", "America/New_York", "2027-01-10T02:00Z", 27],
])("a full cap stays full when the time zone goes from %s to %s at %s", async (from, to, at, hours) => {
  const { routers, router, clock } = await fleet(
    { ...daily, timezone: from },
    { start: Date.parse(at), size: 2 },
  );
  await pay(router, "success", { amount: 1000 });
  await router.apply({ ...daily, timezone: to });
  expect(await routes(routers[1], 1)).toEqual(["other"]);
  await clock.advance(hours * HOUR - 1);
  expect(await routes(routers[1], 1)).toEqual(["other"]);
  await clock.advance(1);
  expect(await routes(routers[1], 1)).toEqual(["main"]);
});
