import { isIP } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { Cluster, type ClusterNode, Redis, type RedisOptions } from "ioredis";
import { PaydrawError } from "../../errors.js";
import { type Address, parseRedisUrl } from "./url.js";

/**
 * A URL, ioredis options, or a client of the user's. Only a client's settings are used, `keyPrefix` among them.
 * Its offline queue and resends could apply a write twice, so we connect on our own and leave it untouched.
 */
export type RedisTarget = string | RedisOptions | Redis | Cluster;

export function addressOf(target: RedisTarget): Address {
  if (typeof target === "string") return parseRedisUrl(target);
  if (typeof target !== "object" || target === null) {
    throw new PaydrawError("invalid_input", "Name Redis by a URL, ioredis options or an ioredis client.");
  }
  // Not instanceof: the user's client may come from another copy of ioredis.
  if (!("duplicate" in target)) return { options: target };
  if (!("options" in target && "sendCommand" in target && "isCluster" in target)) {
    throw new PaydrawError("invalid_input", "The Redis client is not from ioredis. Give its URL instead.");
  }
  if (!target.isCluster) return { options: (target as Redis).options };
  const { startupNodes } = target as unknown as { startupNodes: ClusterNode[] };
  return { nodes: startupNodes, options: (target as Cluster).options };
}

/** Names a Redis among others, without credentials. Sentinels and Cluster nodes may be given in any order. */
export function nameOf(address: Address): string {
  const hostOf = (node: ClusterNode): string =>
    typeof node === "object"
      ? `${node.host ?? "localhost"}:${node.port ?? 6379}`
      : `${node}`.replace(/^.*(@|\/\/)|[/?].*/g, "");
  const hostsOf = (nodes: ClusterNode[]): string => nodes.map(hostOf).sort().join();
  const { keyPrefix } = address.options;
  const prefix = keyPrefix ? `#${keyPrefix}` : "";
  if ("nodes" in address) return `redis+cluster://${hostsOf(address.nodes)}${prefix}`;
  const { sentinels, name, path, db = 0 } = address.options;
  if (sentinels) return `redis+sentinel://${hostsOf(sentinels)}/${name}/${db}${prefix}`;
  return `redis://${path ?? hostOf(address.options)}/${db}${prefix}`;
}

/** The Sentinels or Cluster nodes that are asked first, each as a server of its own. */
export function seedsOf(address: Address): Address[] {
  if ("nodes" in address) {
    const nodes = address.nodes.filter((node) => typeof node === "object");
    return nodes.map((node) => ({ options: { ...address.options.redisOptions, ...node } }));
  }
  const {
    sentinels,
    sentinelUsername: username,
    sentinelPassword: password,
    sentinelTLS: tls,
  } = address.options;
  return (sentinels ?? []).map((sentinel) => ({
    options: { port: 26379, ...sentinel, username, password, tls },
  }));
}

/** The delay is short and has no backoff, since a fleet must agree soon after Redis returns. */
export const retryDelay = (): number => 50 + Math.random() * 100;

/** A client that never queues or resends a command. Through Sentinel or a Cluster, it finds a server in `role`. */
export function dial(address: Address, role: "master" | "slave", timeoutMs: number): Redis | Cluster {
  const everyServer = {
    protocol: 2,
    replyMapping: "legacy",
    stringNumbers: false,
    disableClientInfo: true,
    maintNotifications: "disabled",
    enableAutoPipelining: false,
    autoResendUnfulfilledCommands: false,
    autoResubscribe: false,
    maxRetriesPerRequest: 0,
    // These two would take a stalled event loop for an outage. Deadline does their work.
    commandTimeout: undefined,
    socketTimeout: undefined,
    connectTimeout: Math.max(1000, 2 * timeoutMs),
    disconnectTimeout: 100,
  } satisfies RedisOptions;

  if ("nodes" in address) {
    const cluster = new Cluster(address.nodes, {
      ...address.options,
      redisOptions: { ...address.options.redisOptions, ...everyServer, enableReadyCheck: false },
      scaleReads: role,
      lazyConnect: false,
      enableOfflineQueue: false,
      enableReadyCheck: false,
      enableAutoPipelining: false,
      clusterRetryStrategy: retryDelay,
      clusterNodeRetryStrategy: null,
      slotsRefreshTimeout: everyServer.connectTimeout,
      // A new primary shows itself by a redirection, but a new replica does not.
      slotsRefreshInterval: role === "slave" ? 5000 : undefined,
      // Above 0, a command whose connection closed is sent again.
      retryDelayOnFailover: 0,
      retryDelayOnClusterDown: 0,
      maxRedirections: 8,
      retryDelayOnTryAgain: timeoutMs / 16,
    });
    // Node sends no TLS server name unless it is given one, and each node has its own.
    return cluster.on("+node", ({ options }: Redis) => {
      const { host, tls } = options;
      if (tls && !isIP(host!)) options.tls = { servername: host, ...(tls as ConnectionOptions) };
    });
  }
  return new Redis({
    ...address.options,
    ...everyServer,
    role,
    lazyConnect: false,
    enableOfflineQueue: false,
    // Through Sentinel, this is what confirms the server's role.
    enableReadyCheck: Boolean(address.options.sentinels),
    retryStrategy: retryDelay,
    reconnectOnError: (error: Error) => error.message.includes("READONLY"),
    failoverDetector: true,
    sentinelRetryStrategy: retryDelay,
    sentinelReconnectStrategy: () => 1000,
    sentinelCommandTimeout: timeoutMs,
  });
}
