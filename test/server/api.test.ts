import { expect, test } from "vitest";
import { z } from "zod";
import { startService, twoChannels } from "./support.js";

const payment = { id: "order-1", amount: 1999, currency: "CNY" };

test("picks with no body, with an empty one, and for a payment", async () => {
  const table = { channels: [{ id: 1, name: "支付宝", accepts: { method: ["alipay"] } }] };
  const { routing } = await startService({ table });
  expect((await routing("POST /v1/pick")).body).toEqual({ channel: "1", name: "支付宝" });
  for (const body of ["", {}, { method: null }]) {
    expect((await routing("POST /v1/pick", body)).body.channel).toBe("1");
    expect((await routing("POST /v1/explain", body)).body.channels[0].share).toBe(1);
  }
  expect((await routing("POST /v1/pick", { method: "alipay" })).body.channel).toBe("1");

  const refused = await routing("POST /v1/pick", { method: "card" });
  expect(refused.headers.get("content-type")).toMatch(/^application\/problem\+json/);
  expect(refused.body).toMatchObject({ status: 422, code: "no_channel", reasons: { 1: expect.any(String) } });
});

test("takes JSON as any client sends it: under any content type, and with nulls", async () => {
  const { routing } = await startService();
  for (const id of ["application/x-www-form-urlencoded", "text/plain", "application/json; charset=UTF-8"]) {
    const type = { "content-type": id };
    const { body: decision } = await routing("POST /v1/route", { id, method: null, channels: null }, type);
    const report = { paymentId: id, attempt: null, channel: decision.channel, outcome: "success" };
    expect((await routing("POST /v1/report", report, type)).body.action).toBe("done");
  }
  const observation = { channel: "a", outcome: "success", latencyMs: null };
  expect((await routing("POST /v1/observe", observation)).status).toBe(200);
  expect((await routing("GET /v1/payments?open=true&after=")).body.payments).toEqual([]);
  expect((await routing("POST /v1/route", { ...payment, amount: Number.NaN })).body.problems).toMatchObject([
    { field: "amount" },
  ]);
});

test("gives each token the live table, whoever changed it", async () => {
  const { admin, routing, router } = await startService();
  for (const version of [2, 3, 4]) {
    await router.updateChannel("a", { name: `v${version}` });
    for (const call of [admin, routing, admin]) {
      const { body, headers } = await call("GET /v1/table");
      expect([body.channels[0].name, headers.get("etag")]).toEqual([`v${version}`, `"${version}"`]);
    }
  }
  expect(router.listenerCount("change")).toBe(1);
});

test("carries a payment through failover to success", async () => {
  const { routing } = await startService();
  const report = async (attempt, outcome) =>
    (await routing("POST /v1/report", { paymentId: payment.id, attempt, outcome })).body.action;

  const { body: first } = await routing("POST /v1/route", payment);
  expect(await report(1, "failed")).toBe("retry");
  const { body: second } = await routing("POST /v1/route", payment);
  expect(second).toMatchObject({ attempt: 2, repeat: false });
  expect(second.channel).not.toBe(first.channel);
  expect((await routing("POST /v1/route", payment)).body).toEqual({ ...second, repeat: true });
  expect((await routing("POST /v1/route", { ...payment, amount: 1 })).body).toMatchObject({
    status: 409,
    code: "payment_conflict",
    decision: { channel: second.channel },
  });
  expect(await report(2, "success")).toBe("done");
  expect((await routing("POST /v1/route", payment)).body).toMatchObject({
    status: 409,
    code: "already_paid",
  });
});

test.each(["a/b?c#d %41+", "订".repeat(256), "__proto__"])(
  "looks up a payment whatever its id: %#",
  async (id) => {
    const { routing } = await startService();
    const path = `GET /v1/payments/${encodeURIComponent(id)}`;
    expect((await routing(path)).body).toMatchObject({ status: 404, code: "unknown_payment" });
    await routing("POST /v1/route", { id });
    expect((await routing(path)).body).toMatchObject({ id, state: "open" });
  },
);

test("pages through the open payments", async () => {
  const { routing } = await startService();
  for (const id of ["1", "2", "3"]) await routing("POST /v1/route", { id });
  const { body: first } = await routing("GET /v1/payments?open=true&limit=2");
  const { body: last } = await routing(`GET /v1/payments?open=true&after=${encodeURIComponent(first.next)}`);
  expect([...first.payments, ...last.payments].map(({ id }) => id)).toEqual(["1", "2", "3"]);
  expect(last.next).toBeUndefined();
  for (const query of ["?open=false", "?open=true&limit=x", "?open=true&limit=0", "?open=true&after=x"]) {
    expect((await routing(`GET /v1/payments${query}`)).body.code, query).toBe("invalid_input");
  }
});

test("edits the table only from the version that the editor saw", async () => {
  const { admin, routing } = await startService();
  const stale = { "if-match": (await admin("GET /v1/table")).headers.get("etag") };
  expect(stale["if-match"]).toBe('"1"');

  const edited = await admin("PATCH /v1/channels/a", { status: "maintenance" }, stale);
  expect(edited.body).toEqual({
    version: 2,
    changes: [{ channel: "a", field: "status", to: "maintenance" }],
  });
  expect(edited.headers.get("etag")).toBe('"2"');
  expect((await routing("POST /v1/pick")).body.channel).toBe("b");

  for (const [route, body] of [
    ["PUT /v1/table", twoChannels],
    ["PATCH /v1/channels/b", { weight: 9 }],
    ["POST /v1/rollback", { version: 1 }],
  ]) {
    expect((await admin(route, body, stale)).body).toMatchObject({ status: 412, code: "version_conflict" });
    expect((await admin(route, body, { "if-match": '"v2"' })).status).toBe(412);
  }
  expect((await admin("POST /v1/rollback", { version: 1 }, { "if-match": 'W/"2"' })).body.version).toBe(3);
  expect((await admin("GET /v1/table")).body).toEqual(twoChannels);
  expect((await admin("GET /v1/table?version=2")).body.channels[0].status).toBe("maintenance");
  expect((await admin("GET /v1/table?version=9")).body).toMatchObject({
    status: 404,
    code: "unknown_version",
  });
  expect((await admin("PATCH /v1/channels/z", { weight: 1 })).body.code).toBe("unknown_channel");
});

test("records who changed what", async () => {
  const { admin } = await startService();
  await admin("PATCH /v1/channels/a", { weight: 5 });
  await admin("PATCH /v1/channels/a", { weight: 6 }, { "x-paydraw-user": encodeURIComponent("夜班 ops") });
  expect((await admin("PATCH /v1/channels/a", { weight: 7 }, { "x-paydraw-user": "a%0Ab" })).status).toBe(
    400,
  );
  const raw = Buffer.from("夜班 100%").toString("latin1");
  await admin("PATCH /v1/channels/a", { weight: 8 }, { "x-paydraw-user": raw });
  expect((await admin("GET /v1/history")).body.history).toMatchObject([
    { version: 4, by: "夜班 100% (admin token)" },
    {
      version: 3,
      by: "夜班 ops (admin token)",
      changes: [{ channel: "a", field: "weight", from: 5, to: 6 }],
    },
    { version: 2, by: "admin token" },
    { version: 1, action: "seed" },
  ]);
});

test("keeps a channel called __proto__ as text", async () => {
  const { admin } = await startService();
  const table = '{"channels":[{"id":"__proto__"}],"rules":[{"use":[{"__proto__":2}]}]}';
  expect((await admin("PUT /v1/table", table)).status).toBe(200);
  expect((await admin("GET /v1/table")).text).toBe(table);
  expect((await admin("POST /v1/pick", {})).body.channel).toBe("__proto__");
});

test("reads and previews a sheet without applying it", async () => {
  const { admin, router } = await startService();
  const upload = (query, bytes) =>
    admin(`POST /v1/sheet?${query}`, bytes, { "content-type": "application/octet-stream" });
  const gbk = Buffer.from("id,name,weight\na,\xd6\xa7\xb8\xb6\xb1\xa6,1\nb,B,1\n", "latin1");

  const { body: table } = await upload("name=c.csv&encoding=gbk", gbk);
  expect(table.channels[0]).toEqual({ id: "a", name: "支付宝", weight: 1 });
  expect((await admin("POST /v1/preview", table)).body.shares[0]).toMatchObject({ before: 0.75, after: 0.5 });
  expect((await upload("name=c.csv&encoding=", gbk)).body.detail).toMatch(/UTF-8/);
  expect((await upload("name=c.csv", "id,weight\na,-1\n")).body).toMatchObject({
    code: "invalid_table",
    problems: [{ file: "c.csv", row: 2 }],
  });
  expect(router.status().version).toBe(1);
});

test("takes PHP's empty list for empty attributes", async () => {
  const { routing } = await startService();
  for (const route of ["POST /v1/pick", "POST /v1/explain", "POST /v1/route"]) {
    expect((await routing(route, { ...payment, attributes: [] })).status).toBe(200);
    expect((await routing(route, { ...payment, attributes: ["pro"] })).status).toBe(400);
  }
});

test("answers as its OpenAPI document says", async () => {
  const table = { timezone: "UTC", channels: [{ id: "a", caps: [{ per: "day", count: 1 }] }, { id: "b" }] };
  const { admin } = await startService({ table });
  const document = (await admin("GET /openapi.json")).text.replaceAll("#/components/schemas/", "#/$defs/");
  const { paths, components } = JSON.parse(document);

  for (const [route, body, template] of [
    ["POST /v1/pick", { method: "card" }],
    ["POST /v1/route", { ...payment, channels: ["a"] }],
    ["GET /v1/payments?open=true"],
    ["GET /v1/payments/order-1", undefined, "/v1/payments/{id}"],
    ["POST /v1/report", { paymentId: "order-1", channel: "a", outcome: "success", latencyMs: 5 }],
    ["POST /v1/observe", { channel: "b", outcome: "success" }],
    ["POST /v1/explain", payment],
    ["POST /v1/classify", { provider: "wechat", call: "pay", code: "SYSTEMERROR" }],
    ["PATCH /v1/channels/b", { name: "B" }, "/v1/channels/{id}"],
    ["POST /v1/preview", table],
    ["PUT /v1/table", twoChannels],
    ["POST /v1/rollback", { version: 1 }],
    ...["table", "history", "status", "events", "series", "session"].map((name) => [`GET /v1/${name}`]),
  ]) {
    const [method, path] = route.split(/[ ?]/);
    const { requestBody, responses } = paths[template ?? path][method.toLowerCase()];
    const passed = ({ content }, value) =>
      z.fromJSONSchema({ ...content["application/json"].schema, $defs: components.schemas }).parse(value);
    if (body) expect(() => passed(requestBody, body), route).not.toThrow();
    const answer = await admin(route, body);
    expect(answer.status, answer.text).toBe(200);
    expect(passed(responses[200], answer.body), route).toEqual(answer.body);
  }
});

test("answers an unknown or malformed URL with a problem", async () => {
  const { routing } = await startService();
  expect((await routing("POST /v1/nothing", {})).body).toMatchObject({ status: 404, code: "not_found" });
  expect((await routing("GET /v1/payments/%E0%")).body).toMatchObject({ status: 400, code: "invalid_input" });
});

test("a session gives the table's present time zone", async () => {
  const channels = [{ id: "a" }];
  const { admin } = await startService({ table: { timezone: "Asia/Shanghai", channels } });
  expect((await admin("GET /v1/session")).body.timezone).toBe("Asia/Shanghai");
  await admin("PUT /v1/table", { timezone: "UTC", channels });
  expect((await admin("GET /v1/session")).body.timezone).toBe("UTC");
});
