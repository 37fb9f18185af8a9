import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, startService, tempFolder, token } from "./support.js";

const file = createRequire(import.meta.url).resolve("paydraw/openapi.json");
const shipped = JSON.parse(readFileSync(file, "utf8"));

/** Every object in a JSON value, itself included. */
const objectsIn = (value) =>
  value && typeof value === "object" ? [value, ...Object.values(value).flatMap(objectsIn)] : [];

test("the package has the document that the service serves", async () => {
  const { routing } = await startService();
  expect((await routing("GET /openapi.json")).body).toEqual({ ...shipped, servers: [{ url: "/" }] });
});

test("every object has a name, every integer 64 bits, and no field a choice of spellings", () => {
  const components = Object.values(shipped.components.schemas);
  const nodes = objectsIn(shipped);
  expect(
    nodes.filter((node) => node.type === "object" && node.properties && !components.includes(node)),
  ).toEqual([]);
  expect(nodes.filter((node) => node.type === "integer" && node.format !== "int64")).toEqual([]);
  expect(nodes.filter((node) => node.anyOf)).toEqual([]);
  expect(shipped.components.schemas.Payment.properties.amount).toMatchObject({ format: "int64" });
  expect(shipped.paths["/v1/route"].post.responses[409]["x-codes"]).toContain("already_paid");
});

test("channels are added one at a time or as a list", () => {
  const channel = { $ref: "#/components/schemas/Channel" };
  const { schema } = shipped.paths["/v1/channels"].post.requestBody.content["application/json"];
  expect(shipped.components.schemas[schema.$ref.split("/").at(-1)].oneOf).toMatchObject([
    channel,
    { type: "array", items: channel },
  ]);
});

const checkout = `
import * as paydraw from "./client.js";

export async function checkout(baseUrl: string, token: string) {
  const options = { baseUrl, headers: { authorization: "Bearer " + token } };
  const order: paydraw.Payment = { id: "订单/1", amount: 5_000_000_000, currency: "CNY", attributes: { plan: "pro" } };
  const steps: string[] = [];
  for (const outcome of ["failed", "success"] as const) {
    const routed = await paydraw.route(order, options);
    if (routed.status !== 200) throw new Error(routed.data.detail);
    const { paymentId, attempt }: paydraw.Decision = routed.data;
    const advice = await paydraw.report({ paymentId, attempt, outcome }, options);
    if (advice.status === 200) steps.push(advice.data.action);
  }
  const again = await paydraw.route(order, options);
  if (again.status === 409) steps.push(again.data.code);
  const found = await paydraw.payment(order.id, {}, options);
  return { steps, payment: found.status === 200 && found.data };
}`;

test("a generated client compiles, and takes a payment through a failover", async () => {
  const folder = tempFolder();
  const run = (program, ...args) =>
    execFileSync(join(root, "node_modules/.bin", program), args, { cwd: folder, stdio: ["ignore", 2, 2] });
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "checkout.ts"), checkout);
  run("oazapfts", file, "client.ts");
  run("tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "checkout.ts");

  const { url } = await startService();
  const { steps, payment } = await createRequire(join(folder, "/"))("./checkout.js").checkout(url, token);
  expect(steps).toEqual(["retry", "done", "already_paid"]);
  expect(payment).toMatchObject({ id: "订单/1", state: "paid", amount: 5_000_000_000 });
}, 120_000);
