import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createRouter } from "../../src/index.js";
import { redisStore, WeightedRandomPool } from "../../src/stores/redis/index.js";
import { spawnServe } from "../server/support.js";
import { commandIn, folderWith, root } from "../support/command.js";
import { freePort } from "../support/redis-server.js";
import { Servers, until } from "../support/topologies.js";
import { storeContract } from "./contract.js";

const manual = readFileSync(join(root, "docs/redis.md"), "utf8");
/** The very rules that the manual gives. */
const rulesOf = (user) =>
  manual
    .match(new RegExp(`ACL SETUSER ${user} on >PASSWORD ([^\`]+)`))[1]
    .trim()
    .split(/\s+/);
const [RULES, SENTINEL_RULES] = [rulesOf("paydraw"), rulesOf("watcher")];
const PASSWORD = "p@ss/w:rd?";
const USER = `paydraw:${encodeURIComponent(PASSWORD)}`;

/** Each starts its servers, and gives the URL up to its parameters. */
const topologies = {
  single: async (servers) => `rediss://${USER}@127.0.0.1:${(await servers.single()).port}/3?`,
  async Sentinel(servers) {
    const { sentinel } = await servers.sentinel({ password: "watch+word" });
    await sentinel.client.acl("SETUSER", "watcher", "on", ">watch+word", ...SENTINEL_RULES);
    if (!(await sentinel.client.info()).includes("redis_version:7.0."))
      await sentinel.client.acl("SETUSER", "watcher", "+client|setinfo");
    // The first Sentinel named is not there.
    return `rediss+sentinel://${USER}@127.0.0.1:${await freePort()},127.0.0.1:${sentinel.port}/main/3?sentinelUsername=watcher&sentinelPassword=watch+word&`;
  },
  async Cluster(servers) {
    const { others } = await servers.cluster("{default}");
    return `rediss+cluster://${USER}@127.0.0.1:${others[0].port}?`;
  },
};

describe.each(Object.keys(topologies))("%s, with TLS from a private CA and an ACL user", (topology) => {
  let servers: Servers;
  let url: string;
  const channels = [
    { id: "a", weight: 1 },
    { id: "b", weight: 0 },
  ];

  beforeAll(async () => {
    servers = new Servers({ tls: true });
    url = (await topologies[topology](servers)) + new URLSearchParams(servers.certificates);
    for (const { client } of servers.all) {
      if ((await client.role())[0] !== "sentinel")
        await client.acl("SETUSER", "paydraw", "on", `>${PASSWORD}`, ...RULES);
    }
  });
  afterAll(() => servers.stop());

  // The contract is not about time, and one check makes dozens of TLS connections at once.
  if (topology === "Cluster") storeContract("Cluster", () => redisStore(url, { timeoutMs: 10_000 }));

  test("routers share payments and changes, read from a replica and keep a List", async () => {
    const options = { replica: url, list: "payment_list" };
    const open = () => createRouter({ table: { channels }, store: redisStore(url, options) });
    const [one, other] = [await open(), await open()];
    onTestFinished(() => Promise.all([one.close(), other.close()]));
    expect(await one.route({ id: "p" })).toMatchObject({ channel: "a", repeat: false, degraded: false });
    expect(await other.route({ id: "p" })).toMatchObject({ channel: "a", repeat: true });
    expect(await other.report({ paymentId: "p", attempt: 1, outcome: "success" })).toEqual({
      action: "done",
      degraded: false,
    });
    await one.apply({ channels: [{ id: "c" }] });
    await until(() => expect(other.pick().channel).toBe("c"));
    expect((await other.history()).length).toBe(2);

    for (const { client } of servers.all) {
      const [role] = await client.role();
      if (role === "slave")
        await until(async () => expect(await client.info("commandstats")).toContain("cmdstat_hgetall"));
    }
  });

  test("the List pool draws and is updated", async () => {
    const pool = new WeightedRandomPool(url, { key: "payment_pool", replica: url });
    onTestFinished(() => pool.close());
    await pool.initPool(channels);
    expect(await pool.pickChannel()).toBe("a");
    await pool.updateWeight("b", 50_000);
    await pool.updateWeight("a", 0);
    expect(await pool.pickChannel()).toBe("b");
  });

  test("the command changes what the service draws", async () => {
    const cwd = folderWith({ "table.json": JSON.stringify({ channels }) });
    const store = ["--redis", url, "--pool", "served"];
    const service = await spawnServe(["table.json", ...store], { cwd });
    expect((await service.routing("POST /v1/route", { id: "p" })).body).toMatchObject({
      channel: "a",
      degraded: false,
    });
    const { json } = commandIn(cwd);
    expect(await json("set", "b", "--weight", "1e15", ...store)).toMatchObject({ exit: 0, version: 2 });
    await until(async () => expect((await service.routing("POST /v1/pick", {})).body.channel).toBe("b"));
    expect(await service.stop("SIGTERM")).toBe(0);
    expect(service.output()).not.toMatch(/p@ss|p%40ss|watchword/);
  });

  test("a wrong password or an unknown CA is refused at the start, and no password is shown", async () => {
    const open = (wrong) =>
      createRouter({ table: { channels }, store: redisStore(wrong) }).catch((error) => error);
    const refusal = await open(url.replace(USER, "paydraw:hunter2"));
    expect(refusal).toMatchObject({ code: "invalid_input", message: expect.stringContaining("password") });
    expect(inspect(refusal)).not.toContain("hunter2");
    expect(await open(url.replace(/ca=[^&]*&/, ""))).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining("?ca="),
    });
  });

  test("the user was denied nothing", async () => {
    for (const { client } of servers.all) {
      const denials = (await client.acl("LOG")).filter(
        (entry) => entry[entry.indexOf("reason") + 1] !== "auth",
      );
      expect(denials).toEqual([]);
    }
  });
});
