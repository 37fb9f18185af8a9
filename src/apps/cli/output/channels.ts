import type { ChannelState } from "../../../router/types.js";
import type { Learned } from "../../../strategies/statistics/statistics.js";
import type { Column } from "./columns.js";
import { bar, grouped, percent } from "./figures.js";
import { paint, plain, type Style } from "./text.js";

const BAR_CELLS = 20;

const stateStyles: Record<ChannelState, Style> = {
  active: "green",
  recovering: "cyan",
  maintenance: "yellow",
  capped: "yellow",
  closed: "dim",
  disabled: "dim",
  ejected: "red",
};

/** The columns that start every table of channels. */
export const channelColumns: Column<{ id: string; name?: string; merchant?: string[] }>[] = [
  { title: "ID", text: ({ id }) => id, style: () => "bold" },
  { title: "Name", text: ({ id, name }) => (name === id ? undefined : name) },
  { title: "Merchant", text: ({ merchant }) => merchant?.join(", ") },
];

export const stateColumn: Column<{ state: ChannelState }> = {
  title: "State",
  text: ({ state }) => state,
  style: ({ state }) => stateStyles[state],
};

export function percentColumn<Row>(title: string, fraction: (row: Row) => number | undefined): Column<Row> {
  return {
    title,
    right: true,
    text(row) {
      const value = fraction(row);
      return value === undefined ? undefined : percent(value);
    },
  };
}

/** Scaled to the largest row, so that the bars of a hundred channels still differ. */
export function barColumn<Row>(rows: readonly Row[], value: (row: Row) => number): Column<Row> {
  const largest = Math.max(...rows.map(value));
  return { title: "", text: (row) => bar(value(row) / largest, BAR_CELLS), style: () => "cyan" };
}

export const conversionColumns: Column<Learned>[] = [
  percentColumn("Conversion", ({ conversionRate }) => conversionRate),
  {
    title: "Time to pay",
    text: ({ medianTimeToPayMs: ms }) => (ms === undefined ? ms : `${grouped(Math.round(ms / 1_000))} s`),
    right: true,
  },
];

export function findingLines(channels: (Learned & { id: string })[]): string[] {
  const lines = channels.flatMap(({ id, findings = [] }) =>
    findings.map(({ detail }) => plain(`${id}  ${detail}`)),
  );
  return lines.length === 0 ? [] : ["", paint("bold", "Findings"), ...lines];
}
