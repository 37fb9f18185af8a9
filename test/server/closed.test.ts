import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { startDemo } from "../../src/apps/server/demo/demo.js";
import { limits } from "../../src/limits.js";
import { adminToken, client, startService, token } from "./support.js";

/** Every operation in the OpenAPI document, the demo's too. */
async function startWithOperations() {
  const demo = await startDemo();
  await demo.close();
  const service = await startService({}, { demo: demo.endpoints });
  const { paths } = (await service.admin("GET /openapi.json")).body;
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      route: `${method.toUpperCase()} ${path.replace("{id}", "a")}`,
    })),
  );
  return { ...service, operations };
}

test("every route but the probes refuses a missing or wrong token", async () => {
  const { url, operations } = await startWithOperations();
  const wrong = [
    undefined,
    "Bearer",
    `Bearer ${token.slice(0, -1)}`,
    `Bearer ${token}x`,
    `Bearer ${adminToken}x`,
    `Bearer ${adminToken.toUpperCase()}`,
    `Basic ${adminToken}`,
    adminToken,
  ];
  const open = new Set();
  for (const { route } of operations) {
    for (const authorization of wrong) {
      const { status, body, headers } = await client(url, "")(
        route,
        undefined,
        authorization && { authorization },
      );
      if (status !== 401) open.add(route);
      else expect([body.code, headers.has("www-authenticate")]).toEqual(["unauthorized", true]);
    }
  }
  expect([...open]).toEqual(["GET /healthz", "GET /readyz"]);
  expect(operations.length).toBeGreaterThan(20);
});

test("the routing token may only route and read", async () => {
  const { routing, operations } = await startWithOperations();
  const allowed = [];
  for (const { route, "x-role": role } of operations.filter(({ route }) => !route.startsWith("GET"))) {
    const forbidden = (await routing(route)).status === 403;
    expect(forbidden, route).toBe(role === "admin");
    if (!forbidden) allowed.push(route);
  }
  expect(allowed.sort()).toEqual(
    ["classify", "explain", "observe", "pick", "refund", "report", "route"].map((n) => `POST /v1/${n}`),
  );
  expect((await routing("GET /v1/session")).body).toEqual({ name: "routing", role: "route", demo: true });
});

test("malformed and oversized bodies get a 4xx and change nothing", async () => {
  const { admin, router, operations } = await startWithOperations();
  const oversized = Buffer.alloc(limits.tableFileBytes + 1, " ");
  const deep = `{"id":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  const notUtf8 = Buffer.from('{"id":"\xb6\xa9"}', "latin1");

  for (const { route, requestBody } of operations.filter(({ requestBody }) => requestBody)) {
    const type = { "content-type": Object.keys(requestBody.content)[0] };
    const target = route.endsWith("/sheet") ? `${route}?name=a.json` : route;
    for (const body of [
      "{",
      "null",
      "[]",
      "7",
      '"text"',
      '{"unheardOf":1}',
      '{"__proto__":{}}',
      deep,
      notUtf8,
    ]) {
      const answer = await admin(target, body, type);
      expect(answer.body, `${route} ${body.slice(0, 20)}`).toMatchObject({
        status: 400,
        code: expect.stringMatching(/^invalid_/),
      });
    }
    if (requestBody.required) expect((await admin(target)).status, route).toBe(400);
    expect((await admin(target, oversized, type)).body, route).toMatchObject({ status: 413 });
    const form = await admin(target, "{}", { "content-type": "multipart/form-data; boundary=x" });
    expect(form.body.detail, route).toMatch(/in a form/);
    expect((await admin(target, "{}", { "content-type": "json" })).status, route).toBe(415);
  }
  expect(router.status().version).toBe(1);
  expect((await router.openPayments()).payments).toEqual([]);
});

test("every route refuses a query parameter that it does not know, or that is given twice", async () => {
  const { admin, operations } = await startWithOperations();
  for (const { route } of operations) {
    for (const name of ["pool", "__proto__"]) {
      const { status, body } = await admin(`${route}?${name}=a`);
      expect([status, body.code], route).toEqual([400, "invalid_input"]);
      expect(body.detail, route).toContain(`unknown query parameter "${name}"`);
    }
  }
  expect((await admin("GET /v1/events?afer=1")).body.detail).toMatch(/did you mean "after"/);
  expect((await admin("GET /v1/events?after=1&after=2")).body.detail).toBe("after: is given twice");
});

test("brackets in text are no nesting, and a byte order mark is no fault", async () => {
  const { routing } = await startService();
  const id = `\\"${"[".repeat(50)}\ufffd`;
  expect((await routing("POST /v1/route", `\ufeff${JSON.stringify({ id })}`)).body.paymentId).toBe(id);
});

test("a page on another origin can do nothing, even with a token", async () => {
  const { url, admin, router } = await startService();
  const edit = (headers) => admin("PATCH /v1/channels/a", { weight: 9 }, headers);
  for (const headers of [
    { origin: "http://other.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { origin: url, "sec-fetch-site": "same-site" },
  ]) {
    expect((await edit(headers)).body).toMatchObject({ status: 403, code: "forbidden" });
  }
  const preflight = await client(url, "")("OPTIONS /v1/table", undefined, { origin: "http://other.example" });
  expect(preflight.headers.has("access-control-allow-origin")).toBe(false);
  expect(router.status().version).toBe(1);

  expect((await edit({ origin: url })).status).toBe(200);
  expect((await edit({ origin: "https://proxy.example", "sec-fetch-site": "same-origin" })).status).toBe(200);
});

test("the console's files need no token, and cannot be framed", async () => {
  const anyone = client((await startService()).url, "");
  const page = await anyone("GET /");
  expect(page.headers.get("content-security-policy")).toMatch(/^default-src 'self';.*frame-ancestors 'none'/);
  const links = [...page.text.matchAll(/(?:src|href)="\.(.*?)"/g)];
  expect(links.length).toBeGreaterThan(1);
  for (const [, path] of links) expect((await anyone(`GET ${path}`)).status).toBe(200);
  expect((await anyone("GET /..%2findex.js")).status).toBe(404);
});

test("the routing token sees no health-check URL anywhere", async () => {
  const provider = createServer((request) => request.destroy()).listen(0, "127.0.0.1");
  await once(provider, "listening");
  onTestFinished(() => void provider.close());
  const address = `127.0.0.1:${provider.address().port}`;
  const checked = (id, key) => ({ id, healthCheck: { url: `http://${address}/?key=${key}`, every: "20ms" } });

  const { admin, routing } = await startService({ table: { channels: [checked("a", "hush1")] } });
  await admin("PUT /v1/table", { channels: [checked("a", "hush2"), checked("b", "hush3")] });
  await admin("PUT /v1/table", { channels: [checked("a", "hush2")] });
  await vi.waitFor(async () => expect((await routing("GET /v1/events")).text).toContain("ejected"), 10_000);

  expect((await admin("GET /v1/table")).text).toContain("hush2");
  const { paths } = (await admin("GET /openapi.json")).body;
  const reads = [...Object.keys(paths).filter((path) => paths[path].get), "/v1/table?version=2"];
  const answers = await Promise.all([
    ...reads.map((path) => routing(`GET ${path}`)),
    routing("POST /v1/explain"),
    routing("POST /v1/route", { id: "1", channels: [] }),
  ]);
  for (const { text } of answers) expect(text).not.toMatch(new RegExp(`hush|${address}`));
  expect((await admin("GET /v1/history")).text).toMatch(/hush3.*hush1/);

  // Written back, such a table would have lost its checks.
  expect((await admin("PUT /v1/table", (await routing("GET /v1/table")).body)).status).toBe(400);
});

test("without health checks, the routing token reads the same history as an admin", async () => {
  const { admin, routing } = await startService({ table: { channels: [{ id: "a" }, { id: "b" }] } });
  await admin("DELETE /v1/channels/a");
  const { body } = await routing("GET /v1/history");
  expect(body.history[0].changes).toEqual([{ channel: "a", from: { id: "a" }, at: 0 }]);
  expect(body).toEqual((await admin("GET /v1/history")).body);
});
