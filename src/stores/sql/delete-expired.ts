import { Plan } from "./plan.js";
import type { PoolTables } from "./pool-tables.js";
import { raw, sql } from "./sql.js";
import { toTime } from "./values.js";

/** This is few enough that the transaction holds up no payment. */
const PAYMENTS_AT_ONCE = 250;

/** Deletes some of what is past its time, and says whether there is more. */
export async function deleteExpired(tables: PoolTables, routerNow: number): Promise<boolean> {
  const { database, pool } = tables;
  const { timestamp } = database.dialect;
  const now = timestamp(database.dialect.now);
  const [payments, documents, counters] = [
    database.table("payments"),
    database.table("documents"),
    database.table("counters"),
  ];
  const rows = await database.search(sql`
    (SELECT 'payment' AS kind, record AS text FROM ${payments}
      WHERE pool = ${pool} AND delete_at <= ${timestamp(sql`${toTime(routerNow)}`)}
      ORDER BY delete_at LIMIT ${raw(`${PAYMENTS_AT_ONCE}`)})
    UNION ALL (SELECT 'document', name FROM ${documents}
      WHERE pool = ${pool} AND delete_at <= ${now} ORDER BY delete_at LIMIT 10)
    UNION ALL (SELECT 'group', group_name FROM ${counters}
      WHERE pool = ${pool} AND delete_at <= ${now} ORDER BY delete_at LIMIT 10)`);
  const texts = (wanted: string): string[] => [
    ...new Set(rows.flatMap(({ kind, text }) => (kind === wanted ? String(text) : []))),
  ];

  for (const name of texts("document"))
    await database.search(
      sql`DELETE FROM ${documents} WHERE pool = ${pool} AND name = ${name} AND delete_at <= ${now}`,
    );

  // Each counter has a time of its own, so that a group needs no row that all its adds would write.
  for (const name of texts("group")) {
    const group = sql`pool = ${pool} AND group_name = ${name}`;
    const [row] = await database.search(sql`
      SELECT ${database.dialect.milliseconds(sql`MAX(delete_at)`)} AS latest FROM ${counters}
      WHERE ${group} AND delete_at > ${now}`);
    const action =
      row!.latest === null
        ? sql`DELETE FROM ${counters}`
        : sql`UPDATE ${counters} SET delete_at = ${timestamp(sql`${Number(row!.latest)}`)}`;
    await database.search(sql`${action} WHERE ${group} AND delete_at <= ${now}`);
  }

  const records = texts("payment");
  if (records.length === 0) return false;
  const plan = new Plan(pool);
  for (const text of records) plan.replace(JSON.parse(text), undefined);
  // If another router has deleted one of them first, the rest is left to it.
  return (await tables.apply(plan)) !== undefined && records.length === PAYMENTS_AT_ONCE;
}
