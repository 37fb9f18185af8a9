import { statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Fleet, ownServers } from "./fleet.js";

const threeOn = ({ url }) => Fleet.start({ redis: url }, { redis: url }, { redis: url });

test("Redis is killed, and comes back with its data", async () => {
  const servers = ownServers();
  const redis = await servers.single(["--dir", servers.folder, "--appendonly", "yes"]);
  const fleet = await threeOn(redis);
  await redis.kill();
  await fleet.works({ degraded: true });
  await redis.restart();
  await fleet.recovers({ keptData: true });
  expect(fleet.heard("storeReset")).toEqual([]);
});

test("Redis is restarted empty, and a new router seeds it with an old file first", async () => {
  const redis = await ownServers().single();
  const fleet = await threeOn(redis);
  await redis.kill();
  await fleet.works({ degraded: true });

  const veterans = [...fleet.routers];
  for (const { pid } of veterans) process.kill(pid, "SIGSTOP");
  await redis.restart();
  const newcomer = await fleet.add({ redis: redis.url });
  expect((await newcomer.ask("state")).status.version).toBe(1);
  for (const { pid } of veterans) process.kill(pid, "SIGCONT");

  await fleet.recovers({ keptData: false });
  expect(fleet.heard("storeReset")).toHaveLength(3);
});

test("Redis is frozen", async () => {
  const redis = await ownServers().single();
  const fleet = await threeOn(redis);
  process.kill(redis.pid, "SIGSTOP");
  await sleep(1500);
  await fleet.works({ degraded: true });
  process.kill(redis.pid, "SIGCONT");
  await fleet.recovers({ keptData: true });
});

test("Redis is out of memory", async () => {
  const redis = await ownServers().single();
  const fleet = await threeOn(redis);
  // Just above what it uses, so that it fills up in the midst of the work.
  const used = Number((await redis.client.info("memory")).match(/used_memory:(\d+)/)[1]);
  await redis.client.config("SET", "maxmemory", used + 10_000);
  await sleep(500);
  await redis.client.config("SET", "maxmemory", 1);
  await sleep(1000);
  await fleet.works({ degraded: true });
  await redis.client.config("SET", "maxmemory", 0);
  await fleet.recovers({ keptData: true });
});

test("scripts are flushed, again and again", async () => {
  const redis = await ownServers().single();
  const fleet = await threeOn(redis);
  for (let flushes = 0; flushes < 50; flushes++) await Promise.all([redis.client.script("FLUSH"), sleep(20)]);
  await fleet.recovers({ keptData: true });
  expect(fleet.heard("degraded")).toEqual([]);
});

test("routers start during an outage, one from a snapshot file and one from a corrupt one", async () => {
  const servers = ownServers();
  const redis = await servers.single(["--dir", servers.folder, "--appendonly", "yes"]);
  const [sound, corrupt] = ["sound", "corrupt"].map((name) => ({
    redis: redis.url,
    snapshotFile: join(servers.folder, name),
  }));
  const fleet = await Fleet.start(sound, corrupt, { redis: redis.url });
  await Promise.all(fleet.routers.slice(0, 2).map((router) => router.kill()));
  await redis.kill();
  truncateSync(corrupt.snapshotFile, Math.floor(statSync(corrupt.snapshotFile).size / 2));

  const restarted = await Promise.all([fleet.add(sound), fleet.add(corrupt)]);
  await fleet.works({ degraded: true });
  const states = await Promise.all(restarted.map((router) => router.ask("state")));
  expect(states.map(({ status }) => status.version)).toEqual([2, 0]);
  expect(fleet.heard("warning").map(({ message }) => message)).toContainEqual(
    expect.stringContaining(corrupt.snapshotFile),
  );
  await redis.restart();
  await fleet.recovers({ keptData: true });
});

test("clocks are a minute apart, through an outage", async () => {
  const servers = ownServers();
  const redis = await servers.single(["--dir", servers.folder, "--appendonly", "yes"]);
  const fleet = await Fleet.start(...[-60_000, 0, 60_000].map((skewMs) => ({ redis: redis.url, skewMs })));
  // The edit before this one came from the fastest clock.
  await fleet.holdOut("c", fleet.routers[0]);
  await redis.kill();
  await fleet.works({ degraded: true });
  await redis.restart();
  await fleet.recovers({ keptData: true });
  for (const router of fleet.routers) expect((await router.ask("state")).status.version).toBe(4);
});
