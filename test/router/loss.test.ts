import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { PaydrawError } from "../../src/errors.js";
import { limits } from "../../src/limits.js";
import { redisStore } from "../../src/stores/redis/index.js";
import { manualClock } from "../../src/testing/index.js";
import { startProxy } from "../support/proxy.js";
import { checkpoint, startRedis } from "../support/redis-server.js";
import {
  channelOf,
  fleet,
  HOUR,
  heard,
  open,
  pay,
  payment,
  routes,
  until,
  weighted,
} from "../support/routers.js";

const redis = await startRedis();
const client = new Redis(redis.url);
afterAll(() => {
  client.disconnect();
  return redis.stop();
});

let folder: string;
beforeEach(async () => {
  await client.flushall();
  folder = mkdtempSync(join(tmpdir(), "paydraw-"));
  return () => rmSync(folder, { recursive: true });
});

const capped = (count) => ({
  timezone: "UTC",
  channels: [
    { id: "main", weight: 1e9, caps: [{ per: "month", count }] },
    { id: "other", weight: 1e-3 },
  ],
});
const start = ({ url = redis.url, ...options } = {}) =>
  open({ table: capped(100), store: redisStore(url), stateDir: folder, ...options });
const codeOf = (call) =>
  call.then(
    () => "served",
    ({ code }) => code,
  );
const used = (router) => channelOf(router, "main").caps[0].used;
const degraded = async (value, ...routers) => {
  for (const router of routers) await until(() => router.status().degraded).toBe(value);
};

/** A way to Redis that the test can cut and mend. */
async function link() {
  const proxy = await startProxy(redis.port);
  onTestFinished(() => proxy.stop());
  const silence = () => {
    proxy.request = () => undefined;
  };
  return Object.assign(proxy, { silence });
}

describe("after a loss", () => {
  test("only orders known to be new are served, until an operator accepts it", async () => {
    const [router, other] = [await start(), await start()];
    const resets = heard(router, "storeReset");
    const old = payment({ createdAt: new Date() });
    await pay(other, "success", old);
    await sleep(5);
    const lostAt = Date.now();
    await client.flushall();
    const verdicts = (id) =>
      Promise.all(
        [
          old,
          { id: `${id}1` },
          { id: `${id}2`, first: true },
          { id: `${id}3`, createdAt: Date.now() + 1000 },
        ].map((order) => codeOf(router.route(order))),
      );
    expect(await verdicts("a")).toEqual(["history_lost", "history_lost", "served", "served"]);
    expect(resets).toHaveLength(1);
    expect(router.status().historyLost).toBe(true);
    expect(Date.parse(router.status().trustedSince)).toBeGreaterThanOrEqual(lostAt - 2);
    await expect(router.route({ id: "x" })).rejects.toThrow(/createdAt.*accept-loss/);

    await (await start()).acceptLoss();
    expect(await verdicts("b")).toEqual(["history_lost", "served", "served", "served"]);
    expect(await router.events()).toMatchObject([{ type: "storeReset" }]);
  });

  test("a rollback is noticed by the next write, and the cap holds", async () => {
    const router = await start();
    for (let n = 0; n < 20; n++) await pay(router, "success", { first: true });
    const freed = payment({ first: true });
    await pay(router, "voided", freed);
    const rollBack = await checkpoint(client);
    await pay(router, "success", freed);
    for (let n = 0; n < 70; n++) await pay(router, "success", { first: true });
    await rollBack();

    const channels = await routes(router, 30, { first: true });
    expect(channels.filter((channel) => channel === "main")).toHaveLength(10);
    // Its second attempt, which was paid, is what was lost.
    expect(await codeOf(router.route(freed))).toBe("history_lost");
  });

  test.each([
    ["at once", () => {}],
    ["after another report", (router, name) => router.report({ ...name, outcome: "unknown" })],
    ["after a note, as the checkout makes", (router, name) => router.annotate(name, () => ({ notes: {} }))],
  ])("a success that was rolled back counts once when it comes again %s", async (_, write) => {
    const router = await start({ clock: manualClock(Date.now()) });
    const { reference } = await pay(router, "pending");
    const rollBack = await checkpoint(client);
    await router.report({ reference, outcome: "success" });
    await rollBack();
    await write(router, { reference });
    await router.report({ reference, outcome: "success" });
    expect((await router.payment({ reference })).state).toBe("paid");
    expect(await router.totals()).toMatchObject([{ paid: 1, amount: 100 }]);
    expect(channelOf(await start(), "main")).toMatchObject({ volume: { CNY: 100 }, caps: [{ used: 1 }] });
  });

  test("a freed reservation that a rollback brings back counts only if it is paid after all", async () => {
    const router = await start();
    const freed = await pay(router, "pending");
    const rollBack = await checkpoint(client);
    await router.report({ reference: freed.reference, outcome: "voided" });
    const lost = await pay(router, "pending");
    await rollBack();

    await router.report({ reference: lost.reference, outcome: "success" });
    expect(used(await start())).toBe(1);
    await router.report({ reference: freed.reference, outcome: "success" });
    expect(used(await start())).toBe(2);
  });

  test("another router's later writes do not hide a rollback", async () => {
    const [router, other] = [await start(), await start()];
    const rollBack = await checkpoint(client);
    const order = payment();
    await pay(router, "success", order);
    await rollBack();
    await routes(other, 5, { first: true });
    expect(await codeOf(router.route({ ...order, first: true }))).toBe("history_lost");
  });

  test("the last writes of a router that has closed are missed too", async () => {
    const other = await start();
    const rollBack = await checkpoint(client);
    const order = payment();
    await pay(other, "success", order);
    await other.close();
    const router = await start();
    await rollBack();
    expect(await codeOf(router.route(order))).toBe("history_lost");
  });

  test.each(["data", "group:sequences", "group:MONTH", "index:finished", "index:journal"])(
    "of the key %s, as by eviction, one loss is announced and nothing counts twice",
    async (key) => {
      const clock = manualClock(Date.now());
      const router = await start({ clock });
      for (let n = 0; n < 10; n++) await pay(router, "success", { first: true });
      await router.payments();
      await start({ clock });
      const month = new Date(clock.now()).toISOString().slice(0, 7);
      expect(await client.del(`paydraw:v2:{default}:${key.replace("MONTH", month)}`)).toBe(1);
      await pay(router, "success", { first: true });
      await until(() => router.status().historyLost).toBe(true);

      const next = await start({ clock });
      await pay(next, "success", { first: true });
      expect(await next.events()).toMatchObject([{ type: "storeReset" }]);
      expect([used(next), await next.totals()]).toMatchObject([12, [{ paid: 12, amount: 1200 }]]);
    },
  );

  test("a snapshot file notices it for a router that restarts", async () => {
    const snapshotFile = join(folder, "snapshot.json");
    const before = await start({ snapshotFile });
    for (let n = 0; n < 60; n++) await pay(before, "success");
    await before.close();
    const unharmed = await start({ snapshotFile });
    expect(unharmed.status().historyLost).toBe(false);
    await unharmed.close();
    await client.flushall();
    const router = await start({ snapshotFile });
    const resets = heard(router, "storeReset");
    expect([await codeOf(router.route(payment())), used(router)]).toEqual(["history_lost", 60]);
    await until(() => resets).toHaveLength(1);
  });

  test.each([
    ["its router", 0, ({ paymentId, attempt }) => ({ paymentId, attempt })],
    ["another router, by channel", 1, ({ paymentId, channel }) => ({ paymentId, channel })],
    ["another router, by number", 1, ({ paymentId, attempt }) => ({ paymentId, attempt })],
    ["another router, by reference", 1, ({ reference }) => ({ reference })],
  ])("a success is taken by %s, and counts once", async (_, which, nameOf) => {
    const routers = [await start(), await start()];
    const order = payment({ first: true });
    const decision = await pay(routers[0], "pending", order);
    await client.flushall();
    const { paymentId, channel, reference } = decision;
    const counts = [];
    for (const name of [nameOf(decision), nameOf(decision), { paymentId, channel }, { reference }]) {
      expect(await routers[which].report({ ...name, outcome: "success" })).toMatchObject({ action: "done" });
      counts.push((await routers[which].payment(order.id)).attempts.length);
    }
    expect(counts).toEqual([1, 1, 1, 1]);
    expect(await codeOf(routers[1].route(order))).toBe("already_paid");
    await until(() => used(routers[1])).toBeGreaterThanOrEqual(1);
    if (which === 0)
      expect(channelOf(routers[0], "main")).toMatchObject({ volume: { CNY: 100 }, caps: [{ used: 1 }] });
  });
});

describe("what a loss must not do", () => {
  test("pass an order for new by a createdAt in the future, or in seconds", async () => {
    const router = await start();
    await client.flushall();
    expect(await codeOf(router.route(payment({ createdAt: Date.now() + 8 * HOUR })))).toBe("history_lost");
    expect(await codeOf(router.route(payment({ createdAt: Math.floor(Date.now() / 1000) })))).toBe(
      "invalid_payment",
    );
  });

  test("count twice what a pool that was made afresh has counted", async () => {
    const snapshotFile = join(folder, "snapshot.json");
    const before = await start({ snapshotFile });
    await pay(before, "success");
    await before.close();
    await client.flushall();
    const newcomer = await start();
    for (let n = 0; n < 10; n++) await pay(newcomer, "success");
    await start({ snapshotFile });
    await until(() => newcomer.status().historyLost).toBe(true);
    expect(used(await start())).toBe(11);
  });

  test("count twice the totals that survived, when a router that never saw them notices first", async () => {
    const clock = manualClock(Date.now());
    const snapshotFile = join(folder, "snapshot.json");
    const busy = await start({ clock, snapshotFile });
    await pay(busy, "success");
    const rollBack = await checkpoint(client);
    await pay(busy, "success");
    await busy.close();
    const idle = await start({ clock });
    await rollBack();
    await until(() => idle.status().historyLost).toBe(true);
    await pay(await start({ clock }), "success", { first: true });

    const restarted = await start({ clock, snapshotFile });
    expect([used(restarted), await restarted.totals()]).toMatchObject([3, [{ paid: 3, amount: 300 }]]);
  });

  test("be announced from the snapshot of another store", async () => {
    const snapshotFile = join(folder, "snapshot.json");
    const elsewhere = await start({ url: `${redis.url}/1`, snapshotFile });
    await pay(elsewhere, "success");
    await elsewhere.close();
    await start();
    expect((await start({ snapshotFile })).status().historyLost).toBe(false);
  });

  test("undo a reversal that the router remembers", async () => {
    const router = await start();
    const { reference } = await pay(router, "success");
    await router.report({ reference, outcome: "voided", reversed: true });
    await client.flushall();
    await router.report({ reference, outcome: "success" });
    expect(await router.payment({ reference })).toMatchObject({ attempts: [{ reversed: true }] });
  });

  test.each([
    ["was reversed", { reversed: true }, {}],
    ["has the wrong amount", {}, { amount: 1 }],
  ])("free a paid order by a late success for an earlier attempt that %s", async (_, voided, late) => {
    const router = await start({ clock: manualClock(Date.now()) });
    const order = payment();
    const { reference } = await router.route(order);
    await router.report({ reference, outcome: "voided", ...voided });
    const paid = await pay(router, "success", order);
    const totals = await router.totals();
    await client.flushall();
    await router.report({ reference, outcome: "success", ...late });
    expect(await codeOf(router.route(order))).toBe("history_lost");

    await router.report({ reference: paid.reference, outcome: "success" });
    expect(await router.totals()).toEqual(totals);
  });

  test("take a remembered payment's id and merchant from it", async () => {
    const channels = [
      { id: "own", merchant: "m1", weight: 0 },
      { id: "shared", merchant: "*", weight: 1 },
    ];
    const router = await start({ table: { channels } });
    const { reference, paymentId } = await router.route(payment({ merchant: "m1" }));
    await client.flushall();
    await router.report({ reference, outcome: "success" });
    expect(await router.payment({ reference })).toMatchObject({ id: paymentId, merchant: "m1" });
    expect(await router.totals({ merchant: "m1" })).toMatchObject([{ attempts: 1, paid: 1 }]);
  });

  test("hide a double payment on one channel", async () => {
    const [router, other] = [await start(), await start()];
    const order = payment();
    const attempts = [await pay(router, "declined", order), await router.route(order)];
    await client.flushall();
    for (const { reference } of attempts) await other.report({ reference, outcome: "success" });
    expect((await other.payment(order.id)).attention).toEqual(["doublePayment"]);
  });

  test("hide a wrong amount", async () => {
    const router = await start();
    const alerts = heard(router, "wrongAmount");
    const { reference } = await router.route(payment());
    await client.flushall();
    expect(await router.report({ reference, outcome: "success", amount: 1, currency: "CNY" })).toMatchObject({
      action: "query",
    });
    expect(alerts).toHaveLength(1);
  });
});

describe("with no loss known", () => {
  test("a pool vouches only from the start of the process that made it", async () => {
    const router = await start();
    const warnings = heard(router, "warning");
    const born = Date.now() - performance.now();
    const verdicts = [
      { createdAt: born - 5000 },
      { createdAt: born - 5000, first: true },
      { createdAt: born + 500 },
      {},
      {},
    ];
    const codes = [];
    for (const order of verdicts) codes.push(await codeOf(router.route(payment(order))));
    expect(codes).toEqual(["history_lost", "served", "served", "served", "served"]);
    expect(warnings.filter(({ code }) => code === "no_created_at")).toHaveLength(1);
  });

  test("nor past its retention", async () => {
    const { router, clock } = await fleet(weighted({ a: 1 }));
    const order = payment({ createdAt: clock.now() });
    expect(await codeOf(router.route(payment({ createdAt: clock.now() - 1 })))).toBe("history_lost");
    await pay(router, "success", order);
    await clock.advance(4 * 24 * HOUR + 1);
    expect(await codeOf(router.route(order))).toBe("history_lost");
    expect(Date.parse(router.status().trustedSince)).toBe(order.createdAt + 1);
  });

  test("nor past a shorter retention that its routers had before", async () => {
    const clock = manualClock(Date.now());
    const settings = { table: weighted({ a: 1 }), clock, store: redisStore(redis.url), stateDir: folder };
    const first = await open(settings);
    const order = payment({ createdAt: clock.now() });
    await pay(first, "success", order);
    await first.close();
    await clock.advance(5 * 24 * HOUR);

    const router = await open({ ...settings, retention: { settledMs: 30 * 24 * HOUR } });
    await until(() => codeOf(router.route(order))).toBe("history_lost");
    await pay(router, "success", { createdAt: clock.now() });
    const createdAt = clock.now();
    await clock.advance(10 * 24 * HOUR);
    expect(await codeOf(router.route(order))).toBe("history_lost");
    expect(await codeOf(router.route(payment({ createdAt })))).toBe("served");
  });
});

describe("in an outage", () => {
  test("a route whose write landed unanswered is withdrawn, unless somebody has repeated it", async () => {
    const proxy = await link();
    const [router, other] = [await start({ url: proxy.url }), await start()];
    const [alone, repeated] = [payment(), payment()];
    await pay(router, "failed");
    proxy.reply = () => undefined;
    expect(await Promise.all([alone, repeated].map((order) => codeOf(router.route(order))))).toEqual(
      Array(2).fill("store_unavailable"),
    );
    expect(await other.route(repeated)).toMatchObject({ repeat: true });
    proxy.mend();
    await degraded(false, router);
    expect(await router.execute(alone, () => ({ outcome: "success" }))).toMatchObject({
      action: "done",
      decision: { attempt: 1 },
    });
    expect(await router.route(repeated)).toMatchObject({ repeat: true });
    expect(used(router)).toBe(2);
  });

  test("routers share what a cap had left", async () => {
    const proxy = await link();
    const routers = [
      await start({ url: proxy.url }),
      await start({ url: proxy.url }),
      await start({ url: proxy.url }),
      await start({ url: proxy.url }),
    ];
    for (let n = 0; n < 20; n++) await pay(routers[0], "success");
    for (const router of routers) await until(() => used(router)).toBe(20);
    proxy.silence();
    await degraded(true, ...routers);
    for (const router of routers) {
      const decisions = await Promise.all(
        Array.from({ length: 100 }, () => router.route(payment({ first: true }))),
      );
      expect(decisions.filter(({ channel }) => channel === "main")).toHaveLength(20);
    }
    expect(routers[0].explain(payment()).channels[0]).toMatchObject({ id: "other", share: 1 });
    proxy.mend();
    await until(() => routers.map((router) => [router.status().backlog, used(router)])).toEqual(
      Array(4).fill([0, 100]),
    );
  });

  test("answers wait on disk for the next router of that store and pool", async () => {
    const proxy = await link();
    const router = await start({ url: proxy.url });
    const earlier = await router.route(payment());
    expect(readdirSync(folder)).toEqual([]);
    proxy.silence();
    await degraded(true, router);
    const later = await pay(router, "success", { first: true });
    await router.report({ reference: earlier.reference, outcome: "success" });
    await router.close();
    proxy.mend();

    await start({ url: proxy.url, pool: "another" });
    expect(readdirSync(folder)).toHaveLength(1);
    const [next] = await Promise.all([start({ url: proxy.url }), start({ url: proxy.url })]);
    await until(() => readdirSync(folder)).toEqual([]);
    for (const { paymentId } of [earlier, later]) expect((await next.payment(paymentId)).state).toBe("paid");
    await until(() => channelOf(next, "main").volume).toEqual({ CNY: 200 });
  });

  test("a file that cannot be read is warned of, and the answers in the others are replayed", async () => {
    const proxy = await link();
    const router = await start({ url: proxy.url });
    proxy.silence();
    await degraded(true, router);
    const { paymentId } = await pay(router, "success", { first: true });
    await router.close();
    proxy.mend();
    const [pool] = readdirSync(folder)[0].split("-");
    for (const pid of ["0", "z"]) mkdirSync(join(folder, `${pool}-${pid}-unreadable-0.jsonl`));

    const next = await start({ url: proxy.url });
    const warnings = heard(next, "warning");
    expect((await next.payment(paymentId)).state).toBe("paid");
    await until(() => warnings.filter(({ code }) => code === "state_dir_unusable")).toHaveLength(2);
  });

  test("a success is kept however late the router with its decision returns", async () => {
    const proxies = [await link(), await link()];
    const [router, other] = [await start({ url: proxies[0].url }), await start({ url: proxies[1].url })];
    for (const proxy of proxies) proxy.silence();
    await degraded(true, router, other);
    const { paymentId, channel, reference } = await router.route(payment({ first: true }));
    await other.report({ paymentId, channel, outcome: "success" });
    proxies[1].mend();
    await until(() => other.status().backlog).toBe(0);
    expect(await codeOf(other.route({ id: paymentId }))).toBe("already_paid");
    proxies[0].mend();
    await until(() => channelOf(other, "main")).toMatchObject({ volume: { CNY: 100 }, caps: [{ used: 1 }] });
    expect(await other.payment(paymentId)).toMatchObject({
      state: "paid",
      attempts: [{ reference, amount: 100 }],
    });
  });

  test("an order in another router's backlog is not taken for new, however long that is", async () => {
    const proxy = await link();
    const [router, other] = [await start({ url: proxy.url }), await start()];
    proxy.silence();
    await degraded(true, router);
    // The shop's clock is ahead of the store's.
    const order = payment({ createdAt: Date.now() + 5000 });
    await router.route({ ...order, first: true });
    // The router is heard again, but its payments are slow to get through.
    proxy.request = (chunk) => (chunk.includes("CNY") ? undefined : chunk);
    await until(() => codeOf(other.route(payment()))).toBe("store_unavailable");
    expect(await codeOf(other.route(order))).toBe("store_unavailable");
    expect(await codeOf(other.route(payment({ createdAt: Date.now() + 5001 })))).toBe("served");
    proxy.mend();
    await until(() => other.route(order).catch(() => {})).toMatchObject({ repeat: true });
    await until(() => codeOf(other.route(payment()))).toBe("served");
  });

  test("a first route that timed out is not handed out past a full cap", async () => {
    const proxy = await link();
    const router = await start({ url: proxy.url, table: capped(1) });
    await pay(router, "success");
    proxy.silence();
    expect(await router.route(payment({ first: true }))).toMatchObject({ channel: "other", degraded: true });
  });

  test("a write that timed out is withdrawn, even if it lands while the backlog is replayed", async () => {
    await start({ table: capped(1) });
    const store = redisStore(redis.url);
    const openPool = store.open.bind(store);
    store.open = async (...args) => {
      const pool = await openPool(...args);
      const write = pool.writePayment.bind(pool);
      pool.writePayment = async (late) => {
        pool.writePayment = async (next) => {
          pool.writePayment = write;
          expect(await write(late)).toMatchObject({ kind: "written" });
          return write(next);
        };
        throw new PaydrawError("store_unavailable", "No reply.");
      };
      return pool;
    };
    const router = await start({ store, table: capped(1) });

    // The store has room on "main", but this router's half of that is too little.
    const { paymentId, channel } = await router.route(payment({ first: true }));
    expect(channel).toBe("other");
    await until(() => router.status().backlog).toBe(0);
    expect((await router.payment(paymentId)).attempts).toMatchObject([{ channel: "other" }]);
    expect(used(router)).toBe(0);
  });

  test("a success is checked for its amount, and is kept even if its reference cannot be", async () => {
    const proxies = [await link(), await link()];
    const other = await start({ url: proxies[1].url });
    const known = await other.route(payment());
    for (const proxy of proxies) proxy.silence();
    await degraded(true, other);
    // It starts in the outage, so it signs with another secret.
    const router = await start({ url: proxies[0].url });
    const [right, wrong] = [
      await router.route(payment({ first: true })),
      await router.route(payment({ first: true })),
    ];
    const paid = async ({ reference }, amount) =>
      (await other.report({ reference, outcome: "success", amount, currency: "CNY" })).action;
    expect([await paid(known, 1), await paid(right, 100), await paid(wrong, 1)]).toEqual([
      "query",
      "query",
      "query",
    ]);
    for (const [proxy, each] of [
      [proxies[1], other],
      [proxies[0], router],
    ]) {
      proxy.mend();
      await until(() => each.status().backlog).toBe(0);
    }
    const states = [known, right, wrong].map(async ({ paymentId }) => (await other.payment(paymentId)).state);
    expect(await Promise.all(states)).toEqual(["open", "paid", "open"]);
  });

  test("a late callback does not undo a reversal that another router has recorded", async () => {
    const proxy = await link();
    const [router, other] = [await start({ url: proxy.url }), await start()];
    const { reference } = await pay(router, "success");
    await other.report({ reference, outcome: "voided", reversed: true });
    proxy.silence();
    await router.report({ reference, outcome: "success" });
    proxy.mend();
    await until(() => router.status().backlog).toBe(0);
    expect((await other.payment({ reference })).state).toBe("free");
  });

  test("a late callback is not `done` for a reversal that the router remembers", async () => {
    const proxy = await link();
    const router = await start({ url: proxy.url });
    const { reference } = await pay(router, "pending");
    await router.report({ reference, outcome: "voided", reversed: true });
    proxy.silence();
    expect(await router.report({ reference, outcome: "success" })).toMatchObject({ action: "query" });
  });

  test("with no folder to write to, the start warns and nothing is answered", async () => {
    const proxy = await link();
    writeFileSync(join(folder, "file"), "");
    const router = await start({ url: proxy.url, stateDir: join(folder, "file", "state") });
    const warnings = heard(router, "warning");
    const { reference } = await router.route(payment());
    proxy.silence();
    await degraded(true, router);
    expect(warnings).toContainEqual({
      code: "state_dir_unusable",
      message: expect.stringContaining("stateDir"),
    });
    expect(await codeOf(router.route(payment({ first: true })))).toBe("store_unavailable");
    expect(await codeOf(router.report({ reference, outcome: "success" }))).toBe("store_unavailable");
    expect([router.status().backlog, used(router)]).toEqual([0, 1]);
  });
});

test("a router whose clock jumps 17 days ahead says so, and expires nothing", async () => {
  const router = await start();
  const warnings = heard(router, "warning");
  const { paymentId } = await router.route(payment({ first: true }));
  const now = Date.now;
  const spy = vi.spyOn(Date, "now").mockImplementation(() => now() + 17 * 24 * HOUR);
  onTestFinished(() => spy.mockRestore());
  const newcomer = await start();
  while (!warnings.some(({ message }) => message.includes("24480 minutes ahead"))) await sleep(50);
  expect([(await newcomer.payment(paymentId)).state, used(newcomer)]).toEqual(["open", 1]);
});

test("a router whose clock is 17 days ahead deletes nothing, however slowly it starts", async () => {
  const router = await start();
  const { paymentId } = await pay(router, "success", { first: true });
  const now = Date.now;
  const spy = vi.spyOn(Date, "now").mockImplementation(() => now() + 17 * 24 * HOUR);
  onTestFinished(() => spy.mockRestore());
  const store = redisStore(redis.url);
  const slowToStart = async (...settings) => {
    const pool = await store.open(...settings);
    await pool.read({ documents: [] });
    await sleep(1000);
    return pool;
  };
  const newcomer = await start({ store: { ...store, open: slowToStart } });
  expect((await newcomer.payment(paymentId)).state).toBe("paid");
});

test("calls past the limit are refused at once, and change nothing", async () => {
  const { router } = await fleet(weighted({ a: 1 }));
  const orders = Array.from({ length: limits.callsInFlight + 1 }, () => payment());
  const codes = await Promise.all(orders.map((order) => codeOf(router.route(order))));
  expect([codes.at(-2), codes.at(-1)]).toEqual(["served", "store_unavailable"]);
  expect(await router.route(orders.at(-1))).toMatchObject({ repeat: false });
});

test("an idle router reads as little of a large table's counters as of a small one's", async () => {
  const proxy = await link();
  const channels = Array.from({ length: 500 }, (_, id) => ({ id }));
  const router = await start({ url: proxy.url, table: { channels } });
  await Promise.all(Array.from({ length: 2000 }, () => pay(router, "success")));
  let bytes = 0;
  proxy.reply = (chunk) => {
    bytes += chunk.length;
    return chunk;
  };
  const readInASecond = async () => {
    bytes = 0;
    await sleep(1000);
    return bytes > 0 && bytes < 10_000;
  };
  await until(readInASecond, 20_000).toBe(true);
});
