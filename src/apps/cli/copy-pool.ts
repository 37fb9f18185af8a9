import { isDeepStrictEqual } from "node:util";
import { systemClock } from "../../clock.js";
import { PaydrawError } from "../../errors.js";
import { Membership, ROUTERS } from "../../fleet/membership.js";
import { isPaid } from "../../payments/record.js";
import { isFinished, timeIn } from "../../stores/listing.js";
import { entriesOf, type Item, TRANSFERRED, Transfer } from "../../stores/migration/transfer.js";
import {
  DEFAULT_SETTLED_MS,
  EPOCH,
  FILLING,
  type Kept,
  noListener,
  type PoolStore,
  type Position,
  SEQUENCES,
  type Store,
} from "../../stores/store.js";

const PAGE = 1000;

export interface CopyOptions {
  from: Store;
  to: Store;
  pool: string;
  /** `done` goes from 0 to 1 over both stages. */
  onProgress(done: number, stage: "copying" | "checking"): void;
  warn(message: string): void;
}

/** How much there was of each kind. */
export type Copied = Record<"payments" | "documents" | "counterGroups" | "logEntries", number>;

interface Copying {
  source: PoolStore;
  target: PoolStore;
  transfer: Transfer;
}

const COUNTED_AS = {
  payment: "payments",
  document: "documents",
  group: "counterGroups",
  entry: "logEntries",
} as const;

/**
 * Copies a pool that no router is using into a store that does not have it, and compares the two. The copy gets
 * the pool's epoch last, so nothing can route on it before it is whole, and routers see no loss when they move.
 */
export async function copyPool(options: CopyOptions): Promise<Copied> {
  const { from, to, pool, warn } = options;
  const listener = { ...noListener, warn };
  const source = await from.open(pool, systemClock, listener);
  try {
    const epoch = await epochOfIdle(source, pool);
    const target = await to.open(pool, systemClock, listener);
    try {
      const transfer = await beginTransfer(target, options);
      const copied = await copyAndCheck({ source, target, transfer }, options);
      if ((await epochOfIdle(source, pool)) !== epoch) throw differs("the epoch");
      await transfer.finish(epoch);
      return copied;
    } finally {
      await target.close();
    }
  } finally {
    await source.close();
  }
}

/** The item as the target should hold it: a finished payment is kept for longer if the target's retention is longer. */
function forTarget(item: Item, { from, to }: CopyOptions): Item {
  const settledMs = to.settledMs ?? DEFAULT_SETTLED_MS;
  if (item.kind !== "payment" || settledMs <= (from.settledMs ?? DEFAULT_SETTLED_MS)) return item;
  const { record } = item;
  if (!isFinished(record) && !record.attempts.some(isPaid)) return item;
  const settledAt = Math.max(...record.attempts.map(({ at, answeredAt = at }) => answeredAt));
  return { ...item, record: { ...record, keepUntil: Math.max(record.keepUntil, settledAt + settledMs) } };
}

async function epochOfIdle(source: PoolStore, pool: string): Promise<string> {
  const { documents, now = Date.now() } = await source.read({ documents: [EPOCH, ROUTERS] });
  const [epoch, routers] = documents;
  if (epoch === undefined || epoch.startsWith(FILLING))
    throw refusal(`The source has no pool ${JSON.stringify(pool)}, or only a part of it.`);
  const members = new Membership(source, { ...systemClock, now: () => now }, 0);
  members.see(routers, false);
  // The count includes this process, which is no router.
  if (members.count > 1) {
    throw refusal(
      "A router is using the source, and what it wrote from now on would be left behind. " +
        "Stop every router first. One that was killed is forgotten after 15 seconds.",
    );
  }
  return epoch;
}

/** Resumes an interrupted copy from the same source, and refuses a target that has any other data. */
async function beginTransfer(target: PoolStore, { from, pool }: CopyOptions): Promise<Transfer> {
  const transfer = new Transfer(target, `${FILLING}a copy from ${from.address}`);
  const [epoch] = (await target.read({ documents: [EPOCH] })).documents;
  const hasOtherData = epoch === undefined && Object.values(await target.contents()).flat().length > 0;
  if (!hasOtherData && (await transfer.begin())) return transfer;
  throw refusal(`The target already has data for the pool ${JSON.stringify(pool)}. Nothing was copied.`);
}

async function copyAndCheck({ source, target, transfer }: Copying, options: CopyOptions): Promise<Copied> {
  const { onProgress } = options;
  const copied: Copied = { payments: 0, documents: 0, counterGroups: 0, logEntries: 0 };
  for await (const items of itemsOf(source, (done) => onProgress(0.7 * done, "copying"))) {
    await transfer.write(items.map((item) => forTarget(item, options)));
    for (const { kind } of items) copied[COUNTED_AS[kind]]++;
  }
  await compare(
    itemsOf(source, (done) => onProgress(0.7 + 0.29 * done, "checking")),
    itemsOf(target),
    options,
  );
  onProgress(1, "checking");
  return copied;
}

/** All of a pool but its epoch, in the same order from any store. Progress goes by the payments' times. */
async function* itemsOf(store: PoolStore, onProgress?: (done: number) => void): AsyncGenerator<Item[]> {
  const [newest] = (await store.listPayments({ order: "routedAt", newestFirst: true, limit: 1 })).records;
  let firstAt: number | undefined;
  let after: Position | undefined;
  do {
    const { records, next } = await store.listPayments({ order: "routedAt", after, limit: PAGE });
    firstAt ??= records[0] && timeIn.routedAt(records[0]);
    const span = newest && firstAt !== undefined ? timeIn.routedAt(newest)! - firstAt : 0;
    onProgress?.(after && span > 0 ? Math.min(1, (after.at - firstAt!) / span) : 0);
    yield records.map((record) => ({ kind: "payment", record, adds: [] }));
    after = next;
  } while (after);

  const { documents, groups, logs } = await store.contents();
  for (const { name, keepMs } of byName(documents)) {
    if (name === EPOCH || name === TRANSFERRED) continue;
    const [text] = (await store.read({ documents: [name] })).documents;
    if (text !== undefined) yield [{ kind: "document", name, text, keepMs }];
  }
  for (const { name, keepMs } of [
    ...byName(groups).filter(({ name }) => name !== SEQUENCES),
    { name: SEQUENCES },
  ]) {
    const [all] = (await store.read({ documents: [], groups: [name] })).groups;
    const counters = new Map([...all!].filter(([, value]) => value > 0));
    // The copy's own writes have raised the first sequence, so that one is always set.
    if (name === SEQUENCES && !counters.has("0")) counters.set("0", 0);
    if (counters.size > 0) yield [{ kind: "group", name, counters, keepMs }];
  }
  for (const log of logs.sort()) yield* entriesOf(log, store.readLog.bind(store));
}

/** Compares the two pools item by item. An item that has expired meanwhile may be missing from either. */
async function compare(
  source: AsyncIterable<Item[]>,
  target: AsyncIterable<Item[]>,
  options: CopyOptions,
): Promise<void> {
  const [originals, copies] = [oneByOne(source), oneByOne(target)];
  let original = (await originals.next()).value;
  let copy = (await copies.next()).value;
  while (original || copy) {
    const isSame =
      original && copy && isDeepStrictEqual(contentOf(forTarget(original, options)), contentOf(copy));
    const skipsOriginal = !isSame && original && isExpiring(original);
    const skipsCopy = !isSame && !skipsOriginal && copy && isExpiring(copy);
    if (!isSame && !skipsOriginal && !skipsCopy) throw differs(nameOf((original ?? copy)!));
    if (isSame || skipsOriginal) original = (await originals.next()).value;
    if (isSame || skipsCopy) copy = (await copies.next()).value;
  }
}

async function* oneByOne(pages: AsyncIterable<Item[]>): AsyncGenerator<Item, undefined> {
  for await (const page of pages) yield* page;
}

/** Stores differ in whether a field is undefined or missing, and in how long they keep a group. */
function contentOf(item: Item): unknown {
  if (item.kind === "payment") return JSON.parse(JSON.stringify(item.record));
  return item.kind === "entry" ? item : { ...item, keepMs: item.keepMs !== undefined };
}

/** Whether the item expires within an hour, which allows for the two stores' clocks and for inexact expiry times. */
function isExpiring(item: Item): boolean {
  const soonMs = 3_600_000;
  if (item.kind === "payment") return isFinished(item.record) && item.record.keepUntil < Date.now() + soonMs;
  return item.kind !== "entry" && item.keepMs !== undefined && item.keepMs < soonMs;
}

function nameOf(item: Item): string {
  if (item.kind === "payment") return `the payment ${JSON.stringify(item.record.id ?? item.record.key)}`;
  return item.kind === "entry"
    ? `the log ${JSON.stringify(item.log)}`
    : `the ${item.kind} ${JSON.stringify(item.name)}`;
}

function byName(kept: Kept[]): Kept[] {
  return kept.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function differs(place: string): PaydrawError {
  return refusal(
    `The copy differs from the source at ${place}, so no router will use it. ` +
      "Make sure that nothing writes to the source, empty the target, and copy again.",
  );
}

function refusal(message: string): PaydrawError {
  return new PaydrawError("invalid_input", message);
}
