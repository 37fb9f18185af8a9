import { resolve } from "node:path";
import type { Clock } from "../../clock.js";
import { migrated } from "../migration/migrating-store.js";
import { OldDiskPool } from "../migration/old-disk.js";
import { LONG_SETTLED_MS, type PoolStore, type Store, type StoreListener } from "../store.js";
import { DiskData } from "./data.js";
import { Database } from "./database.js";
import { DiskPoolStore } from "./pool-store.js";

/** A store in a folder, which processes on one machine may share. It acknowledges only what is synced to disk. */
export function diskStore(folder: string): Store {
  return {
    address: `disk:${resolve(folder)}`,
    settledMs: LONG_SETTLED_MS,
    async open(pool: string, clock: Clock, listener: StoreListener): Promise<PoolStore> {
      const database = Database.open(folder);
      const store = new DiskPoolStore(database, new DiskData(database, pool, clock), listener);
      const old = new OldDiskPool(database, pool);
      return migrated({ old, store, pool, clock, settledMs: LONG_SETTLED_MS });
    },
  };
}
