import type { PaymentRecord } from "../../payments/record.js";
import { matches, timeIn } from "../listing.js";
import type { PaymentQuery, RecordPage } from "../store.js";
import type { Dialect } from "./driver.js";
import type { PoolTables } from "./pool-tables.js";
import { join, raw, type Sql, sql } from "./sql.js";
import { toShown, toTime } from "./values.js";

const COLUMNS = { routedAt: "routed_at", dueAt: "due_at", followUpAt: "follow_up_at" };

export async function listPayments(tables: PoolTables, query: PaymentQuery): Promise<RecordPage> {
  const rows = await tables.database.search(statementFor(tables, query));
  // A payment comes once for each of its attempts on the channel that is searched for.
  const records: PaymentRecord[] = [...new Set(rows.map(({ record }) => String(record)))].map((text) =>
    JSON.parse(text),
  );
  const last = rows.length === query.limit ? records.at(-1) : undefined;
  return {
    // `toShown` can make two malformed texts look alike in a column, so the records are checked again.
    records: records.filter((record) => matches(record, query)),
    next: last && { at: timeIn[query.order](last)!, key: last.key },
  };
}

/**
 * One table is read in order, and the other is looked up row by row. Planners take a join on both time and key to
 * give almost no rows, and so would read and sort all of them.
 */
function statementFor({ database, pool }: PoolTables, query: PaymentQuery): Sql {
  const { channel, merchant, state, isOpen, needsAttention } = query;
  const [payments, attempts] = [database.table("payments"), database.table("attempts")];
  const together = sql`a.pool = p.pool AND a.routed_at = p.routed_at AND a.payment_key = p.payment_key`;
  const page = (table: Sql, conditions: Sql[]): Sql => pageOf(table, conditions, query, database.dialect);

  const conditions = [sql`p.pool = ${pool}`];
  if (merchant !== undefined) conditions.push(sql`p.merchant = ${toShown(merchant)!}`);
  if (state !== undefined) conditions.push(sql`p.state = ${state}`);
  if (isOpen || state === "open") conditions.push(sql`p.is_open = TRUE`);
  if (needsAttention) conditions.push(sql`p.needs_attention = TRUE`);

  if (channel !== undefined) {
    const isOnChannel = sql`a.channel = ${toShown(channel)!}`;
    // Most payments are paid, so the channel narrows such a search more than the state does.
    if (merchant === undefined && !isOpen && !needsAttention && (state ?? "paid") === "paid") {
      const payment = sql`FROM ${payments} p WHERE ${join([together, ...conditions], " AND ")}`;
      const wanted = [sql`a.pool = ${pool}`, isOnChannel, sql`(SELECT COUNT(*) ${payment}) > 0`];
      return sql`SELECT (SELECT p.record ${payment}) AS record FROM ${page(sql`${attempts} a`, wanted)}`;
    }
    conditions.push(sql`(SELECT COUNT(*) FROM ${attempts} a WHERE ${together} AND ${isOnChannel}) > 0`);
  }
  return sql`SELECT p.record FROM ${page(sql`${payments} p`, conditions)}`;
}

/** What follows FROM. */
function pageOf(table: Sql, filters: Sql[], query: PaymentQuery, dialect: Dialect): Sql {
  const { order, newestFirst, from, to, after, limit } = query;
  const timestamp = (ms: number): Sql => dialect.timestamp(sql`${toTime(ms)}`);
  const time = raw(COLUMNS[order]);
  const [beyond, direction] = newestFirst ? [sql`<`, sql`DESC`] : [sql`>`, sql`ASC`];

  const conditions = [...filters, sql`${time} IS NOT NULL`];
  if (from !== undefined) conditions.push(sql`${time} >= ${timestamp(from)}`);
  if (to !== undefined) conditions.push(sql`${time} <= ${timestamp(to)}`);
  if (after) {
    const at = timestamp(after.at);
    conditions.push(
      sql`${time} ${beyond}= ${at} AND (${time} ${beyond} ${at} OR payment_key ${beyond} ${after.key})`,
    );
  }
  return sql`${table} WHERE ${join(conditions, " AND ")}
    ORDER BY ${time} ${direction}, payment_key ${direction} LIMIT ${`${limit}`}`;
}
