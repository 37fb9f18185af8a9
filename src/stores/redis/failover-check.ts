import type { Cluster, Redis } from "ioredis";
import type { Connection } from "./connection.js";
import { infoField, serverInfo } from "./scripts/server-info.js";
import { seedsOf } from "./target.js";
import type { Address } from "./url.js";

/** A Sentinel pings its primary every second. */
const SENTINEL_SILENCE_MS = 1500;

/** What the Sentinels, or the Cluster's primaries, say of the server that we write to. */
export interface Verdict {
  /** Most of them are in touch with it, and none knows of a failover. */
  isPrimary: boolean;
  /** How many replicas they believe it has. */
  replicas: number;
}

/** Asks the Sentinels or the Cluster about the server that holds `key`. A lone server has nobody to ask. */
export function checkFailover(connection: Connection, key: string): Promise<Verdict> {
  const { address } = connection;
  if ("nodes" in address) return askCluster(connection, key);
  if (address.options.sentinels) return askSentinels(connection, key);
  return Promise.resolve({ isPrimary: true, replicas: 0 });
}

/** Every Sentinel is asked, since at first only the one that was given `SENTINEL FAILOVER` knows of it. */
async function askSentinels(connection: Connection, key: string): Promise<Verdict> {
  const { options } = connection.address as { options: Redis["options"] };
  const name = options.name!;
  const ask = async (address: Address) => {
    const client = connection.clientFor(address);
    const [id, primary, others] = await Promise.all([
      client.send("sentinel", ["myid"]),
      client.send("sentinel", ["master", name]),
      client.send("sentinel", ["sentinels", name]),
    ]).finally(() => client.close());
    return { id, primary: fieldsOf(primary as string[]), others: (others as string[][]).map(fieldsOf) };
  };

  const questions = seedsOf({ options }).map(ask);
  const seeds = await answersOf(questions);
  // With no answer at all, the first error is thrown.
  if (seeds.length === 0) await Promise.all(questions);
  const unasked = new Map(seeds.flatMap(({ others }) => others).map((other) => [other.runid, other]));
  for (const { id } of seeds) unasked.delete(id as string);
  const sentinels = [...unasked.values()].map(({ ip, port }) => ({ host: ip, port: Number(port) }));
  const all = [...seeds, ...(await answersOf(seedsOf({ options: { ...options, sentinels } }).map(ask)))];
  const views = [...new Map(all.map(({ id, primary }) => [id, primary])).values()];

  // Either may match, since the address differs behind NAT, and the run id does for a while after a restart.
  const runId = infoField(await connection.run<string>(serverInfo, [key], ["server"]), "run_id");
  const { remoteAddress, remotePort } = connection.primary.nodeOf(key)!.stream;
  const isOurs = ({ runid, ip, port }: Fields): boolean =>
    runid === runId || (ip === remoteAddress && Number(port) === remotePort);
  const inTouch = views.filter((view) => Number(view["last-ok-ping-reply"]) < SENTINEL_SILENCE_MS);
  return {
    isPrimary:
      views.every((view) => isOurs(view) && !/failover_in_progress|o_down/.test(view.flags!)) &&
      2 * inTouch.length > 1 + Math.max(...views.map((view) => Number(view["num-other-sentinels"]))),
    replicas: Math.max(...views.map((view) => Number(view["num-slaves"]))),
  };
}

/** Replicas are asked too, since one that has taken over by force is the first to know. */
async function askCluster(connection: Connection, key: string): Promise<Verdict> {
  const { primary: client } = connection;
  const own = parseNodes((await client.send("cluster", ["nodes"], client.nodeOf(key))) as string);
  const { id } = own.find(({ flags }) => flags.includes("myself"))!;
  const replicas = own.filter(({ primary }) => primary === id).length;
  const voters = own.filter(({ hasSlots }) => hasSlots).length;

  const ask = async ({ options }: Redis): Promise<NodeLine[]> => {
    const node = connection.clientFor({ options });
    return parseNodes((await node.send("cluster", ["nodes"]).finally(() => node.close())) as string);
  };
  const views = await answersOf((client.ioredis as Cluster).nodes().map(ask));
  const ofServer = (view: NodeLine[]): NodeLine | undefined => view.find((line) => line.id === id);
  const isVoter = (view: NodeLine[]): boolean =>
    view.some(({ flags, hasSlots }) => hasSlots && flags.includes("myself"));
  const inTouch = views.filter((view) => isVoter(view) && ofServer(view)?.isInTouch);
  return {
    isPrimary: views.every((view) => ofServer(view)?.hasSlots !== false) && 2 * inTouch.length > voters,
    replicas,
  };
}

/** A line of CLUSTER NODES. */
interface NodeLine {
  id: string;
  flags: string[];
  /** The id of the node that it replicates. */
  primary: string;
  hasSlots: boolean;
  isInTouch: boolean;
}

function parseNodes(text: string): NodeLine[] {
  return text
    .trim()
    .split("\n")
    .map((line) => {
      const [id = "", , flags = "", primary = "", , , , link, slots] = line.split(" ");
      const isInTouch = link === "connected" && !/\bfail\b/.test(flags);
      return { id, flags: flags.split(","), primary, hasSlots: slots !== undefined, isInTouch };
    });
}

type Fields = Record<string, string | undefined>;

function fieldsOf(reply: string[]): Fields {
  const fields: Fields = {};
  for (let i = 0; i < reply.length; i += 2) fields[reply[i]!] = reply[i + 1];
  return fields;
}

async function answersOf<Answer>(questions: Promise<Answer>[]): Promise<Answer[]> {
  const results = await Promise.allSettled(questions);
  return results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}
