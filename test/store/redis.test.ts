import { once } from "node:events";
import { createServer } from "node:net";
import { inspect } from "node:util";
import { Cluster, Redis } from "ioredis";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { redisStore } from "../../src/stores/redis/index.js";
import { startProxy } from "../support/proxy.js";
import { freePort } from "../support/redis-server.js";
import { Servers, until } from "../support/topologies.js";
import { counter, handleOpener, payment, storeContract, stored, write } from "./contract.js";

const servers = new Servers();
const redis = await servers.single();
afterAll(() => servers.stop());

storeContract("Redis", () => redisStore(redis.url, { timeoutMs: 10_000 }));

const openOn = handleOpener();
const open = (target, options?, pool?) => openOn(redisStore(target, options), pool);
const documentOf = async (store, staleOk = false) =>
  (await store.read({ documents: ["a"], staleOk })).documents[0];
const unavailable = { code: "store_unavailable" };

async function proxyTo({ port }) {
  const proxy = await startProxy(port);
  onTestFinished(() => proxy.stop());
  return proxy;
}

describe("targets", () => {
  it.each([
    ["127.0.0.1:1", "must start with"],
    ["http://:hunter2@127.0.0.1:1", "must start with"],
    ["redis://:hunter2/x@127.0.0.1:1", "%2F"],
    ["redis://:hunter2%@127.0.0.1:1", "%25"],
    ["redis://:hunter2@127.0.0.1:70000", "host and port"],
    ["redis://127.0.0.1:1/hunter2", "database number"],
    ["redis://127.0.0.1:1?password=hunter2", "unknown parameter"],
    ["redis://127.0.0.1:1,127.0.0.1:2", "several hosts"],
    ["redis://127.0.0.1:1?servername=a", "rediss"],
    ["rediss://127.0.0.1:1?ca=missing.pem", "ENOENT"],
    ["redis+sentinel://:hunter2@127.0.0.1:1", "must name the primary"],
    ["redis+cluster://127.0.0.1:1/2", "only database 0"],
    [undefined, "URL"],
    [{ duplicate() {} }, "not from ioredis"],
  ])("refuses %s", async (target, cause) => {
    const error = await open(target).catch((error) => error);
    expect(error).toMatchObject({ code: "invalid_input", message: expect.stringContaining(cause) });
    expect(inspect(error)).not.toContain("hunter2");
  });

  it("refuses a server that waiting will not mend", async () => {
    const refusal = (url) => open(url).catch(({ code, message }) => `${code}: ${message}`);
    const locked = await servers.single();
    await locked.client.config("SET", "requirepass", "word");
    const node = await servers.single(["--cluster-enabled", "yes"]);
    const old = await proxyTo(redis);
    old.reply = (chunk) => chunk.toString().replace(/redis_version:\d\.\d/, "redis_version:6.0");

    expect(await refusal(locked.url)).toMatch(/invalid_input.*password/);
    expect(await refusal(`${redis.url}/99`)).toMatch(/invalid_input.*database number/);
    expect(await refusal(redis.url.replace("redis", "redis+cluster"))).toMatch(/invalid_input.*no Cluster/);
    expect(await refusal(old.url)).toMatch(/invalid_input.*6\.0.* too old/);
    await node.client.cluster("ADDSLOTS", ...Array(16_384).keys());
    await until(async () => expect(await node.client.cluster("INFO")).toContain("state:ok"));
    expect(await refusal(node.url)).toMatch(/invalid_input.*redis\+cluster/);
  });

  it.each(["redis://HOST", "redis+sentinel://HOST/main", "redis+cluster://HOST"])(
    "opens %s while it is down",
    async (form) => {
      const store = await open(form.replace("HOST", `127.0.0.1:${await freePort()}`));
      await expect(documentOf(store)).rejects.toMatchObject(unavailable);
    },
  );

  it("takes the settings of the user's client, and leaves the client as it was", async () => {
    const options = { host: "127.0.0.1", port: redis.port, db: 5, keyPrefix: "shop:" };
    const client = new Redis(options);
    onTestFinished(() => client.disconnect());
    const settings = { ...client.options };
    const [lent, own] = [await open(client, {}, "p"), await open(options, {}, "p")];
    await lent.change({ set: { a: "1", epoch: "e" }, announce: true });
    await lent.writePayment(write(payment("id")));
    await until(() => expect(own.heard.pushed).toHaveLength(1));
    expect(await stored(own, payment("id"))).toEqual(payment("id"));
    await lent.close();
    expect(client.options).toEqual(settings);
    expect(new Set((await client.keys("*")).map((key) => key.slice(0, 13)))).toEqual(
      new Set(["shop:paydraw:"]),
    );
  });

  it("keeps databases apart, in pushes too", async () => {
    const [writer, twin, other] = await Promise.all(
      [1, 1, 2].map((db) => open(`${redis.url}/${db}`, {}, "p")),
    );
    await writer.change({ set: { a: "1" }, announce: true });
    await until(() => expect(twin.heard.pushed).toHaveLength(1));
    expect([await documentOf(other), other.heard.pushed]).toEqual([undefined, []]);
  });

  it.each([
    ["--maxmemory-policy allkeys-lru --appendonly yes", ["allkeys-lru"]],
    ["--maxmemory-policy volatile-lru --appendonly yes", []],
    ["--appendonly no", ["appendonly no"]],
  ])("with %s, warns of %j", async (args, warnings) => {
    const store = await open((await servers.single(args.split(" "))).url);
    expect(store.heard.warnings).toEqual(warnings.map((words) => expect.stringContaining(words)));
  });

  it("tells why it starts without Redis", async () => {
    const proxy = await proxyTo(redis);
    const refusal = "ERR bad lua script for redis cluster";
    proxy.reply = (chunk) => (/^(\*2|-NOSCRIPT)/.test(chunk) ? `-${refusal}\r\n` : chunk);
    expect((await open(proxy.url)).heard.warnings).toEqual([expect.stringContaining(refusal)]);
    const nowhere = await open(`redis://127.0.0.1:${await freePort()}`);
    expect(nowhere.heard.warnings).toEqual([expect.stringContaining("ECONNREFUSED")]);
  });

  it("sends a Cluster's nodes their TLS server name", async () => {
    const hellos = [];
    const server = createServer((socket) =>
      socket.once("data", (hello) => socket.destroy(void hellos.push(hello))),
    );
    await once(server.listen(0, "localhost"), "listening");
    onTestFinished(() => server.close());
    await open(`rediss+cluster://localhost:${server.address().port}`);
    expect(`${hellos[0]}`).toContain("localhost");
  });

  it.each([
    ["redis://user:hunter2@Host:1/2", "redis://Host:1/2"],
    [
      "rediss+sentinel://:hunter2@b,a/main?sentinelPassword=hunter2",
      "redis+sentinel://a:26379,b:26379/main/0",
    ],
    ["redis+cluster://:hunter2@b:2,a:1", "redis+cluster://a:1,b:2"],
    [
      new Cluster(["redis://:hunter2@a", "redis://b:2/?password=hunter2"], { lazyConnect: true }),
      "redis+cluster://a,b:2",
    ],
    [{ host: "a", password: "hunter2", keyPrefix: "shop:" }, "redis://a:6379/0#shop:"],
  ])("names target %# without its credentials", (target, address) => {
    expect(redisStore(target).address).toBe(address);
  });
});

describe("eviction", () => {
  const adds = [{ counter: { ...counter("n"), keepMs: 60_000 }, amount: 1 }];

  async function poolWithPayment(pool) {
    const store = await open(redis.url, {}, pool);
    await store.change({ set: { epoch: "e" } });
    await store.change({ set: { lease: "1" }, keepMs: 60_000, append: { log: "log", entry: "1", keep: 1 } });
    await store.writePayment(write(payment("paid", { attempts: [{ reported: ["success"] }] }), { adds }));
    await store.writePayment(write(payment("open"), { adds }));
    return store;
  }

  it("finds no key with an expiry, which a volatile policy could take", async () => {
    await poolWithPayment("volatile");
    const keys = await redis.client.keys("*{volatile}*");
    expect(keys.length).toBeGreaterThan(5);
    for (const key of keys) expect(await redis.client.pttl(key), key).toBe(-1);
  });

  it.each(["data", "group:group"])("of the key %s fences the next write, and ends the epoch", async (key) => {
    const store = await poolWithPayment(key);
    await redis.client.del(`paydraw:v2:{${key}}:${key}`);
    expect(await store.writePayment(write(payment("new"), { adds }))).toEqual({ kind: "fenced" });
    expect((await store.read({ documents: ["epoch"] })).documents).toEqual([undefined]);
  });

  it("of a group is not read as counters at 0", async () => {
    const store = await poolWithPayment("read");
    await redis.client.del("paydraw:v2:{read}:group:group");
    expect((await store.read({ documents: ["epoch"], groups: ["group"] })).documents).toEqual([undefined]);
  });

  it("of the records leaves no payment due for ever", async () => {
    const store = await poolWithPayment("strays");
    await redis.client.del("paydraw:v2:{strays}:data");
    expect(await store.listPayments({ order: "dueAt", limit: 10 })).toEqual({ records: [] });
    await until(async () => expect((await store.read({ documents: [] })).nextDueAt).toBeUndefined());
  });
});

describe("the deadline", () => {
  it("is not missed while the event loop is stalled, even with the request half sent", async () => {
    const store = await open(redis.url);
    const change = store.change({ set: { a: "x".repeat(8_000_000) } });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    expect(await change).toEqual([]);
  });

  it("is not missed by the last of 50,000 queued calls, which are indexed a few at a time", async () => {
    const store = await open(redis.url);
    await store.read({ documents: [] });
    await redis.client.config("RESETSTAT");
    await store.change({ set: { epoch: "e" } });
    const adds = [{ counter: counter("n"), amount: 1 }];
    const results = await Promise.all(
      Array.from({ length: 50_000 }, (_, n) => store.writePayment(write(payment(`${n}`), { adds }))),
    );
    expect(new Set(results.map(({ kind }) => kind))).toEqual(new Set(["written"]));
    expect(results.at(-1).values).toEqual([50_000]);
    // The journal is deleted each time that it is applied.
    const [, applied] = /cmdstat_del:calls=(\d+)/.exec(await redis.client.info("commandstats"));
    expect(Number(applied)).toBeGreaterThan(20);
  });

  it("fails a call whose reply is lost, and never sends it again", async () => {
    const proxy = await proxyTo(redis);
    const store = await open(proxy.url);
    const add = () => store.change({ adds: [{ counter: counter("n"), amount: 1 }] });
    await add();
    proxy.reply = () => undefined;
    await expect(add()).rejects.toMatchObject(unavailable);
    proxy.mend();
    await until(() => documentOf(store));
    expect(await add()).toEqual([3]);
  });

  it("finds a subscription that went quiet, and renews it", async () => {
    const proxy = await proxyTo(redis);
    const [writer, reader] = [await open(redis.url, {}, "quiet"), await open(proxy.url, {}, "quiet")];
    const requests = [];
    proxy.reply = () => undefined;
    proxy.request = (chunk) => void requests.push(chunk);
    await until(() => expect(requests.join().match(/ping/g)?.length).toBeGreaterThan(1));
    proxy.mend();
    await until(async () => {
      await writer.change({ set: { a: "1" }, announce: true });
      expect(reader.heard.pushed).not.toEqual([]);
    });
  });
});

it("does all of a step or none of it when Redis is full", async () => {
  const full = await servers.single();
  const store = await open(full.url);
  const adds = [{ counter: counter("n"), amount: 1 }];
  await store.change({ set: { epoch: "e", a: "1" } });
  const unpaid = payment("open");
  await store.writePayment(write(unpaid));
  await full.client.config("SET", "maxmemory", 1);

  for (const step of [
    () => store.change({ set: { a: undefined }, adds }),
    () => store.writePayment(write(payment("new"), { adds })),
    () => store.writePayment(write(unpaid, { expected: unpaid, record: undefined, adds })),
  ]) {
    await expect(step()).rejects.toMatchObject(unavailable);
  }
  expect(await store.read({ documents: ["a"], groups: ["group"] })).toMatchObject({
    documents: ["1"],
    groups: [new Map()],
  });
  expect([await stored(store, payment("new")), await stored(store, unpaid)]).toEqual([undefined, unpaid]);
});

it("reads from a replica only while it has the last change, and only while the primary is up", async () => {
  const primary = await servers.single();
  const replica = await servers.replicaOf(primary);
  const store = await open(primary.url, { replica: replica.url }, "p");
  await store.change({ set: { a: "1" } });
  await replica.client.config("SET", "replica-read-only", "no");
  const data = "paydraw:v2:{p}:data";
  await until(async () => expect(await replica.client.hget(data, "doc:a")).toBe("1"));
  await replica.client.hset(data, "doc:a", "the replica's");
  expect([await documentOf(store, true), await documentOf(store)]).toEqual(["the replica's", "1"]);

  await replica.client.replicaof("NO", "ONE");
  await until(() => store.change({ set: { a: "2" } }));
  expect(await documentOf(store, true)).toBe("2");
  await replica.restart();
  expect(await until(() => documentOf(store, true))).toBe("2");
  await primary.kill();
  await expect(documentOf(store, true)).rejects.toMatchObject(unavailable);
});
