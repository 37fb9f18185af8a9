import type { Connection } from "../redis/connection.js";
import { hashTagOf } from "../redis/keys.js";
import { numbersByName, script } from "../redis/script.js";
import type { LogPage } from "../store.js";
import { fromStored } from "../well-formed.js";
import {
  type OldDocument,
  type OldGroup,
  type OldPayment,
  type OldPool,
  SEALS,
  SET_ASIDE,
} from "./old-pool.js";

// After the pool's prefix, the keys of format 1 are: `doc:NAME`, a string; `book:NAME`, a hash of counters;
// `log:NAME`, a list, and `last:NAME`, its last entry's number; `p:ID`, a finished payment, which expires; and
// `open` and `due`, a hash and a sorted set of the open payments.

/** Lua can hand a command only so many arguments. */
const PAGE = 500;

/** KEYS: each sealed document, then where it is set aside. ARGV: the seals. */
const seal = script(`
local setAside = 0
for i, seal in ipairs(ARGV) do
  local key, aside = KEYS[2 * i - 1], KEYS[2 * i]
  local text = redis.call("GET", key)
  if text ~= seal then
    if text then redis.call("SET", aside, text) end
    redis.call("SET", key, seal)
  end
  setAside = setAside + redis.call("EXISTS", aside)
end
return setAside
`);

/**
 * A script, so that it reaches the pool's node of a Cluster and learns the client's own key prefix.
 * KEYS: a prefix. ARGV: the cursor. Gives the next cursor, and what follows the prefix in each key found.
 */
const scan = script(`
local pattern = string.gsub(KEYS[1], "[%*%?%[%]\\\\]", "\\\\%0")
local found = redis.call("SCAN", ARGV[1], "MATCH", pattern .. "*", "COUNT", ${PAGE})
for i, key in ipairs(found[2]) do found[2][i] = string.sub(key, #KEYS[1] + 1) end
return found
`);

/** Gives the place in KEYS, the text and the time to live of each string that still exists. */
const readStrings = script(`
local found = {}
for i, key in ipairs(KEYS) do
  local text = redis.call("GET", key)
  if text then found[#found + 1] = { i - 1, text, redis.call("PTTL", key) } end
end
return found
`);

const readGroup = script(`return redis.call("HGETALL", KEYS[1])`);

/** KEYS: log, last. ARGV: after, limit. Gives the first entry's number, and the entries. */
const readLog = script(`
local dropped = (redis.call("GET", KEYS[2]) or 0) - redis.call("LLEN", KEYS[1])
local start = math.max(0, ARGV[1] - dropped)
return { dropped + start + 1, redis.call("LRANGE", KEYS[1], start, start + ARGV[2] - 1) }
`);

/** KEYS: open, due. ARGV: the cursor. Gives the next cursor, and each payment's id, record and due time. */
const scanOpen = script(`
local found = redis.call("HSCAN", KEYS[1], ARGV[1], "COUNT", ${PAGE})
local fields, page = found[2], {}
for i = 1, #fields, 2 do
  page[#page + 1] = { fields[i], fields[i + 1], redis.call("ZSCORE", KEYS[2], fields[i]) or "0" }
end
return { found[1], page }
`);

const removeOpen = script(`
for _, id in ipairs(ARGV) do
  redis.call("HDEL", KEYS[1], id)
  redis.call("ZREM", KEYS[2], id)
end
`);

const count = script(`return redis.call("EXISTS", unpack(KEYS))`);

const remove = script(`redis.call("UNLINK", unpack(KEYS))`);

export class OldRedisPool implements OldPool {
  readonly #connection: Connection;
  readonly #prefix: string;

  constructor(connection: Connection, pool: string) {
    this.#connection = connection;
    this.#prefix = `paydraw:v1:${hashTagOf(pool)}:`;
  }

  async exists(): Promise<boolean> {
    return (await this.#connection.run<number>(count, this.#keys(Object.keys(SEALS), "doc:"), [])) > 0;
  }

  async seal(): Promise<boolean> {
    const keys = Object.keys(SEALS).flatMap((name) => [`doc:${name}`, `doc:${SET_ASIDE}${name}`]);
    return (await this.#connection.run<number>(seal, this.#keys(keys), Object.values(SEALS))) > 0;
  }

  async documents(): Promise<OldDocument[]> {
    const documents = [];
    for await (const names of this.#scan("doc:")) documents.push(...(await this.#strings("doc:", names)));
    return documents;
  }

  async groups(): Promise<OldGroup[]> {
    const groups = [];
    for await (const names of this.#scan("book:")) {
      for (const name of names) {
        const fields = await this.#connection.run<string[]>(readGroup, this.#keys([name], "book:"), []);
        groups.push({ name: fromStored(name), counters: numbersByName(fields) });
      }
    }
    return groups;
  }

  async readLog(log: string, after: number, limit: number): Promise<Omit<LogPage, "last">> {
    const keys = this.#keys([`log:${log}`, `last:${log}`]);
    const [first, entries] = await this.#connection.run<[number, string[]]>(readLog, keys, [after, limit]);
    return { first, entries };
  }

  /** Scans again until a pass finds nothing, since a failover may bring back payments that had been moved. */
  async *payments(now: number): AsyncGenerator<OldPayment[]> {
    let hasFound: boolean;
    do {
      hasFound = false;
      for (const pages of [this.#openPayments(), this.#finishedPayments(now)]) {
        for await (const page of pages) {
          hasFound = true;
          yield page;
        }
      }
    } while (hasFound);
  }

  async discard(): Promise<void> {
    const seals = Object.keys(SEALS).map((name) => `doc:${name}`);
    const setAside = Object.keys(SEALS).map((name) => `doc:${SET_ASIDE}${name}`);
    for await (const names of this.#scan("")) {
      await this.#remove(names.filter((name) => !seals.includes(name) && !setAside.includes(name)));
    }
    await this.#remove(setAside);
  }

  async *#openPayments(): AsyncGenerator<OldPayment[]> {
    const keys = this.#keys(["open", "due"]);
    let cursor = "0";
    do {
      const [next, page] = await this.#connection.run<[string, [string, string, string][]]>(scanOpen, keys, [
        cursor,
      ]);
      cursor = next;
      if (page.length === 0) continue;
      yield page.map(([id, text, dueAt]) => ({
        id: fromStored(id),
        text: fromStored(text),
        until: Number(dueAt),
      }));
      await this.#connection.run(
        removeOpen,
        keys,
        page.map(([id]) => id),
      );
    } while (cursor !== "0");
  }

  async *#finishedPayments(now: number): AsyncGenerator<OldPayment[]> {
    for await (const ids of this.#scan("p:")) {
      const page = await this.#strings("p:", ids);
      yield page.map(({ name, text, keepMs = 0 }) => ({
        id: name,
        text: fromStored(text),
        until: now + keepMs,
      }));
      await this.#remove(ids, "p:");
    }
  }

  /** Gives no empty page. */
  async *#scan(kind: string): AsyncGenerator<string[]> {
    let cursor = "0";
    do {
      const [next, names] = await this.#connection.run<[string, string[]]>(scan, this.#keys([kind]), [
        cursor,
      ]);
      cursor = next;
      if (names.length > 0) yield names;
    } while (cursor !== "0");
  }

  async #strings(kind: string, names: string[]): Promise<OldDocument[]> {
    const found = await this.#connection.run<[number, string, number][]>(
      readStrings,
      this.#keys(names, kind),
      [],
    );
    return found.map(([place, text, ttl]) => ({
      name: fromStored(names[place]!),
      text,
      keepMs: ttl < 0 ? undefined : ttl,
    }));
  }

  async #remove(names: string[], kind = ""): Promise<void> {
    if (names.length > 0) await this.#connection.run(remove, this.#keys(names, kind), []);
  }

  #keys(names: string[], kind = ""): string[] {
    return names.map((name) => this.#prefix + kind + name);
  }
}
