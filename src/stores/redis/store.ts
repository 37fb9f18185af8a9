import type { Clock } from "../../clock.js";
import { Mirror } from "../../redis-list/mirror.js";
import { migrated } from "../migration/migrating-store.js";
import { OldRedisPool } from "../migration/old-redis.js";
import { DEFAULT_SETTLED_MS, type PoolStore, type Store, type StoreListener } from "../store.js";
import { Connection, type ConnectionOptions } from "./connection.js";
import { PoolKeys } from "./keys.js";
import { RedisPoolStore } from "./pool-store.js";
import { addressOf, nameOf, type RedisTarget } from "./target.js";
import { Watch } from "./watch.js";

export interface RedisStoreOptions extends ConnectionOptions {
  /** The key of a List to keep in step with the live weights, for clients in any language. */
  list?: string;
}

/** A store that any number of processes share. Each router that opens it has its own connections. */
export function redisStore(target: RedisTarget, options: RedisStoreOptions = {}): Store {
  return {
    // A getter, so that a wrong target is refused when a router starts, as every other mistake is.
    get address(): string {
      return nameOf(addressOf(target));
    },
    isVolatile: true,
    async open(pool: string, clock: Clock, listener: StoreListener): Promise<PoolStore> {
      const connection = new Connection(target, options);
      const keys = new PoolKeys(pool);
      const watch = new Watch(connection, keys, listener);
      const store = new RedisPoolStore({ connection, keys, watch, clock, listener });
      try {
        await watch.start();
        if (options.list !== undefined) {
          await store.attach(new Mirror(connection, { key: options.list, pool, store, listener }));
        }
      } catch (error) {
        await store.close();
        throw error;
      }
      const old = new OldRedisPool(connection, pool);
      return migrated({ old, store, pool, clock, settledMs: DEFAULT_SETTLED_MS });
    },
  };
}
