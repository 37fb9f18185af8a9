import type { Clock } from "../../clock.js";
import { PaydrawError } from "../../errors.js";
import { checkTimeout } from "../deadline.js";
import { LONG_SETTLED_MS, type PoolStore, type Store, type StoreListener } from "../store.js";
import { Database } from "./database.js";
import { SqlPoolStore } from "./pool-store.js";
import { TEXT_LENGTH } from "./tables.js";
import { resolveTarget, type SqlTarget } from "./target.js";
import { toExact } from "./values.js";

export interface SqlStoreOptions {
  /** What the name of each table starts with. A URL may give it as `?prefix=`. Default "paydraw_". */
  prefix?: string;
  /** How long the database may stay silent before it counts as down. Default 750. */
  timeoutMs?: number;
}

/** A store in PostgreSQL, MySQL or MariaDB, which any number of processes share. */
export function sqlStore(target: SqlTarget, options: SqlStoreOptions = {}): Store {
  return storeIn(target, options, { create: true });
}

/** As `sqlStore`, but it makes no tables in a database that has none. Opening it then rejects with `NoTables`. */
export function existingSqlStore(url: string): Store {
  return storeIn(url, {}, { create: false });
}

function storeIn(
  target: SqlTarget,
  { prefix, timeoutMs = 750 }: SqlStoreOptions,
  { create }: { create: boolean },
): Store {
  return {
    // A getter, so that a wrong target is refused when a router starts, as every other mistake is.
    get address(): string {
      return resolveTarget(target, prefix).address;
    },
    settledMs: LONG_SETTLED_MS,
    async open(name: string, clock: Clock, listener: StoreListener): Promise<PoolStore> {
      checkTimeout(timeoutMs);
      const pool = toExact(name);
      if (pool.length > TEXT_LENGTH)
        throw new PaydrawError("invalid_input", "The pool's name is too long for a SQL store.");

      const driver = await resolveTarget(target, prefix).openDriver(timeoutMs);
      const store = new SqlPoolStore(new Database(driver, { timeoutMs, create }), pool, clock, listener);
      await store.start().catch(async (error: unknown) => {
        await store.close();
        throw error;
      });
      return store;
    },
  };
}
