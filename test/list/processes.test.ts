import { expect, test } from "vitest";
import { channels, eventually, KEY, listed, openPool, ownRedis, picks, poolProcess } from "./support.js";

/** Starts an update that takes seconds to build, and resolves while it is half done. */
async function halfwayWriter(url, client) {
  const writer = await poolProcess(url);
  const update = writer.call("updateWeight", 101, 3_000_001);
  await eventually(async () => expect(await client.keys("*staging:1{*")).toHaveLength(1));
  return { ...writer, update };
}

test("updates from several processes all survive", async () => {
  const { url, client } = await ownRedis();
  const ids = Array.from({ length: 40 }, (_, id) => id);
  await openPool(url).initPool(ids.map((id) => ({ id, weight: 1 })));

  const writers = await Promise.all([0, 1, 2, 3].map(() => poolProcess(url)));
  await Promise.all(
    writers.map(async ({ call }, writer) => {
      for (const id of ids.filter((id) => id % 4 === writer)) await call("updateWeight", id, 500 + id);
    }),
  );
  expect(await listed(client)).toEqual(Object.fromEntries(ids.map((id) => [id, 500 + id])));
  expect(await client.dbsize()).toBe(2);
});

test("a reader sees the old List or the new, never a mix or a gap", async () => {
  const { url, client } = await ownRedis();
  const table = (name) => [1, 2].map((count) => ({ id: name + count, weight: 5_000 + count }));
  const pool = openPool(url);
  await pool.initPool(table("a"));

  const writer = await poolProcess(url);
  let writing = true;
  const written = (async () => {
    for (const name of "bababababababab") await writer.call("initPool", table(name));
    writing = false;
  })();
  while (writing) {
    expect([
      { a1: 5_001, a2: 5_002 },
      { b1: 5_001, b2: 5_002 },
    ]).toContainEqual(await listed(client));
    expect(await pool.pickChannel()).toMatch(/^[ab][12]$/);
  }
  await written;
});

test("a writer killed halfway leaves the old pool, and nothing else", async () => {
  const { url, client } = await ownRedis();
  const pool = openPool(url);
  await pool.initPool(channels);
  (await halfwayWriter(url, client)).child.kill("SIGKILL");

  expect(Object.keys(await picks(pool, 500))).toEqual(["101", "102", "104"]);
  await eventually(async () => expect(await client.keys("*")).toHaveLength(2));
  expect(await listed(client)).toEqual({ 101: 4, 102: 3, 104: 1 });
});

test("a writer that freezes halfway loses its turn, then adds its change to the next writer's", async () => {
  const { url, client } = await ownRedis();
  const pool = openPool(url);
  await pool.initPool(channels);
  const { child, update } = await halfwayWriter(url, client);
  child.kill("SIGSTOP");

  await pool.updateStatus(102, "disabled");
  expect(await listed(client)).toEqual({ 101: 4, 104: 1 });
  child.kill("SIGCONT");
  await update;
  const metrics = await pool.metrics();
  expect(metrics).toContain('payment_channel_weight{channel="101"} 3000001');
  expect(metrics).toContain('payment_channel_weight{channel="102"} 0');
  expect(metrics).toContain("payment_router_degraded 0");
  expect(await client.llen(KEY)).toBe(187_501);
});
