import { type Command, Option } from "commander";
import { periods, type TotalsQuery } from "../../../payments/reporting/types.js";
import { totalsCsv } from "../../export/totals.js";
import { examples } from "../options.js";
import { holdoutLines } from "../output/holdout.js";
import { type OutputFlags, print } from "../output/print.js";
import { totalsLines } from "../output/totals.js";
import { withLiveRouter } from "../routers.js";
import { addStoreOptions, type StoreFlags } from "../store-flags.js";

interface Flags extends StoreFlags, OutputFlags, TotalsQuery {
  month?: string;
  csv?: boolean;
  holdout?: boolean;
}

export function define(command: Command): void {
  command
    .description("Show what each channel took, refunded and cost, in days of the table's time zone.")
    .option("--from <day>", "the first day or month, such as 2027-03-01 (default: the start of the month)")
    .option("--to <day>", "the last day or month, which is included (default: today)")
    .addOption(
      new Option("--month <month>", "one month, such as 2027-03, with its rebates").conflicts(["from", "to"]),
    )
    .addOption(
      new Option("--per <period>", "what a row covers (default: day, or month with --month)").choices(
        periods,
      ),
    )
    .option("--channel <id>", "only this channel")
    .option("--merchant <id>", "only this merchant's payments")
    .addOption(new Option("--csv", "print CSV, for a spreadsheet").conflicts("json"))
    .addOption(
      new Option("--holdout", "show what the strategy gained over the table's weights").conflicts([
        "per",
        "channel",
        "merchant",
        "csv",
      ]),
    );
  addStoreOptions(command)
    .addHelpText(
      "after",
      examples(
        "totals --month 2027-03",
        "totals --from 2027-03-01 --to 2027-03-07 --csv > week.csv",
        "totals --holdout",
      ),
    )
    .action(totals);
}

async function totals(flags: Flags): Promise<void> {
  const { month, from = month, to = month, per = month ? "month" : "day", channel, merchant } = flags;
  await withLiveRouter(flags, async (router) => {
    if (flags.holdout) {
      const result = await router.holdout({ from, to });
      return print(flags, result, () => holdoutLines(result, router.table()));
    }
    const rows = await router.totals({ from, to, per, channel, merchant });
    if (flags.csv) process.stdout.write(totalsCsv(rows, per));
    else print(flags, { totals: rows }, () => totalsLines(rows, router.table().timezone));
  });
}
