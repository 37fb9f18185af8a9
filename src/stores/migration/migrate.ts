import { type Clock, DAY_MS } from "../../clock.js";
import { PaymentCounters } from "../../payments/counters.js";
import { emptyRecord } from "../../payments/record.js";
import { EPOCH, FILLING, type PoolStore } from "../store.js";
import { type OldDocument, type OldPool, SEALS, SET_ASIDE } from "./old-pool.js";
import { OPEN_MS, recordOf } from "./old-record.js";
import { entriesOf, type Item, Transfer, TransferEnded } from "./transfer.js";

/** The pool's epoch while its data is being moved. */
export const MIGRATING = `${FILLING}a migration from format 1`;

/** How long format 1 kept finished payments by default, and so how far back its records are complete. */
const OLD_SETTLED_MS = 4 * DAY_MS;
const GROUP_KEEP_MS = 100 * DAY_MS;
const LOGS = ["history", "events"];
/** Documents that format 2 has no use for. The strategies' statistics count other things now. */
const DROPPED = [...Object.keys(SEALS), `${SET_ASIDE}${EPOCH}`, "restored", "measured:1"];

export interface Migration {
  old: OldPool;
  store: PoolStore;
  pool: string;
  clock: Clock;
  /** How long the store keeps finished payments by default. */
  settledMs: number;
}

/**
 * Locks release 0.1.0 out of a pool (see `SEALS`), and moves the data that it stored into format 2. A new pool is
 * sealed too, since that release would otherwise create a pool of the same name beside it.
 */
export async function migrate(migration: Migration): Promise<void> {
  const { old, store, clock, settledMs } = migration;
  const hasOldData = await old.seal();
  const reading = await store.read({ documents: [EPOCH] });
  if (!hasOldData && reading.documents[0] !== MIGRATING) return;

  const now = Math.floor(reading.now ?? clock.now());
  const documents = await old.documents(now);
  const setAside = (name: string): string | undefined =>
    documents.find((document) => document.name === SET_ASIDE + name)?.text;
  // An epoch of format 1 is the time of its creation, a dot, and random text.
  const [bornAt = now, origin = "unknown"] = setAside(EPOCH)?.split(".") ?? [];
  const { secret = "" } = JSON.parse(setAside("head") ?? "{}");

  const transfer = new Transfer(store, MIGRATING);
  try {
    if (await transfer.begin()) {
      for await (const items of paymentsOf(migration, secret, now)) await transfer.write(items);
      for await (const items of restOf(old, documents)) await transfer.write(items);
      // A router with a longer retention must know that the migrated payments are deleted sooner.
      const routers = { members: [], retentions: { [Math.min(settledMs, OPEN_MS)]: now } };
      await transfer.write([{ kind: "document", name: "routers", text: JSON.stringify(routers) }]);
      const trustedSince = Math.max(Number(bornAt), now - OLD_SETTLED_MS);
      await transfer.finish(JSON.stringify({ origin, number: 0, trustedSince }));
    }
  } catch (error) {
    // The next round finds out whether another process has finished the work.
    if (error instanceof TransferEnded) return migrate(migration);
    throw error;
  }

  // The old data is deleted only if this pool was migrated from it.
  const [epoch] = (await store.read({ documents: [EPOCH] })).documents;
  if (epoch?.includes(`"origin":"${origin}"`)) await old.discard();
}

async function* paymentsOf(migration: Migration, secret: string, now: number): AsyncGenerator<Item[]> {
  const { old, pool, settledMs } = migration;
  const counters = new PaymentCounters();
  for await (const payments of old.payments(now)) {
    yield payments.map((payment) => {
      const record = recordOf(payment, { pool, secret }, settledMs);
      // The caps' counters have counted these payments already.
      const adds = counters
        .adds(emptyRecord(record), record)
        .filter(({ counter }) => counter.group.startsWith("totals:"));
      return { kind: "payment", record, adds };
    });
  }
}

async function* restOf(old: OldPool, documents: OldDocument[]): AsyncGenerator<Item[]> {
  for (const log of LOGS) yield* entriesOf(log, old.readLog.bind(old));
  for (const { name, counters } of await old.groups()) {
    counters.delete("writes");
    yield [{ kind: "group", name, counters, keepMs: GROUP_KEEP_MS }];
  }
  for (const { name, text, keepMs } of documents) {
    if (DROPPED.includes(name)) continue;
    const ownName = name.startsWith(SET_ASIDE) ? name.slice(SET_ASIDE.length) : name;
    yield [{ kind: "document", name: ownName, text, keepMs }];
  }
}
