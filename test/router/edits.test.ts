import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { memoryStore } from "../../src/index.js";
import { diskStore } from "../../src/stores/disk/index.js";
import { redisStore } from "../../src/stores/redis/index.js";
import { startRedis } from "../support/redis-server.js";
import { fleet, heard, open, until, weighted } from "../support/routers.js";

const folder = mkdtempSync(join(tmpdir(), "paydraw-"));
const memory = memoryStore();
let redis: Awaited<ReturnType<typeof startRedis>>;
beforeAll(async () => {
  redis = await startRedis();
});
afterAll(async () => {
  await redis.stop();
  rmSync(folder, { recursive: true });
});

const weightsOf = (router) => router.status().channels.map(({ weight }) => weight);

describe.each([
  ["memory", () => memory],
  ["disk", () => diskStore(folder)],
  ["Redis", () => redisStore(redis.url)],
])("on %s", (_, store) => {
  const join = (table = weighted({ a: 1, b: 1 })) =>
    open({ table, store: store(), pool: expect.getState().currentTestName });

  test("an edit reaches another router, with its history, and can be rolled back", async () => {
    const [one, other] = [await join(), await join()];
    const changes = [{ channel: "a", field: "weight", from: 1, to: 5 }];
    expect(await one.updateChannel("a", { weight: 5 }, { by: "night shift" })).toEqual({
      version: 2,
      changes,
    });
    await until(() => weightsOf(other)).toEqual([5, 1]);
    await other.apply(weighted({ c: 7 }));
    expect(await one.rollback(2)).toMatchObject({ version: 4 });
    await until(() => weightsOf(other)).toEqual([5, 1]);
    expect(await other.history()).toMatchObject([
      { version: 4, action: "rollback" },
      { version: 3, action: "apply" },
      { version: 2, action: "update", by: "night shift", changes, at: expect.stringMatching(/^\d{4}-.*Z$/) },
      { version: 1, action: "seed" },
    ]);
  });

  test("concurrent edits of different channels all survive", async () => {
    const ids = Array.from({ length: 24 }, (_, n) => `c${n}`);
    const table = weighted(Object.fromEntries(ids.map((id) => [id, 1])));
    const routers = await Promise.all([0, 1, 2, 3].map(() => join(table)));
    const results = await Promise.all(
      ids.map((id, n) => routers[n % 4].updateChannel(id, { weight: n + 2 })),
    );
    expect(new Set(results.map(({ version }) => version)).size).toBe(24);
    for (const router of routers) await until(() => weightsOf(router)).toEqual(ids.map((_, n) => n + 2));
  });

  test("a restart never undoes an operator's change, and says that its table was ignored", async () => {
    const first = await join();
    expect(first.status().seedIgnored).toBe(false);
    await first.updateChannel("a", { status: "maintenance" });
    const restarted = await join();
    const warnings = heard(restarted, "warning");
    expect(restarted.status()).toMatchObject({
      version: 2,
      seedIgnored: true,
      channels: [{ state: "maintenance" }, {}],
    });
    await until(() => warnings).toContainEqual({
      code: "seed_ignored",
      message: expect.stringContaining("differs from version 2"),
    });
  });

  test("a bad edit changes nothing", async () => {
    const router = await join();
    await expect(router.updateChannel("a", { weight: -1 })).rejects.toMatchObject({ code: "invalid_table" });
    await expect(router.updateChannel("z", { weight: 1 })).rejects.toMatchObject({ code: "unknown_channel" });
    await expect(router.apply({ channels: [] })).rejects.toMatchObject({ code: "invalid_table" });
    await expect(router.rollback(9)).rejects.toMatchObject({ code: "unknown_version" });
    await expect(router.updateChannel("a", { weight: 2 }, { ifVersion: 7 })).rejects.toMatchObject({
      code: "version_conflict",
    });
    expect(await router.updateChannel("a", { weight: 1 })).toEqual({ version: 1, changes: [] });
    expect(await router.history()).toHaveLength(1);
  });
});

test("every version of any run of tables can be had again", async () => {
  const channel = (id) =>
    fc.record(
      { id: fc.constant(id), name: fc.constantFrom("x", "y"), fee: fc.constant("1%") },
      { requiredKeys: ["id", "fee"] },
    );
  const table = fc
    .shuffledSubarray(["a", "b", "c", "__proto__", "7"], { minLength: 1 })
    .chain((ids) =>
      fc.record(
        { channels: fc.tuple(...ids.map(channel)), fallback: fc.constant(ids[0]) },
        { requiredKeys: ["channels"] },
      ),
    );
  const property = fc.asyncProperty(fc.array(table, { minLength: 2 }), async ([first, ...rest]) => {
    const { router } = await fleet(first);
    const versions = new Map([[1, router.table()]]);
    for (const next of rest) versions.set((await router.apply(next)).version, router.table());
    for (const [version, expected] of versions) expect(await router.tableAt(version)).toEqual(expected);
  });
  await fc.assert(property, { seed: 4, numRuns: 100 });
});

test("a preview shows the new shares and what would reopen, and changes nothing", async () => {
  const { router } = await fleet({
    channels: [
      { id: "a", fee: "1%" },
      { id: "b", fee: "1%", status: "maintenance" },
    ],
  });
  expect(router.preview(weighted({ b: 3, c: 1 }))).toMatchObject({
    version: 1,
    shares: [
      { id: "a", before: 1, after: 0 },
      { id: "b", before: 0, after: 0.75 },
      { id: "c", before: 0, after: 0.25 },
    ],
    reopens: ["b"],
    fixesWeights: true,
  });
  expect(router.pick().channel).toBe("a");
});

test("the secret is shown nowhere", async () => {
  const { router } = await fleet(weighted({ a: 1 }), { secret: "open sesame" });
  const shown = [
    router.status(),
    router.table(),
    router.explain({ id: "x" }),
    await router.history(),
    await router.metrics(),
  ];
  expect(JSON.stringify(shown)).not.toContain("sesame");
});

test("the history comes a page at a time, and keeps only the part of a long list that changed", async () => {
  const table = (n) => ({
    channels: Array.from({ length: 60 }, (_, id) => ({ id: `c${id}` })).filter((_, id) => id !== 1 + n),
    rules: Array.from({ length: 50 }, (_, at) => ({
      when: { method: `m${at}` },
      use: [{ c0: at === n ? 2 : 1 }],
    })),
  });
  const { router } = await fleet(table(0));
  const tables = [router.table()];
  for (let n = 1; n < 45; n++) tables.push(await router.apply(table(n)).then(() => router.table()));
  const versions = async (page) => (await router.history(page)).map(({ version }) => version);
  expect(await versions({ limit: 3 })).toEqual([45, 44, 43]);
  expect(await versions({ before: 20, limit: 2 })).toEqual([19, 18]);
  expect(await versions({ before: 3 })).toEqual([2, 1]);
  expect(await versions()).toHaveLength(45);
  expect(JSON.stringify(await router.history({ limit: 1 })).length).toBeLessThan(800);
  for (const [place, expected] of tables.entries()) expect(await router.tableAt(place + 1)).toEqual(expected);
});

test("apply checks only what differs from the live table, and still gives the same table and the same problems", async () => {
  const channels = ["a", "b", "c"].map((id) => ({ id, weight: 1 }));
  const rules = channels.map(({ id }) => ({ when: { method: [id] }, use: [{ [id]: 1 }] }));
  const { router } = await fleet({ channels, rules });
  const outcomeOf = (applied) =>
    applied.then(
      (it) => it.table(),
      ({ problems }) => problems,
    );
  for (const edit of [
    { channels: [channels[2], { id: 7, weight: "2" }, channels[0], channels[1]] },
    { channels: channels.with(2, { id: "c", weight: -1 }) },
    { channels: channels.with(2, { id: "c", weight: 1, wieght: undefined }) },
    { channels: [...channels, channels[1], null] },
    { channels: channels.slice(0, 2) },
    { channels: [] },
    { rules: rules.with(2, { use: { c: "x" } }) },
    { rules: rules.with(1, { use: { a: "3" } }) },
    { rules: "none" },
    { rules: undefined },
  ]) {
    const table = { channels, rules, ...edit };
    expect(await outcomeOf(router.apply(table).then(() => router))).toStrictEqual(
      await outcomeOf(open({ table })),
    );
    await router.apply({ channels, rules });
  }
});

test("a new time zone moves the maintenance window of a channel that was not edited", async () => {
  const channels = [
    { id: "a", maintenance: { from: "2027-01-04T09:00", to: "2027-01-04T11:00" } },
    { id: "b" },
  ];
  const { router } = await fleet({ timezone: "Asia/Shanghai", channels });
  const stateOfA = () => router.status().channels[0].state;
  await router.addChannels({ id: "c" });
  expect(stateOfA()).toBe("maintenance");
  await router.apply({ ...router.table(), timezone: "UTC" });
  expect(stateOfA()).toBe("active");
});
