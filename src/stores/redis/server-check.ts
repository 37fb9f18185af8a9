import { PaydrawError } from "../../errors.js";
import { infoField } from "./scripts/server-info.js";

const OLDEST_VERSION = "6.2";

/** Errors that waiting will not cure, each with its remedy. */
const MISTAKES: [RegExp, string][] = [
  [/WRONGPASS|NOAUTH|invalid password/, "Check the user and the password."],
  [/NOPERM/, "The ACL user lacks a permission; docs/redis.md lists those needed."],
  [/certificate/i, "For a private CA, add ?ca=FILE to the URL; for a client certificate, cert and key."],
  [/DB index|SELECT is not allowed/, "Check the database number."],
  [/cluster support disabled/, "This is no Cluster: use redis://."],
  [/MOVED \d/, "This is a Cluster: use redis+cluster://."],
  [/unknown command .eval/i, "If this is a Sentinel, use redis+sentinel://host:port/name."],
];

const refusal = (message: string): PaydrawError => new PaydrawError("invalid_input", message);

/** Throws when `error` shows a mistake in the set-up, and not an outage. */
export function refuseMistake({ message }: Error): void {
  const remedy = MISTAKES.find(([sign]) => sign.test(message))?.[1];
  if (remedy) throw refusal(`${message.replace(/\.$/, "")}. ${remedy}`);
}

/** The settings of a server that can lose data. */
export interface Risks {
  /** Its `maxmemory-policy`, if that can evict keys that have no expiry. */
  evicts: string | undefined;
  lacksAppendOnlyFile: boolean;
}

/** Throws for a server that we cannot work on. */
export function checkInfo(info: string, asCluster: boolean): Risks {
  const field = (name: string): string | undefined => infoField(info, name);
  const version = field("redis_version");
  if (version && version.localeCompare(OLDEST_VERSION, "en", { numeric: true }) < 0) {
    throw refusal(`Redis ${version} is too old: paydraw needs ${OLDEST_VERSION} or later.`);
  }
  if (field("cluster_enabled") === "1" && !asCluster) {
    throw refusal("This Redis is part of a Cluster: use redis+cluster://.");
  }
  const policy = field("maxmemory_policy");
  return {
    evicts: policy?.startsWith("allkeys") ? policy : undefined,
    lacksAppendOnlyFile: field("aof_enabled") === "0",
  };
}
