import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import type { ConnectionOptions } from "node:tls";
import type { ClusterNode, ClusterOptions, RedisOptions } from "ioredis";
import { PaydrawError } from "../../errors.js";

/** Where Redis is, in ioredis's terms. */
export type Address = { options: RedisOptions } | { nodes: ClusterNode[]; options: ClusterOptions };

/** `URL` cannot read a list of hosts. */
const PARTS = /^redis(s?)(?:\+(sentinel|cluster))?:\/\/(?:([^/?]*)@)?([^/?]*)\/?([^?]*)(?:\?(.*))?$/i;
const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i;
const TLS_FILES = ["ca", "cert", "key"] as const;
const PARAMETERS = [...TLS_FILES, "servername", "db", "sentinelUsername", "sentinelPassword"];

/** No message quotes the URL: any part of a mistyped one may be the password. */
const wrong = (what: string): PaydrawError => new PaydrawError("invalid_input", `The Redis URL ${what}.`);

export function parseRedisUrl(url: string): Address {
  const [matched, secure, kind = "", user = "", hostList = "", path = "", search] =
    PARTS.exec(url.trim()) ?? [];
  if (!matched) {
    throw wrong("must start with redis://, redis+sentinel:// or redis+cluster:// (rediss in each, for TLS)");
  }
  const topology = kind.toLowerCase();
  const hosts = hostList.split(",").map((host) => parseHost(host, topology === "sentinel" ? 26379 : 6379));
  // `URLSearchParams` would read a "+" in a password as a space.
  const query = new URLSearchParams(search?.replaceAll("+", "%2B"));
  if ([...query.keys()].some((name) => !PARAMETERS.includes(name))) {
    throw wrong(`has an unknown parameter. It takes ${PARAMETERS.join(", ")}`);
  }

  const segments = path.split("/").map(decode);
  const name = topology === "sentinel" ? segments.shift() : undefined;
  const db = segments.join("") || query.get("db") || "0";
  if (!/^\d+$/.test(db)) throw wrong("must end in a database number, or in none");

  const [username, ...password] = user.split(":").map(decode);
  const tls = parseTls(Boolean(secure), query);
  const options: RedisOptions = { username, password: password.join(":"), db: Number(db), tls };

  if (topology === "cluster") {
    if (options.db !== 0) throw wrong("names a database, but a Cluster has only database 0");
    // Certificates name hosts, so the names must not be turned into addresses first.
    return { nodes: hosts, options: { redisOptions: options, dnsLookup: (host, done) => done(null, host) } };
  }
  if (topology === "sentinel") {
    if (!name) throw wrong("must name the primary, as in redis+sentinel://host:26379/mymaster");
    const sentinelUsername = query.get("sentinelUsername") ?? undefined;
    const sentinelPassword = query.get("sentinelPassword") ?? undefined;
    const security = {
      sentinelUsername,
      sentinelPassword,
      sentinelTLS: tls,
      enableTLSForSentinelMode: !!tls,
    };
    return { options: { ...options, ...security, sentinels: hosts, name } };
  }
  if (hosts.length > 1) throw wrong("has several hosts, which need redis+sentinel:// or redis+cluster://");
  const { host, port } = hosts[0]!;
  if (tls && !isIP(host)) tls.servername ??= host;
  return { options: { ...options, host, port } };
}

function parseHost(text: string, defaultPort: number): { host: string; port: number } {
  const [matched, ipv6, name, port = defaultPort] = HOST.exec(text) ?? [];
  if (!matched || Number(port) < 1 || Number(port) > 65_535) {
    throw wrong("has no valid host and port. In a password, write / as %2F and ? as %3F");
  }
  return { host: (ipv6 ?? name)!, port: Number(port) };
}

function parseTls(secure: boolean, query: URLSearchParams): ConnectionOptions | undefined {
  const tls: ConnectionOptions = {};
  if (query.has("servername")) tls.servername = query.get("servername")!;
  for (const name of TLS_FILES.filter((file) => query.has(file))) {
    try {
      tls[name] = readFileSync(query.get(name)!);
    } catch (error) {
      throw wrong(`names a ${name} file that cannot be read (${(error as NodeJS.ErrnoException).code})`);
    }
  }
  if (secure) return tls;
  if (Object.keys(tls).length > 0) throw wrong("has TLS settings, so it must start with rediss");
  return undefined;
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw wrong("has a % that starts no escape. Write it as %25");
  }
}
