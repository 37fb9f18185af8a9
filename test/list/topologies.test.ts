import { expect, test } from "vitest";
import { callsOf, channels, eventually, expectShares, listed, openPool, ownRedis, picks } from "./support.js";

test("draws go to a replica while it keeps up, and to the primary when it does not", async () => {
  const primary = await ownRedis(["--repl-diskless-sync-delay", "0"]);
  const replica = await ownRedis(["--replicaof", "127.0.0.1", primary.server.port]);
  const pool = openPool(primary.url, { replica: replica.url });
  await pool.initPool(channels);
  await eventually(async () => expect(await listed(replica.client)).toHaveProperty("101"));

  expectShares(await picks(pool, 2_000), { 101: 4, 102: 3, 104: 1 });
  expect([await callsOf(primary.client, "lindex"), await callsOf(replica.client, "lindex")]).toEqual([
    0, 2_000,
  ]);

  await replica.client.replicaof("NO", "ONE");
  await openPool(primary.url).updateStatus(101, "maintenance");
  await eventually(async () => expect(await picks(pool, 200)).not.toHaveProperty("101"));
  await replica.server.kill();
  expectShares(await picks(pool, 2_000), { 102: 3, 104: 1 });
  expect(await pool.metrics()).toContain("payment_router_degraded 0");
});

test("a user who may touch only the keys that begin with the pool's can do everything", async () => {
  const { url, client } = await ownRedis();
  await client.acl("SETUSER", "shop", "on", ">word", "~payment_pool*", "+@all", "-@dangerous");
  const pool = openPool(url.replace("//", "//shop:word@"));
  await pool.initPool(channels);
  await pool.updateWeight(101, 5);
  expectShares(await picks(pool, 100), { 101: 5, 102: 3, 104: 1 });
  expect(await callsOf(client, "lindex")).toBe(100);
});
