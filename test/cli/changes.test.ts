import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { Redis } from "ioredis";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { createRouter } from "../../src/index.js";
import { redisStore } from "../../src/stores/redis/index.js";
import { bin, commandIn, folderWith } from "../support/command.js";
import { freePort, startRedis } from "../support/redis-server.js";

const redis = await startRedis();
afterAll(() => redis.stop());

const table = {
  channels: [
    { id: "a", weight: 3 },
    { id: "b", weight: 1 },
  ],
};

/** A pool of its own, with a router in this process that holds `seed`. */
async function poolWith(seed = table) {
  const pool = randomUUID();
  const router = await createRouter({ table: seed, store: redisStore(redis.url), pool });
  onTestFinished(() => router.close());
  const folder = folderWith({ "t.json": JSON.stringify(table) });
  const { paydraw, json } = commandIn(folder, { PAYDRAW_REDIS: redis.url });
  return {
    router,
    paydraw: (...args) => paydraw(...args, "--pool", pool),
    json: (...args) => json(...args, "--pool", pool),
    atTerminal: (...args) => atTerminal(folder, [...args, "--redis", redis.url, "--pool", pool]),
  };
}

/** Starts the command on a pseudo-terminal, and waits for its question. */
async function atTerminal(cwd, args) {
  const pty = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
  const child = spawn("python3", ["-c", pty, process.execPath, bin, ...args], { cwd });
  onTestFinished(() => void child.kill());
  let screen = "";
  child.stdout.on("data", (text) => (screen += text));
  await vi.waitFor(() => expect(screen).toContain("[y/N]"), 30_000);
  return async (keys) => {
    child.stdin.write(keys);
    const [code] = await once(child, "close");
    return { code, screen };
  };
}

const newestVersion = async (router) => (await router.history())[0].version;

test("set changes what another process draws, and rollback undoes it", async () => {
  const { router, paydraw, json } = await poolWith();
  const { stdout } = await paydraw("set", "a", "--weight", "0", "--by", "night shift");
  expect(stdout).toMatch(/a weight: 3 → 0[\s\S]*^b +25\.00% +100\.00% +\+75\.00/m);
  await vi.waitFor(() => expect(router.status().channels[1].share).toBe(1), 5000);
  expect((await json("draw", "-n", "1000")).channels.map(({ count }) => count)).toEqual([0, 1000]);
  expect((await paydraw("history")).stdout).toMatch(/night shift +update +a weight: 3 → 0/);

  expect(await json("rollback")).toMatchObject({ exit: 0, applied: true, version: 3 });
  await vi.waitFor(() => expect(router.status().channels[1].share).toBe(0.25), 5000);
  expect(await json("apply", "t.json")).toMatchObject({ exit: 0, applied: false, version: 3 });
});

test("a dry run and bad changes leave the table alone", async () => {
  const { router, json } = await poolWith();
  expect(await json("set", "a", "--weight", "1", "--dry-run")).toMatchObject({
    exit: 0,
    applied: false,
    shares: [
      { before: 0.75, after: 0.5 },
      { before: 0.25, after: 0.5 },
    ],
  });
  expect(await json("set", "a", "--weight", "-1")).toMatchObject({
    exit: 1,
    error: { code: "invalid_table" },
  });
  expect(await json("set", "z", "--weight", "1")).toMatchObject({
    exit: 1,
    error: { code: "unknown_channel" },
  });
  expect(await json("rollback")).toMatchObject({ exit: 1, error: { code: "unknown_version" } });
  expect(await newestVersion(router)).toBe(1);
});

test("a long table's preview leaves out the shares that stay put", async () => {
  const { paydraw } = await poolWith({
    channels: Array.from({ length: 500 }, (_, id) => ({ id, weight: 1 })),
  });
  const { stdout } = await paydraw("set", "7", "--weight", "2");
  expect(stdout).toMatch(/Change\n7 +0\.20% +0\.40% .*\n\nNot shown: 499 channels/);
});

test("sets of different channels at the same moment all survive", async () => {
  const channels = Array.from({ length: 8 }, (_, id) => ({ id: `c${id}`, weight: 1 }));
  const { json } = await poolWith({ channels });
  const results = await Promise.all(channels.map(({ id }, at) => json("set", id, "--weight", `${at + 2}`)));
  expect(results.map(({ version }) => version).sort()).toEqual([2, 3, 4, 5, 6, 7, 8, 9]);
  expect((await json("status")).channels.map(({ weight }) => weight)).toEqual([2, 3, 4, 5, 6, 7, 8, 9]);
});

describe("a change that needs confirming", () => {
  async function withOneHeldOut() {
    const pool = await poolWith();
    await pool.router.updateChannel("a", { status: "maintenance" });
    return pool;
  }

  test.each([[["apply", "t.json"]], [["set", "a", "--status", "正常"]], [["rollback", "1"]]])(
    "%j is refused with no terminal, and made with --yes",
    async (args) => {
      const { router, json } = await withOneHeldOut();
      expect(await json(...args)).toMatchObject({
        exit: 1,
        error: { code: "not_confirmed", preview: { reopens: ["a"] } },
      });
      expect(await newestVersion(router)).toBe(2);
      expect(await json(...args, "--yes")).toMatchObject({ exit: 0, applied: true, version: 3 });
    },
  );

  test("includes one weight set among weights derived from fees", async () => {
    const { router, paydraw } = await poolWith({
      channels: [
        { id: "a", fee: "1%" },
        { id: "b", fee: "1%" },
      ],
    });
    const { code, stdout, stderr } = await paydraw("set", "a", "--weight", "5");
    expect([code, stderr]).toEqual([1, expect.stringContaining("--yes")]);
    expect(stdout).toMatch(/^a +50\.00% +0\.50%/m);
    expect(await newestVersion(router)).toBe(1);
  });

  test.each([
    ["y\r", 0, 3],
    ["\r", 1, 2],
    ["\u0003", 1, 2],
    ["\u0004", 1, 2],
  ])("answered %j at a terminal exits with %i", async (keys, code, version) => {
    const { router, atTerminal } = await withOneHeldOut();
    const answer = await atTerminal("apply", "t.json");
    expect(await answer(keys)).toEqual({ code, screen: expect.stringContaining("75.00%") });
    expect(await newestVersion(router)).toBe(version);
  });

  test("fails if the table changes while the question is open", async () => {
    const { router, atTerminal } = await withOneHeldOut();
    const answer = await atTerminal("apply", "t.json");
    await router.updateChannel("b", { status: "disabled" });
    expect(await answer("y\r")).toEqual({ code: 1, screen: expect.stringContaining("someone else") });
    expect(await newestVersion(router)).toBe(3);
  });
});

test("a change shows where long values differ, and passes over a default spelled out", async () => {
  const method = Array.from({ length: 30 }, (_, n) => `method${n}`);
  const tableUpTo = (max, extra = {}) =>
    JSON.stringify({ channels: [{ id: "a", accepts: { method, amount: { max } }, ...extra }] });
  const { paydraw } = commandIn(
    folderWith({ "old.json": tableUpTo("50 CNY"), "new.json": tableUpTo("60 CNY", { status: "active" }) }),
  );
  await paydraw("apply", "old.json", "--data", "d");
  expect((await paydraw("apply", "new.json", "--data", "d")).stdout).toMatch(
    /^a accepts: ….*{ max: 50 CNY } } → ….*{ max: 60 CNY } }\n\n/,
  );
});

test("a key that was left out is shown by its default", async () => {
  const files = {
    "old.json": JSON.stringify(table),
    "new.json": JSON.stringify({ ...table, otherwise: "refuse" }),
  };
  const { paydraw } = commandIn(folderWith(files));
  await paydraw("apply", "old.json", "--data", "d");
  expect((await paydraw("apply", "new.json", "--data", "d")).stdout).toMatch(/^otherwise: any → refuse\n/);
});

describe("an empty store", () => {
  test("records who applied its first table", async () => {
    const { paydraw, json } = commandIn(folderWith({ "t.json": JSON.stringify(table) }));
    expect((await paydraw("apply", "t.json", "--data", "d", "--by", "ann")).stdout).toMatch(/^a, b added\n/);
    expect((await json("history", "--data", "d")).history).toMatchObject([
      { version: 1, action: "apply", by: "ann" },
    ]);
    expect((await json("rollback", "--data", "d")).error.code).toBe("unknown_version");
    await paydraw("set", "a", "--weight", "9", "--data", "d");
    expect((await json("rollback", "--data", "d")).changes).toMatchObject([{ from: 9, to: 3 }]);
  });

  test("is written by apply, and by nothing else", async () => {
    const own = await startRedis();
    const client = new Redis(own.url);
    onTestFinished(() => client.quit().then(own.stop));
    const { json } = commandIn(folderWith({ "t.json": JSON.stringify(table) }), { PAYDRAW_REDIS: own.url });
    const shares = [
      { before: 0, after: 0.75 },
      { before: 0, after: 0.25 },
    ];
    expect(await json("status")).toMatchObject({
      exit: 1,
      error: { message: expect.stringContaining("paydraw apply") },
    });
    expect(await json("apply", "t.json", "--dry-run")).toMatchObject({ exit: 0, applied: false, shares });
    expect(await client.dbsize()).toBe(0);
    expect(await json("apply", "t.json")).toMatchObject({ exit: 0, applied: true, shares });
    expect((await json("history")).history).toHaveLength(1);
  });

  test("in a folder is made by apply, and .paydraw then needs no flag", async () => {
    const folder = folderWith({ "t.json": JSON.stringify(table) });
    const { json } = commandIn(folder);
    expect(await json("apply", "t.json")).toMatchObject({ exit: 2 });
    expect(await json("status", "--data", ".paydraw")).toMatchObject({ exit: 1 });
    expect(await json("apply", "t.json", "--data", ".paydraw", "--dry-run")).toMatchObject({ exit: 0 });
    expect(await json("apply", "t.json", "--data", ".", "--dry-run")).toMatchObject({ exit: 0 });
    expect(readdirSync(folder)).toEqual(["t.json"]);
    expect(await json("apply", "t.json", "--data", ".paydraw")).toMatchObject({ exit: 0, applied: true });
    expect((await json("status")).channels).toHaveLength(2);
  });
});

test.each([[["status"]], [["apply", "t.json"]]])(
  "%j fails on a store that is down, and hides its password",
  async (args) => {
    const { paydraw } = commandIn(folderWith({ "t.json": JSON.stringify(table) }));
    const { code, stdout, stderr } = await paydraw(
      ...args,
      "--redis",
      `redis://:hunter2@127.0.0.1:${await freePort()}`,
    );
    expect([code, stdout]).toEqual([3, ""]);
    expect(stderr).not.toContain("hunter2");
  },
);

test("shares are among the channels of one method", async () => {
  const channels = [
    { id: "a", weight: 1, accepts: { method: "alipay" } },
    { id: "b", weight: 1, accepts: { method: "alipay" } },
    { id: "w", weight: 8, accepts: { method: "wechat" } },
  ];
  const { paydraw } = await poolWith({ channels });
  expect((await paydraw("set", "a", "--weight", "3")).stdout).toMatch(
    /^a +alipay +50\.00% +75\.00%.*\nb +alipay +50\.00% +25\.00%.*\nw +wechat +100\.00% +100\.00%/m,
  );
  expect((await paydraw("status")).stdout).toMatch(
    /^a .* 75\.00% of alipay.*\nb .*\nw .* 100\.00% of wechat/m,
  );
});
