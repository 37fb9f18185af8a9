import type { Interval } from "../../../payments/reporting/types.js";
import { quote } from "../../../table/wording.js";
import type { NamedColumns } from "../../replay/read/columns.js";
import type { Log, WordCount } from "../../replay/read/read-log.js";
import type { LoggedChannel, Replay, StrategyEstimate } from "../../replay/result.js";
import { percentColumn } from "./channels.js";
import { type Column, columns } from "./columns.js";
import { andMore, counted, grouped, points } from "./figures.js";
import { paint, plain, type Style } from "./text.js";

interface StrategyRow {
  name: string;
  rate: number;
  feeRate: number | undefined;
  gain?: Interval;
}

/** How the log was understood. */
interface Reading extends Pick<Log, "failures" | "passedOver"> {
  bill: string | undefined;
  columns: NamedColumns;
}

const WORDS_SHOWN = 20;

export function replayLines(result: Replay, reading: Reading): string[] {
  const { attempts, payments, from, to } = result;
  return [
    `${counted(attempts, "attempt")} at ${counted(payments, "payment")}, ${minute(from)} to ${minute(to)} UTC.`,
    paint(
      "dim",
      plain(`Columns${reading.bill ? ` of ${reading.bill}` : ""}: ${columnList(reading.columns)}.`),
    ),
    ...wordLine("Taken for failures", reading.failures),
    ...wordLine("Passed over as not payments", reading.passedOver),
    "",
    ...strategyTable(result),
    "",
    ...channelTable(result),
    "",
    ...result.warnings.map((warning) => `${paint("yellow", "warning:")} ${plain(warning)}`),
    "Success is of first attempts, by a doubly robust estimate, which assumes:",
    ...result.assumptions.map((assumption) => `- ${assumption}`),
  ];
}

function strategyTable({ logged, strategies }: Replay): string[] {
  const rows: StrategyRow[] = [
    { name: "as logged", rate: logged.successRate, feeRate: logged.feeRate },
    ...strategies.map((strategy) => ({ ...strategy, rate: strategy.successRate.estimate })),
  ];
  return columns(rows, [
    { title: "Strategy", text: ({ name }) => name },
    percentColumn("Success", ({ rate }) => rate),
    {
      title: "Gain, points",
      text: ({ gain }) => gain && points(gain.estimate),
      right: true,
      style: colourOfGain,
    },
    {
      title: "95% interval",
      text: ({ gain }) => gain && `${points(gain.low)} to ${points(gain.high)}`,
      right: true,
    },
    percentColumn("Fees", ({ feeRate }) => feeRate),
  ]);
}

function channelTable({ channels, strategies }: Replay): string[] {
  return columns(channels, [
    { title: "Channel", text: ({ name }) => name },
    { title: "Attempts", text: ({ attempts }) => grouped(attempts), right: true },
    { title: "First", text: ({ payments }) => grouped(payments), right: true },
    percentColumn("Success", ({ successRate }) => successRate),
    percentColumn("Share as logged", ({ share }) => share),
    ...strategies.map(shareColumn),
  ]);
}

function shareColumn({ name, shares }: StrategyEstimate): Column<LoggedChannel> {
  const byId = new Map(shares.map(({ id, share }) => [id, share]));
  return percentColumn(name, ({ id }) => byId.get(id) ?? 0);
}

function colourOfGain({ gain }: StrategyRow): Style | undefined {
  if (gain && gain.low > 0) return "green";
  return gain && gain.high < 0 ? "red" : undefined;
}

function wordLine(label: string, counts: WordCount[]): string[] {
  if (counts.length === 0) return [];
  const shown = counts.slice(0, WORDS_SHOWN).map(({ word, rows }) => `${quote(word)} (${grouped(rows)})`);
  return [plain(`${label}: ${[...shown, ...andMore(counts, WORDS_SHOWN)].join(", ")}.`)];
}

function columnList({ segments = [], ...byRole }: NamedColumns): string {
  const pairs = [...Object.entries(byRole), ...segments.map((title) => ["segment", title])];
  return pairs
    .flatMap(([role, title]) => (!title ? [] : role === title ? role : `${title} as ${role}`))
    .join(", ");
}

function minute(iso: string): string {
  return iso.slice(0, 16).replace("T", " ");
}
