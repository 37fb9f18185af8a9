import { type Command, InvalidArgumentError, Option } from "commander";
import { isYaml, loadTable } from "../../../table/files/load-table.js";
import { isCurrency } from "../../../table/money.js";
import { type Columns, type NamedColumns, type Role, roles } from "../../replay/read/columns.js";
import { readLog } from "../../replay/read/read-log.js";
import { replay } from "../../replay/replay.js";
import { addComparisonOptions, type ComparisonFlags, strategiesFrom } from "../comparison-flags.js";
import { type EncodingFlags, encodingOption, examples } from "../options.js";
import { type OutputFlags, print } from "../output/print.js";
import { progress } from "../output/progress.js";
import { replayLines } from "../output/replay.js";

interface Flags
  extends ComparisonFlags,
    EncodingFlags,
    OutputFlags,
    Partial<Record<`${Role}Column`, string>> {
  table?: string;
  channel?: string;
  segment?: string[];
  success?: string[];
  currency?: string;
}

const contents: Record<Role, string> = {
  time: "when the attempt was made",
  date: "the date, if the time has none",
  zone: "the time's zone",
  channel: "the channel's id or name",
  outcome: "how it ended",
  type: "what a row is, such as a refund",
  payment: "the id that a payment's retries share",
  amount: "the amount",
  currency: "the currency",
  method: "the payment method",
  country: "the country",
  latency: "how long the answer took",
  paid: "when the order was paid",
  chance: "the probability that the channel had",
  merchant: "the merchant",
  attributes: "the attributes, as JSON",
};

export function define(command: Command): void {
  command
    .description("Estimate, from a log of your own attempts, what each strategy would have done with them.")
    .argument("<log>", "a CSV, TSV or xlsx file with one attempt to a row")
    .option("--table <file>", "fees, weights and rules (default: the log's channels at its own shares)")
    .addOption(
      new Option("--channel <name>", "for a file of one channel, such as a provider's bill")
        .argParser(channelName)
        .conflicts("channelColumn"),
    )
    .option("--segment <headers...>", "other columns that your routing depended on")
    .option("--success <words...>", "the outcomes that are successes; all others are not")
    .option("--currency <code>", "for a log that names none", currencyCode);
  addComparisonOptions(command).addOption(encodingOption());
  for (const role of roles) command.option(`--${role}-column <header>`, `the column of ${contents[role]}`);
  command
    .addHelpText(
      "after",
      examples(
        "replay attempts.csv",
        "replay alipay-bill.csv --channel alipay --encoding gbk",
        "replay log.xlsx --table channels.yaml --channel-column Route --success PAID",
      ),
    )
    .action(run);
}

function channelName(text: string): string {
  if (text.trim() !== "") return text.trim();
  throw new InvalidArgumentError("Give a channel's id or name.");
}

function currencyCode(text: string): string {
  if (isCurrency(text.toUpperCase())) return text.toUpperCase();
  throw new InvalidArgumentError("Give an ISO 4217 code, such as EUR.");
}

async function run(file: string, flags: Flags): Promise<void> {
  const { channel, encoding, success, currency, seed } = flags;
  // YAML and JSON are UTF-8 even beside a log that Excel saved otherwise.
  const tableEncoding = isYaml(flags.table ?? "") ? undefined : encoding;
  const table =
    flags.table === undefined ? undefined : await loadTable(flags.table, { encoding: tableEncoding });
  const named: NamedColumns = { segments: flags.segment };
  for (const role of roles) named[role] = flags[`${role}Column`];

  const log = await readLog(file, { columns: named, channel, table, encoding, success, currency });
  const strategies = strategiesFrom(flags);
  const result = await replay(log.attempts, { table, strategies, seed, onProgress: progress(flags) });
  const { columns, failures, passedOver } = log;
  const reading = { bill: columns.bill?.name, columns: titlesOf(columns), failures, passedOver };
  print(flags, { ...result, ...reading }, () => replayLines(result, reading));
}

function titlesOf(columns: Columns): NamedColumns {
  const titles: NamedColumns = {};
  for (const role of roles) titles[role] = columns[role]?.title;
  return { ...titles, segments: columns.segments.map(({ title }) => title) };
}
