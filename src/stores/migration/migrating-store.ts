import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, PaydrawError } from "../../errors.js";
import {
  type Change,
  type Contents,
  EPOCH,
  type Fence,
  type LogPage,
  type PaymentQuery,
  type PaymentReadResult,
  type PaymentWrite,
  type PaymentWriteResult,
  type PoolStore,
  type Query,
  type Reading,
  type RecordPage,
} from "../store.js";
import { MIGRATING, type Migration, migrate } from "./migrate.js";

/** How long a step waits for a migration that began after the start. */
const MAX_WAIT_MS = 2000;

/** Gives the store once its pool is in format 2, or at once if it is down. */
export async function migrated(migration: Migration): Promise<PoolStore> {
  const store = new MigratingStore(migration);
  try {
    if (await migration.old.exists()) await store.migrate();
  } catch (error) {
    if (hasCode(error, "store_unavailable")) return store;
    await store.close();
    throw error;
  }
  return store;
}

/** Wraps a store so that callers never see a pool as empty or half filled while it has data in format 1. */
class MigratingStore implements PoolStore {
  readonly mirror: PoolStore["mirror"];
  readonly #migration: Migration;
  readonly #store: PoolStore;
  #isMigrated = false;
  #running: Promise<void> | undefined;

  constructor(migration: Migration) {
    this.#migration = migration;
    this.#store = migration.store;
    this.mirror = this.#store.mirror?.bind(this.#store);
  }

  migrate(): Promise<void> {
    this.#running ??= migrate(this.#migration)
      .then(() => {
        this.#isMigrated = true;
      })
      .finally(() => {
        this.#running = undefined;
      });
    return this.#running;
  }

  /**
   * A pool with no epoch is checked again for old data, since a loss removes the seals, and a restore may bring data
   * back.
   */
  async read(query: Query): Promise<Reading> {
    const reading = await this.#readWithEpoch(query);
    if (reading.epoch !== undefined && reading.epoch !== MIGRATING) return reading;
    this.#isMigrated = false;
    if (reading.epoch === undefined && !(await this.#migration.old.exists())) return reading;
    await this.#waitForMigration();
    const again = await this.#readWithEpoch(query);
    if (again.epoch === MIGRATING) throw stillMigrating();
    return again;
  }

  /** A new pool is sealed at its first write, so that a command which only reads leaves nothing in the store. */
  async change(change: Change): Promise<number[] | undefined> {
    if (!this.#isMigrated) await this.#waitForMigration();
    return this.#store.change(change);
  }

  async readLog(log: string, after: number, limit?: number): Promise<LogPage> {
    if (!this.#isMigrated) await this.read({ documents: [] });
    return this.#store.readLog(log, after, limit);
  }

  async listPayments(query: PaymentQuery): Promise<RecordPage> {
    if (!this.#isMigrated) await this.read({ documents: [] });
    return this.#store.listPayments(query);
  }

  async contents(): Promise<Contents> {
    if (!this.#isMigrated) await this.read({ documents: [] });
    return this.#store.contents();
  }

  // No router's fence passes until the migration has ended, so payments need no other guard.

  readPayment(key: string, fence: Fence): Promise<PaymentReadResult> {
    return this.#store.readPayment(key, fence);
  }

  writePayment(write: PaymentWrite): Promise<PaymentWriteResult> {
    return this.#store.writePayment(write);
  }

  close(): Promise<void> {
    return this.#store.close();
  }

  async #readWithEpoch(query: Query): Promise<Reading & { epoch?: string }> {
    const reading = await this.#store.read({ ...query, documents: [...query.documents, EPOCH] });
    const epoch = reading.documents.pop();
    return { ...reading, epoch };
  }

  #waitForMigration(): Promise<void> {
    const giveUp = sleep(MAX_WAIT_MS, undefined, { ref: false }).then(() => Promise.reject(stillMigrating()));
    return Promise.race([this.migrate(), giveUp]);
  }
}

function stillMigrating(): PaydrawError {
  return new PaydrawError("store_unavailable", "The pool's data is still being migrated to format 2.");
}
