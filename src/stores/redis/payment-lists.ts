import type { PaymentRecord } from "../../payments/record.js";
import { matches } from "../listing.js";
import type { PaymentQuery, RecordPage } from "../store.js";
import type { Connection } from "./connection.js";
import { entryOf, type Listed, positionOf, timesOf } from "./index-entries.js";
import { type Index, indexNumber, type PoolKeys } from "./keys.js";
import { unpack } from "./packed-record.js";
import type { PaymentQueue } from "./payment-queue.js";
import { readRuns } from "./scripts/read-runs.js";

/** How many records one page looks at, so that it holds up neither Redis nor Node for long. */
const SEARCHED = 1000;

type Range = Omit<PaymentQuery, "order">;

/** Lists payments from the indexes. */
export class PaymentLists {
  readonly #connection: Connection;
  readonly #keys: PoolKeys;
  readonly #queue: PaymentQueue;

  constructor(connection: Connection, keys: PoolKeys, queue: PaymentQueue) {
    this.#connection = connection;
    this.#keys = keys;
    this.#queue = queue;
  }

  list(query: PaymentQuery): Promise<RecordPage> {
    return this.#page(indexesFor(query), query);
  }

  /** Finished payments that need not be kept after `now`. */
  expired(now: number, limit: number): Promise<RecordPage> {
    return this.#page(["keepUntil"], { to: now, limit });
  }

  async #page(indexes: Index[], query: Range): Promise<RecordPage> {
    const { state, channel, merchant, isOpen, needsAttention, limit } = query;
    const searches = (state ?? channel ?? merchant ?? (isOpen && needsAttention)) !== undefined;
    const count = searches ? SEARCHED : Math.min(limit, SEARCHED);
    const listed = await this.#entries(indexes, query, count);
    if (listed.length === 0) return { records: [] };

    const positions = listed.map(({ entry }) => positionOf(entry));
    const packed = await this.#connection.command<(string | null)[]>("hmget", [
      this.#keys.data,
      ...positions.map(({ key }) => key),
    ]);
    const records: PaymentRecord[] = [];
    for (const [place, position] of positions.entries()) {
      const record = packed[place] ? unpack(position.key, packed[place]) : undefined;
      const isAt = (index: Index): boolean => {
        const at = timesOf(record)[index];
        return at !== undefined && entryOf(at, position.key) === listed[place]!.entry;
      };
      if (!indexes.some(isAt)) this.#removeStray(listed[place]!, record);
      else if (matches(record!, query) && records.push(record!) >= limit) return { records, next: position };
    }
    return listed.length < count ? { records } : { records, next: positions.at(-1) };
  }

  /** The first `count` entries in the range, in the query's direction. */
  async #entries(
    indexes: Index[],
    { newestFirst, from = 0, to = Infinity, after }: Range,
    count: number,
  ): Promise<Listed[]> {
    if (to < 0) return [];
    const cursor = after && entryOf(after.at, after.key);
    let [low, high] = [entryOf(Math.ceil(from), ""), entryOf(to, "~")];
    if (cursor && newestFirst && cursor < high) high = cursor;
    if (cursor && !newestFirst && cursor > low) low = cursor;

    // Most runs are well filled, so a few are tried first. One more than `count` is always enough.
    for (let runs = Math.ceil(count / 8); ; runs *= 4) {
      const found = await this.#connection.run<string[][]>(readRuns, this.#keys.indexes, [
        ...(newestFirst ? [high, ""] : [low, high]),
        runs,
        ...indexes.map(indexNumber),
      ]);
      let isEnough = true;
      const listed = indexes.flatMap((index, place) => {
        const all = found[place]!.flatMap((run) => run.trimEnd().split(" "));
        const inRange = all.filter((entry) => entry > low && entry < high);
        const isPastRange = all.some((entry) => (newestFirst ? entry <= low : entry >= high));
        if (inRange.length < count && !isPastRange && found[place]!.length >= runs) isEnough = false;
        return inRange.map((entry) => ({ index, entry }));
      });
      if (!isEnough) continue;
      listed.sort((a, b) => (a.entry < b.entry === !newestFirst ? -1 : 1));
      return listed.slice(0, count);
    }
  }

  /** An entry outlives its record if Redis evicts the records. If this fails, the next listing tries again. */
  #removeStray(stray: Listed, record: PaymentRecord | undefined): void {
    const { key } = positionOf(stray.entry);
    this.#queue.write({ key, expected: record, record, adds: [], stray }).catch(() => {});
  }
}

function indexesFor({ order, state, isOpen, needsAttention }: PaymentQuery): Index[] {
  if (order === "dueAt") return ["due"];
  if (order === "followUpAt") return ["followUp"];
  if (needsAttention) return ["attention"];
  return isOpen || state === "open" ? ["open"] : ["open", "finished"];
}
