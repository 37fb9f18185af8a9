import { invalid } from "../../errors.js";
import { pastTables } from "../../fleet/history.js";
import type { TableVersion } from "../../fleet/table-version.js";
import { limits } from "../../limits.js";
import type { PoolStore } from "../../stores/store.js";
import { rebateRate, termsOf } from "../../strategies/terms.js";
import { type Days, dayName, daysOfMonth, HOUR_MS, monthName, monthSpan } from "../../table/calendar.js";
import { feeOn } from "../../table/fee.js";
import type { Channel } from "../../table/types.js";
import { type DayLabels, type HourLabels, hoursGroup, totalsGroup } from "../reporting-counters.js";
import { checkTotalsQuery } from "../schema.js";
import { checkedDays, readCounters } from "./days.js";
import type { DayTotals, HourTotals, MonthTotals, TotalsQuery } from "./types.js";

/** What a report is made from. */
export interface Source {
  store: PoolStore;
  live: TableVersion;
  today: number;
}

type Filter = Pick<TotalsQuery, "channel" | "merchant">;

const NOTHING = { attempts: 0, paid: 0, amount: 0, refunded: 0, fee: 0 };

/** In order of time, then channel, then currency. A row that would be all zeros is left out. */
export async function readTotals(
  source: Source,
  input: TotalsQuery,
): Promise<HourTotals[] | DayTotals[] | MonthTotals[]> {
  const query = checkTotalsQuery(input);
  const days = checkedDays(query, source.today);
  if (query.per === "hour")
    return hourTotals(source, query.from ? days : { ...days, first: days.last }, query);
  if (query.per === "month") return monthTotals(source, days, query);

  const rows = new Rows<DayTotals>((day, channel, currency) => ({
    day: dayName(day),
    channel,
    currency,
    ...NOTHING,
  }));
  await readCounters<DayLabels>(source.store, totalsGroup, days, ({ day, figure, labels, value }) => {
    if (isWanted(labels, query)) rows.add(day, labels, figure, value);
  });
  return rows.sorted();
}

async function hourTotals({ store, today }: Source, days: Days, filter: Filter): Promise<HourTotals[]> {
  if (days.first < today - limits.hourlyTotalsDays) {
    const message = `is too long ago: totals by the hour are kept for ${limits.hourlyTotalsDays} days`;
    throw invalid("invalid_input", [{ field: "from", message }]);
  }
  const rows = new Rows<HourTotals>((hour, channel, currency) => ({
    hour: new Date(hour * HOUR_MS).toISOString(),
    channel,
    currency,
    paid: 0,
    amount: 0,
  }));
  await readCounters<HourLabels>(store, hoursGroup, days, ({ figure, labels, value }) => {
    const [channel, currency, merchant, hour] = labels;
    const ofDay: DayLabels = [channel, currency, merchant];
    if (isWanted(ofDay, filter)) rows.add(hour, ofDay, figure, value);
  });
  return rows.sorted();
}

async function monthTotals(source: Source, { first, last }: Days, filter: Filter): Promise<MonthTotals[]> {
  const all: MonthTotals[] = [];
  for (let month = daysOfMonth(first); month.first <= last; month = daysOfMonth(month.last + 1)) {
    const newRow = (day: number, channel: string, currency: string | undefined): MonthTotals => ({
      month: monthName(day),
      channel,
      currency,
      ...NOTHING,
      rebate: 0,
    });
    // A tier is reached by all of a channel's merchants together.
    const [wanted, whole] = [new Rows(newRow), new Rows(newRow)];
    await readCounters<DayLabels>(source.store, totalsGroup, month, ({ figure, labels, value }) => {
      whole.add(month.first, labels, figure, value);
      if (isWanted(labels, filter)) wanted.add(month.first, labels, figure, value);
    });
    const rows = wanted.sorted();
    const channels = await channelsOf(source, month, rows);
    for (const row of rows) {
      const { channel, currency } = row;
      const volume = volumeOf(whole.get(month.first, channel, currency));
      row.rebate = feeOn(
        { rate: rebateRateOf(channels.get(channel), currency, volume) },
        volumeOf(row),
        currency,
      );
      all.push(row);
    }
  }
  return all;
}

/**
 * Each row's channel as it was at the end of that month, so that a later change of rebates leaves past months alone.
 */
async function channelsOf(
  { store, live }: Source,
  month: Days,
  rows: MonthTotals[],
): Promise<Map<string, Channel>> {
  const { end } = monthSpan(month.first, live.table.timezone);
  const missing = new Set(rows.map(({ channel }) => channel));
  const found = new Map<string, Channel>();
  if (missing.size === 0) return found;
  for await (const { table, since } of pastTables(store, live)) {
    if (since >= end) continue;
    for (const channel of table.channels) if (missing.delete(channel.id)) found.set(channel.id, channel);
    if (missing.size === 0) break;
  }
  return found;
}

function rebateRateOf(channel: Channel | undefined, currency: string | undefined, volume: number): number {
  const rebates = channel && termsOf({ channels: [channel] })[0]!.rebates;
  return rebates && rebates.currency === currency ? rebateRate(rebates.tiers, volume) : 0;
}

function volumeOf({ amount, refunded }: MonthTotals): number {
  return Math.max(0, amount - refunded);
}

function isWanted([channel, , merchant]: DayLabels, filter: Filter): boolean {
  return channel === (filter.channel?.toString() ?? channel) && merchant === (filter.merchant ?? merchant);
}

/** Sums counters into a row for each time, channel and currency. */
class Rows<Row extends { channel: string; currency?: string }> {
  readonly #rows = new Map<string, { time: number; row: Row }>();
  readonly #newRow: (time: number, channel: string, currency: string | undefined) => Row;

  constructor(newRow: (time: number, channel: string, currency: string | undefined) => Row) {
    this.#newRow = newRow;
  }

  get(time: number, channel: string, currency = ""): Row {
    const key = `${time}:${currency}:${channel}`;
    let entry = this.#rows.get(key);
    if (!entry) {
      entry = { time, row: this.#newRow(time, channel, currency || undefined) };
      this.#rows.set(key, entry);
    }
    return entry.row;
  }

  add(time: number, [channel, currency]: DayLabels, figure: string, value: number): void {
    const figures: Record<string, unknown> = this.get(time, channel, currency);
    // A later release may count figures that this one does not show.
    if (typeof figures[figure] === "number") figures[figure] += value;
  }

  sorted(): Row[] {
    const compare = (a = "", b = ""): number => (a < b ? -1 : a > b ? 1 : 0);
    return [...this.#rows.values()]
      .sort(
        (a, b) =>
          a.time - b.time || compare(a.row.channel, b.row.channel) || compare(a.row.currency, b.row.currency),
      )
      .map(({ row }) => row);
  }
}
