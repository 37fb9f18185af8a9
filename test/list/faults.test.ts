import { describe, expect, onTestFinished, test } from "vitest";
import { channels, eventually, expectShares, KEY, listed, openPool, ownRedis, picks } from "./support.js";

const weights = { 101: 4, 102: 3, 104: 1 };
const expectDegraded = (pool, degraded) =>
  eventually(async () => expect(await pool.metrics()).toContain(`payment_router_degraded ${degraded}`));

describe("the List is rebuilt, and draws stay right, after", () => {
  test.each([
    ["del", KEY],
    ["lpop", KEY],
    ["rpush", KEY, "103"],
    ["lset", KEY, 0, "103"],
    ["set", KEY, "text"],
    ["del", `${KEY}:meta{${KEY}}`],
    ["flushall"],
  ])("%s %s", async (...damage) => {
    const { url, client } = await ownRedis();
    const pool = openPool(url);
    await pool.initPool(channels);
    await client.call(...damage);
    expectShares(await picks(pool, 3_000), weights);
    await eventually(async () => {
      expect(await listed(client)).toEqual(weights);
      expect(await client.dbsize()).toBe(2);
    });
    await expectDegraded(pool, 0);
  });

  test("the loss of one shard, by a process that has only just started", async () => {
    const { url, client } = await ownRedis();
    const first = openPool(url);
    await first.initPool([
      { id: 1, weight: 1_000_000 },
      { id: 2, weight: 333_333 },
    ]);
    await first.close();
    const shard = `${KEY}:shard:7{${KEY}}`;
    expect(await client.del(shard)).toBe(1);
    expectShares(await picks(openPool(url), 3_000), { 1: 3, 2: 1 });
    await eventually(async () => expect(await client.llen(shard)).toBe(83_333));
  });
});

describe("without Redis", () => {
  test("draws go on from the last weights seen, and updates are refused", async () => {
    const { url, server, client } = await ownRedis();
    const pool = openPool(url);
    await pool.initPool(channels);
    await server.kill();
    expectShares(await picks(pool, 20_000), weights);
    await expectDegraded(pool, 1);
    await expect(pool.updateWeight(101, 9)).rejects.toMatchObject({ code: "store_unavailable" });

    await server.restart();
    await expectDegraded(pool, 0);
    expect(await listed(client)).toEqual(weights);
  });

  test("a hung Redis is waited for once", async () => {
    const { url, server } = await ownRedis();
    const pool = openPool(url, { timeoutMs: 300 });
    await pool.initPool(channels);
    process.kill(server.pid, "SIGSTOP");
    for (let draw = 0; draw < 1_000; draw++) expect(weights).toHaveProperty(await pool.pickChannel());
    await expectDegraded(pool, 1);
    process.kill(server.pid, "SIGCONT");
    await expectDegraded(pool, 0);
  });

  test("a process that has seen no weights has only its fallback", async () => {
    const { url, server } = await ownRedis();
    await server.kill();
    expect(await openPool(url, { fallback: 101 }).pickChannel()).toBe("101");
    await expect(openPool(url).pickChannel()).rejects.toMatchObject({ code: "store_unavailable" });
  });
});

test("the newest weights come back, even after another process has put back older ones", async () => {
  const { url, client } = await ownRedis();
  const pool = openPool(url);
  await pool.initPool(channels);
  const meta = `${KEY}:meta{${KEY}}`;
  const [oldList, oldMeta] = [await client.dumpBuffer(KEY), await client.dumpBuffer(meta)];
  await pool.updateStatus(101, "disabled");

  await client.multi().flushall().restore(KEY, 0, oldList).restore(meta, 0, oldMeta).exec();
  await eventually(async () => expect(await listed(client)).toEqual({ 102: 3, 104: 1 }));
  await client.multi().flushall().restore(KEY, 0, oldList).restore(meta, 0, oldMeta).exec();
  expect(await picks(pool, 500)).not.toHaveProperty("101");
});

test("an update that Redis has no memory for leaves the old pool", async () => {
  const { url, client } = await ownRedis(["--maxmemory", "3mb"]);
  const pool = openPool(url);
  await pool.initPool(channels);
  await expect(pool.updateWeight(101, 9_000_001)).rejects.toMatchObject({ code: "store_unavailable" });
  expect(await listed(client)).toEqual(weights);
  expect(await client.dbsize()).toBe(2);
  await eventually(() => pool.updateWeight(101, 5));
  expect(await listed(client)).toEqual({ ...weights, 101: 5 });
});

test("a Redis that may evict the pool is warned of", async () => {
  const { url } = await ownRedis(["--maxmemory-policy", "allkeys-lru"]);
  const warnings = [];
  const hear = ({ message }) => warnings.push(message);
  process.on("warning", hear);
  onTestFinished(() => void process.off("warning", hear));
  await openPool(url).initPool(channels);
  expect(warnings).toEqual([expect.stringContaining("allkeys-lru")]);
});
