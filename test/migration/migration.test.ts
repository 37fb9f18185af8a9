import { copyFileSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it, vi } from "vitest";
import { diskStore } from "../../src/stores/disk/index.js";
import { DiskPoolStore } from "../../src/stores/disk/pool-store.js";
import { redisStore } from "../../src/stores/redis/index.js";
import { RedisPoolStore } from "../../src/stores/redis/pool-store.js";
import { manualClock } from "../../src/testing/index.js";
import { startProxy } from "../support/proxy.js";
import { freePort } from "../support/redis-server.js";
import { channelOf, HOUR, heard, open } from "../support/routers.js";
import { Servers, until } from "../support/topologies.js";
import { expectWhole, fixturePath, loadOldKeys, oldFolder, seenOn } from "./fixtures.js";

const servers = new Servers();
const redis = await servers.single();
afterAll(() => servers.stop());

const timeoutMs = 10_000;
const DAY = 24 * HOUR;
const terms = { amount: 1000, currency: "CNY", method: "alipay" };

const openOn = (store, seen, options = {}) =>
  open({ store, pool: seen.pool, clock: manualClock(seen.now), stateDir: servers.folder, ...options });

async function oldRedis() {
  await loadOldKeys(redis.client);
  return redisStore(redis.url, { timeoutMs });
}

describe.each([
  { name: "disk", oldStore: async () => diskStore(oldFolder(servers.folder)), Pool: DiskPoolStore },
  { name: "redis", oldStore: oldRedis, Pool: RedisPoolStore },
])("format 1 on $name", ({ name, oldStore, Pool }) => {
  const seen = seenOn(name);

  it("opens whole, also the second time", async () => {
    const store = await oldStore();
    await expectWhole(await openOn(store, seen), seen);
    await expectWhole(await openOn(store, seen), seen);
  });

  it("goes on with each payment where it stood, and draws by the same secret", async () => {
    const clock = manualClock(seen.now);
    const router = await openOn(await oldStore(), seen, { clock });
    const route = (id, fields = {}) => router.route({ id, ...terms, ...fields });
    await expect(route("paid")).rejects.toMatchObject({ code: "already_paid" });
    expect(await route("in doubt")).toMatchObject({ channel: "b", attempt: 1, repeat: true });
    expect(await route("declined")).toMatchObject({ channel: "c", attempt: 2 });
    expect(await route("failed", { channels: ["b", "c"] })).toMatchObject({ channel: "b", attempt: 2 });

    const { reference } = await route("unanswered");
    expect(await router.report({ reference, outcome: "success" })).toMatchObject({ action: "done" });

    const used = () => channelOf(router, "a").caps[0].used;
    const before = used();
    await router.report({ paymentId: "paid", attempt: 1, outcome: "success" });
    expect(used()).toBe(before);
    await clock.advance(2 * HOUR + 1);
    await until(() => expect(used()).toBe(before - 1));

    for (const [id, channel] of Object.entries(seen.draws))
      expect((await router.route({ id, channels: ["b", "c"] })).channel).toBe(channel);
  });

  it("lets many instances start at once", async () => {
    const store = await oldStore();
    const routers = await Promise.all(Array.from({ length: 5 }, () => openOn(store, seen)));
    for (const router of routers) await expectWhole(router, seen);
  });

  it("resumes after it was cut off, at whichever write", async () => {
    for (const cutAt of [1, 2, 6, 20, 40, 42, 45, 48, 50]) {
      const store = await oldStore();
      let writes = 0;
      // The write is made, but whoever asked for it never learns of that, and makes no other.
      const spies = ["change", "writePayment"].map((method) => {
        const real = Pool.prototype[method];
        return vi.spyOn(Pool.prototype, method).mockImplementation(async function (step) {
          const place = ++writes;
          const result = place <= cutAt && (await real.call(this, step));
          if (place >= cutAt) throw new Error("killed");
          return result;
        });
      });
      await expect(
        store.open(seen.pool, manualClock(seen.now), { poll: async () => {}, warn() {} }),
      ).rejects.toThrow("killed");
      for (const spy of spies) spy.mockRestore();
      const router = await openOn(store, seen);
      await expectWhole(router, seen);
      await router.close();
    }
  });
});

describe("on disk", () => {
  const seen = seenOn("disk");

  it("vouches from the old pool's birth, and no further back than that kept its payments", async () => {
    const trustedSince = async (now) => {
      const router = await openOn(diskStore(oldFolder(servers.folder)), { ...seen, now });
      return new Date(router.status().trustedSince).getTime();
    };
    expect(await trustedSince(seen.now)).toBe(seen.now - DAY);
    expect(await trustedSince(seen.now + 10 * DAY)).toBe(seen.now + 6 * DAY);
  });

  it("keeps an old finished payment for as long as it keeps a new one", async () => {
    const store = diskStore(oldFolder(servers.folder));
    await (await openOn(store, seen)).close();
    const router = await openOn(store, { ...seen, now: seen.now + 399 * DAY });
    await router.route({ id: "a write, so that what has expired is gone", first: true });
    await expect(router.route({ id: "paid", ...terms })).rejects.toMatchObject({ code: "already_paid" });
  });
});

describe("on Redis", () => {
  const seen = seenOn("redis");

  it("leaves nothing of format 1 but its seals, under a key prefix too", async () => {
    await loadOldKeys(redis.client, "my*app:");
    const store = redisStore({ host: "127.0.0.1", port: redis.port, keyPrefix: "my*app:" }, { timeoutMs });
    await expectWhole(await openOn(store, seen), seen);
    const left = (await redis.client.keys("*paydraw:v1:*")).map((key) => key.split("}:")[1]);
    expect(left.sort()).toEqual(["doc:epoch", "doc:head", "doc:table"]);
  });

  it("does not vouch for the old payments for longer than it keeps them", async () => {
    const clock = manualClock(seen.now);
    const router = await openOn(await oldRedis(), seen, { clock, retention: { settledMs: 30 * DAY } });
    await router.close();
    const later = await openOn(redisStore(redis.url, { timeoutMs }), seen, {
      clock: manualClock(seen.now + 10 * DAY),
      retention: { settledMs: 30 * DAY },
    });
    const codeOf = (createdAt) => later.route({ id: `${createdAt}`, createdAt }).catch(({ code }) => code);
    expect(await codeOf(seen.now - HOUR)).toBe("history_lost");
    expect(await codeOf(seen.now + 9 * DAY)).toMatchObject({ attempt: 1 });
  });

  it("opens whole on a Cluster", async () => {
    const { owner, others } = await servers.cluster("{shop%7B1%7D[*]}");
    await loadOldKeys(owner.client);
    const store = redisStore(`redis+cluster://127.0.0.1:${others[0].port}`, { timeoutMs });
    await expectWhole(await openOn(store, seen), seen);
  });

  it("migrates when a Redis that was down at the start returns, before it can take the pool for empty", async () => {
    await oldRedis();
    const proxy = await startProxy(redis.port);
    proxy.request = () => proxy.cut();
    const table = { channels: [{ id: "only in the seed" }] };
    const router = await openOn(redisStore(proxy.url), seen, { table });
    const resets = heard(router, "storeReset");
    expect(router.status().degraded).toBe(true);
    proxy.mend();
    await until(() => expect(router.status().degraded).toBe(false));
    await expectWhole(router, seen);
    expect(resets).toEqual([]);
    await router.close();
    proxy.stop();
  });

  it("notices a loss, and keeps the old payments, when Redis goes back to before the migration", async () => {
    const router = await openOn(await oldRedis(), seen);
    const resets = heard(router, "storeReset");
    await router.route({ id: "lost", ...terms });
    await oldRedis();
    await until(() => expect(resets).toHaveLength(1));
    expect((await router.payment("paid")).state).toBe("paid");
  });
});

it("starts from a snapshot file of format 1 while the store is down", async () => {
  const seen = seenOn("disk");
  const snapshotFile = join(mkdtempSync(join(servers.folder, "snapshot-")), "snapshot.json");
  copyFileSync(fixturePath("snapshot"), snapshotFile);
  const router = await openOn(redisStore(`redis://127.0.0.1:${await freePort()}`), seen, { snapshotFile });
  expect(router.status()).toMatchObject({ degraded: true, version: 2 });
  expect(router.table()).toEqual(seen.table);
  for (const [id, channel] of Object.entries(seen.draws))
    expect((await router.route({ id, channels: ["b", "c"], first: true })).channel).toBe(channel);
});
