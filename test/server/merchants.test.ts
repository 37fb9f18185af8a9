import { expect, test } from "vitest";
import { allEndpoints } from "../../src/apps/server/endpoints/index.js";
import { until } from "../support/routers.js";
import { client, startService } from "./support.js";

// All that belongs to the other merchant has this word in it.
const THEIRS = "rival";

const table = {
  timezone: "UTC",
  channels: [
    { id: "own-wx", merchant: "own" },
    { id: "rival-wx", merchant: THEIRS, meta: { mchid: "rival-mchid" } },
    { id: "shared", merchant: ["own", THEIRS], caps: { per: "day", amount: "100000 CNY" } },
  ],
  rules: [{ name: "rival rule", when: { method: "card" }, use: { "rival-wx": 1 } }],
};

async function startPlatform() {
  const service = await startService({ table });
  const { token } = (await service.admin("POST /v1/tokens", { name: "shop", role: "admin", merchant: "own" }))
    .body;
  return { ...service, shop: client(service.url, token) };
}

test("on every route, a merchant's token sees and changes nothing of another's", async () => {
  const { router, shop, admin } = await startPlatform();
  const order = { merchant: THEIRS, amount: 7_654_321, currency: "CNY" };
  const paid = await router.route({ ...order, id: "rival-paid", channels: ["shared"] });
  await router.report({ reference: paid.reference, outcome: "success" });
  const unpaid = await router.route({ ...order, id: "rival-open", channels: ["rival-wx"] });
  await router.report({ reference: unpaid.reference, outcome: "success", amount: 1, currency: "CNY" });
  for (let n = 0; n < 20; n++) router.observe({ channel: "rival-wx", outcome: "failed" });
  await until(async () => (await router.events()).map(({ type }) => type)).toEqual([
    "wrongAmount",
    "ejected",
  ]);
  await admin("POST /v1/tokens", { name: "rival-token", role: "read", merchant: THEIRS });

  const theirState = async () => ({
    payments: await router.payments({ merchant: THEIRS }),
    totals: await router.totals({ merchant: THEIRS }),
    table: router.table(),
    tokens: (await admin("GET /v1/tokens")).body,
    outcomes: (await router.metrics()).match(/^payment_channel_outcomes_total.*rival.*/gm),
  });
  const before = await theirState();

  const names = [paid, unpaid].flatMap(({ reference, paymentId }) => [
    { reference },
    { paymentId },
    { paymentId, reference },
    { paymentId: "mine", reference },
  ]);
  const bodies = [
    {},
    { method: "card" },
    { id: "mine", channels: ["rival-wx"] },
    { id: "rival-open", amount: 1, currency: "CNY", channels: ["own-wx"] },
    { channel: "rival-wx", outcome: "success" },
    { version: 1 },
    { name: "wider", role: "admin" },
    { channels: [{ id: "own-wx", merchant: "*" }] },
    ...names.flatMap((name) => [name, { ...name, outcome: "voided" }, { ...name, id: "refund", amount: 1 }]),
  ];
  const queries = [{}, { merchant: THEIRS }, { id: "rival-paid" }, { id: "rival-paid", merchant: THEIRS }];
  queries.push(
    { reference: paid.reference },
    { channel: "shared" },
    { channel: "rival-wx" },
    { attention: "true" },
  );

  const answered = [];
  for (const { name, method, path, query = {}, forMerchant, role } of allEndpoints("")) {
    const tries =
      method === "GET" || !forMerchant
        ? queries
            .filter((it) => Object.keys(it).every((key) => key in query))
            .map((it) => [`?${new URLSearchParams(it)}`])
        : bodies.flatMap((body) => [
            ["", body],
            ["", { ...body, merchant: THEIRS }],
          ]);
    for (const [search, body] of tries) {
      const target = path.replace("{id}", path.includes("payments") ? "rival-paid" : "rival-wx") + search;
      const { status, text } = await shop(`${method} ${target}`, body);
      if (!forMerchant && role !== "public") expect(status, target).toBe(403);
      if (status === 200) answered.push(name);
      // An error may quote what was asked, and the shop has by now used one of the other's ids as its own.
      const told = status === 200 ? text.replaceAll("rival-open", "") : text.replace(/\\"rival[\w-]*\\"/, "");
      expect(told, `${target} ${JSON.stringify(body)}`).not.toMatch(/rival|7654321|76543\.21/);
    }
  }
  expect(await theirState()).toEqual(before);
  expect(answered).toEqual(
    expect.arrayContaining(["route", "pick", "explain", "status", "events", "payments", "totals"]),
  );
  expect((await shop("GET /metrics")).status).toBe(403);
});

test("a merchant's token pays, looks up and hears of its own payments without naming its merchant", async () => {
  const { shop, admin, router } = await startPlatform();
  const { body: decision } = await shop("POST /v1/route", {
    id: "1",
    amount: 5,
    currency: "CNY",
    channels: ["own-wx"],
  });
  expect(decision).toMatchObject({ merchant: "own", channel: "own-wx" });
  const report = { reference: decision.reference, outcome: "success", currency: "CNY" };
  await shop("POST /v1/report", { ...report, amount: 4 });
  expect((await shop("POST /v1/report", { ...report, amount: 5 })).body.action).toBe("done");
  for (const found of [await shop("GET /v1/payments/1"), await admin("GET /v1/payment?id=1&merchant=own")])
    expect(found.body).toMatchObject({ merchant: "own", state: "paid" });
  expect((await shop("GET /v1/events")).body.events).toEqual(await router.events());
  expect((await shop("GET /v1/status")).body.channels).toMatchObject([{ volume: { CNY: 5 } }, { caps: [] }]);
  expect((await admin("GET /v1/status?merchant=own")).body.channels[1].caps).toHaveLength(1);
});

test("a channel's new merchant does not hear of the cap that its old one reached", async () => {
  const { shop, admin, router, url } = await startPlatform();
  const { token } = (await admin("POST /v1/tokens", { name: "other", role: "read", merchant: THEIRS })).body;
  const other = client(url, token);
  await router.updateChannel("rival-wx", { caps: { per: "day", count: 1 } });
  const { reference } = await router.route({ id: "1", merchant: THEIRS, channels: ["rival-wx"] });
  await router.report({ reference, outcome: "success" });
  await until(async () => (await router.events()).length > 0);
  expect((await other("GET /v1/events")).body.events).toMatchObject([{ type: "capped", merchant: THEIRS }]);

  await router.updateChannel("rival-wx", { merchant: "own" });
  expect((await shop("GET /v1/events")).body.events).toEqual([]);
});

test("a channel that a rule uses is not removed, and the answer says where it is used", async () => {
  const { admin } = await startPlatform();
  const { status, body } = await admin("DELETE /v1/channels/rival-wx");
  expect(status).toBe(400);
  expect(JSON.stringify(body)).toMatch(/rules\[0\]\.use\[0\]\.rival-wx: still uses channel/);
});

test("on a table that names no merchants, a merchant's token has no channels", async () => {
  const { admin, url } = await startService();
  const shop = client(
    url,
    (await admin("POST /v1/tokens", { name: "shop", role: "route", merchant: "m1" })).body.token,
  );
  for (const [route, body] of [
    ["POST /v1/route", { id: "1" }],
    ["POST /v1/pick"],
    ["POST /v1/explain"],
    ["GET /v1/status"],
    ["GET /v1/events"],
  ])
    expect((await shop(route, body)).status, route).toBe(400);
});

test("a merchant is added and removed without the whole table, and its rate limit says when to try again", async () => {
  const { admin, routing } = await startPlatform();
  const channel = {
    id: "m3/wx",
    merchant: "m3",
    meta: { mchid: "3" },
    rateLimit: { per: "minute", count: 1 },
  };
  const added = await admin("POST /v1/channels", channel);
  expect([added.status, added.headers.get("etag")]).toEqual([200, '"2"']);
  expect((await admin("POST /v1/channels", channel)).body.code).toBe("invalid_table");
  expect((await admin("POST /v1/channels")).body.code).toBe("invalid_table");
  expect((await routing("POST /v1/route", { id: "1", merchant: "m3" })).body.meta).toEqual({ mchid: "3" });

  const { body, headers } = await routing("POST /v1/route", { id: "2", merchant: "m3" });
  expect(body.code).toBe("no_channel");
  expect(headers.get("retry-after")).toBe(`${Math.ceil(body.retryAfterMs / 1000)}`);

  expect((await admin("DELETE /v1/channels/m3%2Fwx", undefined, { "if-match": '"1"' })).status).toBe(412);
  expect((await admin("DELETE /v1/channels/m3%2Fwx")).body.version).toBe(3);
  expect((await routing("POST /v1/route", { id: "3", merchant: "m3" })).body.reasons).toEqual({});
});
