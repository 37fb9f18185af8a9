import { MemoryData } from "../memory/data.js";
import type { PoolData } from "../steps.js";
import {
  type Add,
  type Contents,
  type Counter,
  EPOCH,
  type Kept,
  type LogPage,
  type Query,
  type Reading,
  SEQUENCES,
} from "../store.js";
import { counterKey } from "./counter-changes.js";
import type { Database } from "./database.js";
import type { Row } from "./driver.js";
import type { Plan } from "./plan.js";
import { join, list, type Sql, sql } from "./sql.js";
import { fromExact, toExact } from "./values.js";

/** One pool's rows. Each read is one statement, and so is as of one moment. */
export class PoolTables {
  readonly database: Database;
  /** As the column holds it. */
  readonly pool: string;

  constructor(database: Database, pool: string) {
    this.database = database;
    this.pool = pool;
  }

  /** Gives the values that the plan's counters had, or undefined if one of its conditions did not hold. */
  async apply(plan: Plan): Promise<((counter: Counter) => number) | undefined> {
    const values = await this.database.apply(plan);
    return values && ((counter) => values[counterKey(counter)]!);
  }

  async read({ documents, groups = [] }: Query): Promise<Reading> {
    const { database, pool } = this;
    const { now, milliseconds } = database.dialect;
    const rows = await this.#union([
      sql`SELECT 'now' AS kind, NULL AS group_name, NULL AS name, NULL AS text, ${now} AS number`,
      sql`SELECT 'due', NULL, NULL, NULL, ${milliseconds(sql`MIN(due_at)`)}
        FROM ${database.table("payments")} WHERE pool = ${pool}`,
      documents.length > 0 && this.#documents(documents),
      groups.length > 0 && this.#counters(groups),
    ]);
    const data = dataOf(rows);
    const [time, due] = ["now", "due"].map((kind) => rows.find((row) => row.kind === kind)!.number);
    return {
      documents: documents.map((name) => data.document(name)),
      groups: groups.map((name) => data.group(name)),
      nextDueAt: due === null ? undefined : Number(due),
      now: Number(time),
    };
  }

  /** All that decides the answer to a step on one of these payments. */
  async snapshot(keys: string[], limited: Add[]): Promise<PoolData> {
    const groups = new Set(limited.map(({ counter }) => counter.group));
    const counterKeys = new Set(limited.map(({ counter }) => counterKey(counter)));
    // CONCAT keeps a planner with old statistics from going through the whole pool by the primary key.
    const rows = await this.#union([
      sql`SELECT 'payment' AS kind, NULL AS group_name, payment_key AS name, record AS text, revision AS number
        FROM ${this.database.table("payments")}
        WHERE payment_key IN ${list([...new Set(keys)])} AND CONCAT(pool) = ${this.pool}`,
      this.#documents([EPOCH]),
      this.#counters([SEQUENCES]),
      groups.size > 0 && sql`${this.#counters([...groups])} AND counter_key IN ${list([...counterKeys])}`,
    ]);
    return dataOf(rows);
  }

  async readLog(log: string, after: number, limit = Infinity): Promise<LogPage> {
    const from = sql`FROM ${this.database.table("logs")} WHERE pool = ${this.pool} AND log = ${toExact(log)}`;
    const rows = await this.#union([
      sql`SELECT MAX(number) AS number, NULL AS entry ${from}`,
      sql`(SELECT number, entry ${from} AND number > ${after} ORDER BY number LIMIT ${`${Math.min(limit, 2 ** 30)}`})`,
    ]);
    const last = Number(rows.find(({ entry }) => entry === null)!.number);
    const page = rows
      .filter(({ entry }) => entry !== null)
      .sort((a, b) => Number(a.number) - Number(b.number));
    return {
      last,
      first: Number(page[0]?.number ?? last + 1),
      entries: page.map(({ entry }) => fromExact(entry)),
    };
  }

  async contents(): Promise<Contents> {
    const { database, pool } = this;
    const { now, milliseconds } = database.dialect;
    const rows = await database.search(sql`
      SELECT 'document' AS kind, name, ${milliseconds(sql`delete_at`)} - ${now} AS keep_ms
        FROM ${database.table("documents")} WHERE pool = ${pool}
      UNION ALL SELECT 'group', group_name, ${milliseconds(sql`MAX(delete_at)`)} - ${now}
        FROM ${database.table("counters")} WHERE pool = ${pool} GROUP BY group_name
      UNION ALL SELECT 'log', log, NULL FROM ${database.table("logs")} WHERE pool = ${pool} GROUP BY log`);
    const kept = (wanted: string): Kept[] =>
      rows.flatMap(({ kind, name, keep_ms }) => {
        if (kind !== wanted) return [];
        if (keep_ms === null) return { name: fromExact(name) };
        return Number(keep_ms) > 0 ? { name: fromExact(name), keepMs: Number(keep_ms) } : [];
      });
    return { documents: kept("document"), groups: kept("group"), logs: kept("log").map(({ name }) => name) };
  }

  #documents(names: string[]): Sql {
    const { now, timestamp } = this.database.dialect;
    return sql`SELECT 'document', NULL, name, value, NULL FROM ${this.database.table("documents")}
      WHERE pool = ${this.pool} AND name IN ${list(names.map(toExact))}
        AND (delete_at IS NULL OR delete_at > ${timestamp(now)})`;
  }

  #counters(groups: string[]): Sql {
    return sql`SELECT 'counter', group_name, name, NULL, value FROM ${this.database.table("counters")}
      WHERE pool = ${this.pool} AND group_name IN ${list(groups.map(toExact))}`;
  }

  #union(selects: (Sql | false)[]): Promise<Row[]> {
    return this.database.query(
      join(
        selects.filter((select) => select !== false),
        " UNION ALL ",
      ),
    );
  }
}

function dataOf(rows: Row[]): PoolData {
  const data = new MemoryData();
  for (const { kind, group_name, name, text, number } of rows) {
    if (kind === "document") data.setDocument(fromExact(name), fromExact(text), undefined);
    if (kind === "counter")
      data.setCounter({ group: fromExact(group_name), name: fromExact(name) }, Number(number));
    // The column's revision is the one that a write is checked against, even if someone has edited the row by hand.
    if (kind === "payment")
      data.setPayment(String(name), undefined, { ...JSON.parse(String(text)), revision: Number(number) });
  }
  return data;
}
