import type { Command } from "commander";
import { loadTable } from "../../../table/files/load-table.js";
import type { Table } from "../../../table/types.js";
import { baseWeights } from "../../../table/weights.js";
import { type EncodingFlags, encodingOption, examples } from "../options.js";
import { inline } from "../output/changes.js";
import { channelColumns, stateColumn } from "../output/channels.js";
import { columns } from "../output/columns.js";
import { andMore, counted, rounded } from "../output/figures.js";
import { type OutputFlags, print } from "../output/print.js";
import { paint, plain } from "../output/text.js";

const CONDITIONS = ["accepts", "hours", "maintenance", "caps", "rateLimit", "rebates", "share"] as const;
const CONDITIONS_SHOWN = 40;

export function define(command: Command): void {
  command
    .description("Check a table file, and show how it was read. Every problem is listed at once.")
    .argument("<file>", "a table: YAML, JSON, CSV, TSV or xlsx")
    .addOption(encodingOption())
    .addHelpText("after", examples("check channels.yaml", "check channels.csv --encoding gbk"))
    .action(check);
}

async function check(file: string, flags: EncodingFlags & OutputFlags): Promise<void> {
  const table = await loadTable(file, { encoding: flags.encoding });
  const weights = baseWeights(table);
  const rows = table.channels.map((channel, index) => ({
    ...channel,
    state: channel.status ?? "active",
    weight: weights[index]!,
  }));
  const contents = [
    counted(rows.length, "channel"),
    table.rules?.length && counted(table.rules.length, "rule"),
    `${table.strategy ?? "weighted"} strategy`,
    table.timezone && `time zone ${table.timezone}`,
    table.fallback && `fallback ${table.fallback}`,
  ];
  print(flags, { valid: true, table }, () => [
    ...columns(rows, [
      ...channelColumns,
      { ...stateColumn, title: "Status" },
      { title: "Weight", text: ({ weight }) => rounded(weight), right: true },
      { title: "Fee", text: ({ fee }) => fee },
    ]),
    ...conditionLines(table),
    "",
    `${plain(file)} is ${paint("green", "valid")}: ${plain(contents.filter(Boolean).join(", "))}.`,
  ]);
}

/** Amounts and times are where a sheet is most easily misread, so they are shown as they were understood. */
function conditionLines({ channels }: Table): string[] {
  const rows = channels.flatMap((channel) =>
    CONDITIONS.flatMap((key) => (channel[key] ? { id: channel.id, key, value: channel[key] } : [])),
  );
  if (rows.length === 0) return [];
  return [
    "",
    ...columns(rows.slice(0, CONDITIONS_SHOWN), [
      ...channelColumns,
      { title: "Key", text: ({ key }) => key },
      { title: "Read as", text: ({ value }) => inline(value) },
    ]),
    ...andMore(rows, CONDITIONS_SHOWN),
  ];
}
