import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { memoryStore } from "../../src/index.js";
import { manualClock } from "../../src/testing/index.js";
import { channelOf, fleet, heard, open, pay, payment, picks, routes, weighted } from "../support/routers.js";

const two = weighted({ a: 1, b: 1 });
const stateOf = (router, id = "a") => channelOf(router, id).state;

async function eject(router, id = "a") {
  while (stateOf(router, id) !== "ejected") await pay(router, "failed", { channels: [id] });
}

test("six faults in a row, wherever in the fleet, eject a channel for all", async () => {
  const { routers } = await fleet(two, { size: 8 });
  const events = routers.map((router) => heard(router, "ejected"));
  for (const router of routers.slice(0, 5)) await pay(router, "unknown", { channels: ["a"] });
  expect(stateOf(routers[7])).toBe("active");
  await pay(routers[5], "failed", { channels: ["a"] });
  expect(routers.map((router) => router.pick().channel)).toEqual(Array(8).fill("b"));
  expect(events).toEqual(Array(8).fill([{ channel: "a", reason: "6 faults in a row" }]));
  expect(await routers[0].events()).toHaveLength(1);
});

test.each(["payer_error", "declined", "rejected", "pending", "voided"])(
  "%s ejects nobody",
  async (outcome) => {
    const { router } = await fleet(two);
    for (let n = 0; n < 200; n++) await pay(router, outcome);
    expect([stateOf(router, "a"), stateOf(router, "b")]).toEqual(["active", "active"]);
  },
);

test("one malformed order, sent again and again, counts once", async () => {
  const { router } = await fleet(weighted({ a: 1 }));
  const order = payment();
  for (let n = 0; n < 20; n++) {
    const { attempt } = await pay(router, "unknown", order);
    await router.report({ paymentId: order.id, attempt, outcome: "voided" });
  }
  expect(stateOf(router)).toBe("active");
});

test("callbacks for old orders do not hide that a channel is down", async () => {
  const { router } = await fleet(two);
  const waiting = [];
  while (waiting.length < 6) waiting.push(await pay(router, "pending", { channels: ["a"] }));
  for (const { paymentId } of waiting) {
    await pay(router, "failed", { channels: ["a"] });
    await router.report({ paymentId, channel: "a", outcome: "success" });
  }
  expect(stateOf(router)).toBe("ejected");
});

test("nor do late successes that are their payments' first answers", async () => {
  const { router, clock } = await fleet(two);
  const waiting = [];
  while (waiting.length < 20) waiting.push(await router.route(payment({ channels: ["a"] })));
  await clock.advance(30_000);
  let failures = 0;
  for (const { reference } of waiting) {
    if (stateOf(router) === "ejected") break;
    failures++;
    await pay(router, "failed", { channels: ["a"] });
    await router.report({ reference, outcome: "success" });
  }
  expect(stateOf(router)).toBe("ejected");
  expect(failures).toBeLessThan(10);
});

test("a channel whose successes all come late, to another router, is not ejected for its few faults", async () => {
  const { routers, router, clock } = await fleet(two, { size: 2 });
  const ejections = heard(router, "ejected");
  const waiting = [];
  for (let n = 0; n < 600; n++) {
    const { reference } = await router.route(payment({ channels: ["a"] }));
    if (n % 10 === 9 && n > 30) await router.report({ reference, outcome: "failed" });
    else waiting.push(reference);
    if (n > 30 && n % 10 !== 9) await routers[1].report({ reference: waiting.shift(), outcome: "success" });
    await clock.advance(3000);
  }
  expect(ejections).toEqual([]);
});

test("the answer to a probe of an earlier outage restores nothing", async () => {
  const { router, clock } = await fleet(two);
  await eject(router);
  const oldProbe = await router.route(payment({ channels: ["a"] }));
  await pay(router, "success", { channels: ["a"] });
  await clock.advance(3_600_000);
  await eject(router);
  await router.report({ reference: oldProbe.reference, outcome: "success" });
  expect(stateOf(router)).toBe("ejected");
});

test("probes back off to one in 20 s, any answer passes, and the channel ramps up", async () => {
  const { routers, router, clock } = await fleet(two, { size: 4 });
  const recovered = heard(routers[3], "recovered");
  await eject(router);
  const probedAt = [];
  for (let second = 1; second <= 95; second++) {
    await clock.advance(1000);
    for (let n = 0; n < 40; n++) {
      const { channel } = await pay(routers[n % 4], (id) =>
        id === "b" ? "success" : second < 95 ? "failed" : "declined",
      );
      if (channel === "a") probedAt.push(second);
    }
  }
  expect(probedAt.slice(0, 6)).toEqual([5, 15, 35, 55, 75, 95]);
  expect(recovered).toEqual([{ channel: "a" }]);
  expect(channelOf(router, "a")).toMatchObject({ state: "recovering", liveWeight: 0.1 });
  await clock.advance(20_000);
  expect(channelOf(router, "a")).toMatchObject({ state: "active", share: 0.5 });
});

test("timeouts from before a recovery do not eject the channel again", async () => {
  const { router, clock } = await fleet(two);
  const hung = [];
  while (hung.length < 20) hung.push(await router.route(payment({ channels: ["a"] })));
  await eject(router);
  await clock.advance(1000);
  await pay(router, "success", { channels: ["a"] });
  for (const { paymentId } of hung) await router.report({ paymentId, attempt: 1, outcome: "unknown" });
  expect(stateOf(router)).toBe("recovering");
});

test("with every channel ejected it routes anyway, fallback first, but never past an operator's hold", async () => {
  const { router } = await fleet(weighted({ a: 100, b: 1, c: 1 }, { fallback: "b" }));
  for (const id of ["a", "b", "c"]) await eject(router, id);
  expect(new Set([...picks(router, 50), ...(await routes(router, 50))])).toEqual(new Set(["b"]));
  await router.updateChannel("a", { status: "disabled" });
  await router.updateChannel("b", { status: "maintenance" });
  expect(new Set([...picks(router, 50), ...(await routes(router, 50))])).toEqual(new Set(["c"]));
});

test("pick and observe alone eject, probe and restore, though in different routers", async () => {
  const {
    routers: [picking, observing],
    clock,
  } = await fleet(two, { size: 2 });
  for (let n = 0; n < 6; n++) observing.observe({ channel: "a", outcome: "failed" });
  await clock.advance(0);
  expect(stateOf(picking)).toBe("ejected");
  observing.observe({ channel: "a", outcome: "success" });
  expect(picks(picking, 1000)).not.toContain("a");
  await clock.advance(5000);
  expect(picks(picking, 1000).filter((channel) => channel === "a")).toHaveLength(1);
  observing.observe({ channel: "a", outcome: "success" });
  await clock.advance(0);
  expect(stateOf(picking)).toBe("recovering");
});

test("errors in clearing up abandoned orders eject nobody", async () => {
  const { router, clock } = await fleet(two);
  const abandoned = [];
  while (abandoned.length < 20) abandoned.push(await pay(router, "pending", { channels: ["a"] }));
  await clock.advance(3_600_000);
  for (const { paymentId } of abandoned) await router.report({ paymentId, attempt: 1, outcome: "unknown" });
  expect(stateOf(router)).toBe("active");
});

test("payments probe a channel whose checker has gone", async () => {
  const shared = { table: two, store: memoryStore(), clock: manualClock(0) };
  const [checker, router] = [
    await open({ ...shared, healthCheck: ({ id }) => id === "b" }),
    await open(shared),
  ];
  await shared.clock.advance(10_000);
  await checker.close();
  expect(stateOf(router)).toBe("ejected");
  await shared.clock.advance(5000);
  await pay(router, "success");
  expect(stateOf(router)).toBe("recovering");
});

describe("active checks", () => {
  test("a URL ejects and restores with no traffic, asked once a period by the whole fleet", async () => {
    let status = 200;
    let requests = 0;
    const server = createServer((_, response) => {
      requests++;
      response.writeHead(status).end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const healthCheck = { url: `http://127.0.0.1:${server.address().port}/health`, every: "5s" };
    const { router, clock } = await fleet({ channels: [{ id: "a", healthCheck }, { id: "b" }] }, { size: 3 });
    await clock.advance(10_000);
    requests = 0;
    await clock.advance(50_000);
    expect(requests).toBe(10);

    status = 503;
    await clock.advance(10_000);
    expect(channelOf(router, "a")).toMatchObject({ state: "ejected", reason: "its health check fails" });
    await clock.advance(60_000);
    expect(await routes(router, 100)).not.toContain("a");
    status = 200;
    await clock.advance(5_000);
    expect(stateOf(router)).toBe("recovering");
  });

  test.each([
    ["p%40ss", "p@ss"],
    ["100%sure", "100%sure"],
  ])("a URL with the password %s logs in", async (written, password) => {
    const login = `Basic ${btoa(`shop:${password}`)}`;
    const server = createServer(({ headers }, response) =>
      response.writeHead(headers.authorization === login ? 200 : 401).end(),
    ).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const healthCheck = { url: `http://shop:${written}@127.0.0.1:${server.address().port}/` };
    const { router, clock } = await fleet({ channels: [{ id: "a", healthCheck }] });
    await clock.advance(15_000);
    expect(stateOf(router)).toBe("active");
  });

  test("a function's pass does not outweigh failing payments, nor an operator's hold", async () => {
    const { router, clock } = await fleet(two, { healthCheck: () => true });
    await eject(router);
    for (let second = 0; second < 100; second++) {
      await clock.advance(1000);
      for (let n = 0; n < 10; n++) await pay(router, (id) => (id === "a" ? "failed" : "success"));
      expect(stateOf(router)).toBe("ejected");
    }
    await router.updateChannel("b", { status: "maintenance" });
    await clock.advance(60_000);
    expect([stateOf(router, "a"), stateOf(router, "b")]).toEqual(["active", "maintenance"]);
  });

  test.each([5, 60])(
    "a pass costs a dead channel at most one payment more, with one every %i s",
    async (seconds) => {
      const lost = [];
      for (const healthCheck of [false, () => true]) {
        const { router, clock } = await fleet(two, { healthCheck });
        const restored = heard(router, "recovered");
        await eject(router);
        let failures = 0;
        for (let n = 0; n < 200; n++) {
          await clock.advance(seconds * 1000);
          const { outcome } = await pay(router, (id) => (id === "a" ? "failed" : "success"), { id: `p${n}` });
          if (outcome === "failed") failures++;
        }
        lost.push(failures);
        expect(restored.length).toBeLessThanOrEqual(seconds > 20 ? 1 : 0);
      }
      expect(lost[1]).toBeLessThanOrEqual(lost[0] + 1);
    },
  );

  test("a function that throws is a failing check", async () => {
    const healthCheck = async ({ id }) => id === "b" || Promise.reject(new Error("refused"));
    const { router, clock } = await fleet(two, { healthCheck });
    await clock.advance(10_000);
    expect([stateOf(router, "a"), stateOf(router, "b")]).toEqual(["ejected", "active"]);
  });
});
