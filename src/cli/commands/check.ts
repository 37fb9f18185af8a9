import type { Command } from "commander";
import { loadTable } from "../../files/load-table.js";
import { baseWeights } from "../../table/weights.js";
import { type EncodingFlags, encodingOption, examples } from "../options.js";
import { channelColumns, stateColumn } from "../output/channels.js";
import { columns } from "../output/columns.js";
import { counted, rounded } from "../output/figures.js";
import { type OutputFlags, print } from "../output/print.js";
import { paint, plain } from "../output/text.js";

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
    table.fallback && `fallback ${table.fallback}`,
  ];
  print(flags, { valid: true, table }, () => [
    ...columns(rows, [
      ...channelColumns,
      { ...stateColumn, title: "Status" },
      { title: "Weight", text: ({ weight }) => rounded(weight), right: true },
      { title: "Fee", text: ({ fee }) => fee },
    ]),
    "",
    `${plain(file)} is ${paint("green", "valid")}: ${plain(contents.filter(Boolean).join(", "))}.`,
  ]);
}
