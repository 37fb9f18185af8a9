import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option } from "commander";
import type { Store } from "../../stores/store.js";
import { CommandError, EmptyPool } from "./failure.js";

export const DEFAULT_FOLDER = ".paydraw";

export interface StoreFlags {
  redis?: string;
  sql?: string;
  data?: string;
  pool: string;
}

export type StorePlace = { redis: string } | { sql: string } | { folder: string };

export function addStoreOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--redis <url>", "the Redis that holds the pool (or PAYDRAW_REDIS)").conflicts("data"),
    )
    .addOption(
      new Option("--sql <url>", "the PostgreSQL or MySQL that holds the pool (or PAYDRAW_SQL)").conflicts([
        "redis",
        "data",
      ]),
    )
    .option("--data <dir>", `the folder that holds the pool (default: ${DEFAULT_FOLDER})`)
    .option("--pool <name>", "the pool within that store", "default");
}

/**
 * Chooses the store by the flags, then the environment, then the default folder, which must exist unless `create` is
 * set.
 */
export function storePlace({ redis, sql, data }: StoreFlags, { create }: { create: boolean }): StorePlace {
  // An unset shell variable must not send a change to some other store.
  for (const [flag, value] of Object.entries({ redis, sql, data }))
    if (value === "") throw new CommandError("usage", `--${flag} is empty`);
  if (redis) return { redis };
  if (sql) return { sql };
  if (data) return { folder: data };

  const { PAYDRAW_REDIS, PAYDRAW_SQL } = process.env;
  if (PAYDRAW_REDIS && PAYDRAW_SQL)
    throw new CommandError(
      "usage",
      "PAYDRAW_REDIS and PAYDRAW_SQL are both set: unset one, or pass --redis or --sql",
    );
  if (PAYDRAW_REDIS) return { redis: PAYDRAW_REDIS };
  if (PAYDRAW_SQL) return { sql: PAYDRAW_SQL };
  if (create || existsSync(DEFAULT_FOLDER)) return { folder: DEFAULT_FOLDER };
  throw new CommandError(
    "usage",
    `no store: pass --redis URL, --sql URL or --data DIR, or set PAYDRAW_REDIS or PAYDRAW_SQL (there is no ${DEFAULT_FOLDER} folder here)`,
  );
}

/** For a flag that takes a URL or a folder. */
export function placeNamed(flag: string, text: string): StorePlace {
  if (/^rediss?(\+\w+)?:\/\//i.test(text)) return { redis: text };
  if (/^(postgres(ql)?|mysql|mariadb):\/\//i.test(text)) return { sql: text };
  // A mistyped URL must not become a folder.
  if (text === "" || /:\/|^[\w.-]+:\d+$/.test(text.replace(/^[a-z]:/i, "")))
    throw new CommandError("usage", `${flag} must be a folder, or a URL such as redis://127.0.0.1:6379`);
  return { folder: text };
}

export async function storeAt(place: StorePlace, list?: string): Promise<Store> {
  if ("redis" in place)
    return (await import("../../stores/redis/index.js")).redisStore(place.redis, { list });
  if ("sql" in place) return (await import("../../stores/sql/index.js")).sqlStore(place.sql);
  return (await import("../../stores/disk/index.js")).diskStore(place.folder);
}

/** As `storeAt`, but it makes nothing in a folder or a database that has no data, such as a mistyped one. */
export async function existingStoreAt(place: StorePlace): Promise<Store> {
  if ("sql" in place) {
    const { existingSqlStore } = await import("../../stores/sql/store.js");
    const { NoTables } = await import("../../stores/sql/schema.js");
    const store = existingSqlStore(place.sql);
    const open: Store["open"] = (...given) =>
      store.open(...given).catch((error: unknown) => {
        throw error instanceof NoTables ? new EmptyPool(error.message) : error;
      });
    return { ...store, open };
  }
  if ("folder" in place) {
    const { FILE } = await import("../../stores/disk/file.js");
    if (!existsSync(join(place.folder, FILE))) throw new EmptyPool(`there is no data in ${place.folder}`);
  }
  return storeAt(place);
}
