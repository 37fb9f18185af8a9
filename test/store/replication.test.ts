import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { redisStore } from "../../src/stores/redis/index.js";
import { Servers, until } from "../support/topologies.js";
import { FENCE, handleOpener, payment, stored, write } from "./contract.js";

const openOn = handleOpener();
const unavailable = { code: "store_unavailable" };

function ownServers() {
  const servers = new Servers();
  onTestFinished(() => servers.stop());
  return servers;
}

async function open(url, options?) {
  const store = await openOn(redisStore(url, options), "p");
  await store.change({ set: { epoch: FENCE.epoch } });
  return store;
}

const sentinelUrl = ({ port }) => `redis+sentinel://127.0.0.1:${port}/main`;
const clusterUrl = ({ port }) => `redis+cluster://127.0.0.1:${port}`;
const isPrimary = async ({ client }) => (await client.role())[0] === "master";

/** Writes payments until it is checked. The check waits for the writes to succeed again, and finds them all. */
function traffic(store) {
  const acknowledged = [];
  let [sent, isRunning] = [0, true];
  onTestFinished(() => {
    isRunning = false;
  });
  async function run() {
    while (isRunning) {
      const record = payment(`${sent++}`);
      const result = await store.writePayment(write(record)).catch(() => undefined);
      if (result?.kind === "written") acknowledged.push(record);
      await sleep(5);
    }
  }
  const running = Promise.all([run(), run()]);
  async function flows() {
    const before = acknowledged.length;
    await until(() => expect(acknowledged.length).toBeGreaterThan(before + 20));
  }
  return {
    flows,
    async lostNothingOn({ client }) {
      await flows();
      isRunning = false;
      await running;
      const kept = await client.hmget("paydraw:v2:{p}:data", ...acknowledged.map(({ key }) => key));
      expect(acknowledged.filter((_, place) => !kept[place]).map(({ id }) => id)).toEqual([]);
    },
  };
}

describe("through Sentinel", () => {
  it.each([1, 2])(
    "a planned failover with %i replicas loses nothing, whichever Sentinel makes it",
    async (count) => {
      const { replicas, sentinels } = await ownServers().sentinel({ replicas: count, sentinels: 3 });
      const writes = traffic(await open(sentinelUrl(sentinels[0])));
      await writes.flows();
      await sentinels[2].client.call("sentinel", "failover", "main");
      const promoted = await until(async () => {
        const [, port] = await sentinels[0].client.call("sentinel", "get-master-addr-by-name", "main");
        return replicas.find((replica) => replica.port === Number(port)) ?? expect.unreachable();
      });
      await writes.lostNothingOn(promoted);
    },
  );

  it("a crash loses nothing, though the replica was behind", async () => {
    const { primary, replica, sentinel } = await ownServers().sentinel({ downAfterMs: 2000 });
    const writes = traffic(await open(sentinelUrl(sentinel)));
    await writes.flows();
    process.kill(replica.pid, "SIGSTOP");
    await primary.client.client("KILL", "TYPE", "replica");
    await sleep(300);
    await primary.kill();
    process.kill(replica.pid, "SIGCONT");
    await until(async () => expect(await isPrimary(replica)).toBe(true));
    await writes.lostNothingOn(replica);
  });

  it("writes go on without a replica that hangs, and wait for it again when it is back", async () => {
    const { primary, replica, sentinel } = await ownServers().sentinel();
    const store = await open(sentinelUrl(sentinel));
    const writes = traffic(store);
    await writes.flows();
    process.kill(replica.pid, "SIGSTOP");
    await until(() => expect(store.heard.warnings.join()).toContain("wait for 0 of 1"));
    await writes.flows();

    await primary.client.config("RESETSTAT");
    process.kill(replica.pid, "SIGCONT");
    await until(async () => expect(await primary.client.info("commandstats")).toContain("cmdstat_wait"));
    await writes.lostNothingOn(replica);
  });

  it("a user who may not ask the Sentinels is warned, and not stopped", async () => {
    const { sentinel } = await ownServers().sentinel();
    const allowed = ["get-master-addr-by-name", "sentinels", "slaves"].map((name) => `+sentinel|${name}`);
    await sentinel.client.acl("SETUSER", "default", "-sentinel", ...allowed);
    const store = await open(sentinelUrl(sentinel));
    expect(store.heard.warnings).toEqual([expect.stringContaining("may not ask")]);
  });

  it("writes do not go on without a replica while no Sentinel confirms the primary", async () => {
    const { replica, sentinel } = await ownServers().sentinel();
    const store = await open(sentinelUrl(sentinel));
    process.kill(sentinel.pid, "SIGSTOP");
    await replica.kill();
    await sleep(4000);
    await expect(store.writePayment(write(payment("a")))).rejects.toMatchObject(unavailable);
    process.kill(sentinel.pid, "SIGCONT");
    await until(() => store.writePayment(write(payment("b"))));
    await open(sentinelUrl(sentinel));
  });
});

describe("in a Cluster", () => {
  it.each(["FAILOVER", "FAILOVER TAKEOVER"])("CLUSTER %s loses nothing", async (command) => {
    const { replica, others } = await ownServers().cluster("{p}");
    const writes = traffic(await open(clusterUrl(others[0])));
    await writes.flows();
    await replica.client.cluster(...command.split(" "));
    await until(async () => expect(await isPrimary(replica)).toBe(true));
    await writes.lostNothingOn(replica);
  });

  it("a crash loses nothing, though the replica was behind", async () => {
    const { owner, replica, others } = await ownServers().cluster("{p}", { nodeTimeoutMs: 2000 });
    const writes = traffic(await open(clusterUrl(others[0])));
    await writes.flows();
    process.kill(replica.pid, "SIGSTOP");
    await owner.client.client("KILL", "TYPE", "replica");
    await sleep(300);
    await owner.kill();
    process.kill(replica.pid, "SIGCONT");
    await until(async () => expect(await isPrimary(replica)).toBe(true));
    await writes.lostNothingOn(replica);
  });

  it("writes go on without a replica that died", async () => {
    const { owner, replica, others } = await ownServers().cluster("{p}");
    const store = await open(clusterUrl(others[0]));
    const writes = traffic(store);
    await writes.flows();
    await replica.kill();
    await until(() => expect(store.heard.warnings.join()).toContain("wait for 0 of 1"));
    await writes.lostNothingOn(owner);
  });
});

it("gives no answer that rests on another router's write until the replica has it", async () => {
  const servers = ownServers();
  const primary = await servers.single();
  const replica = await servers.replicaOf(primary);
  const [writer, reader, rival, poller] = await Promise.all(
    [0, 1, 2, 3].map(() => open(primary.url, { timeoutMs: 300 })),
  );
  const record = payment("a");
  process.kill(replica.pid, "SIGSTOP");
  const writing = writer.writePayment(write(record)).catch((error) => error);
  await until(async () => expect(await primary.client.hexists("paydraw:v2:{p}:data", record.key)).toBe(1));
  const steps = [
    writing,
    stored(reader, record),
    rival.writePayment(write(record)),
    poller.read({ documents: [] }),
  ];
  expect(await Promise.all(steps.map((step) => step.catch((error) => error)))).toMatchObject(
    Array(4).fill(unavailable),
  );
  process.kill(replica.pid, "SIGCONT");
  await until(async () => expect(await stored(reader, record)).toEqual(record));
});

it("warns and goes on where WAIT is refused", async () => {
  const servers = ownServers();
  const primary = await servers.single(["--appendonly", "yes", "--rename-command", "WAIT", "hidden"]);
  await servers.replicaOf(primary);
  const store = await openOn(redisStore(primary.url));
  await store.change({ set: { epoch: FENCE.epoch } });
  expect(await store.writePayment(write(payment("a")))).toMatchObject({ kind: "written" });
  expect(store.heard.warnings).toEqual([expect.stringContaining("refuses WAIT")]);
});
