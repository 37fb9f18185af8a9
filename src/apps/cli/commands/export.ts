import { createWriteStream, lstatSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import { type ExportFormat, exportFormats, exportPayments } from "../../export/payments.js";
import { examples } from "../options.js";
import { counted } from "../output/figures.js";
import { note, type OutputFlags, print } from "../output/print.js";
import { progress } from "../output/progress.js";
import { plain } from "../output/text.js";
import { withLiveRouter } from "../routers.js";
import { addSearchOptions, type SearchFlags, searchFrom } from "../search-flags.js";
import { addStoreOptions, type StoreFlags } from "../store-flags.js";

interface Flags extends StoreFlags, OutputFlags, SearchFlags {
  format?: ExportFormat;
  output?: string;
}

/** Lets the next pages be read while one is being written. */
const WRITE_AHEAD_BYTES = 2 ** 20;

export function define(command: Command): void {
  command
    .description(
      "Write the payments out, oldest first: a CSV row for each attempt, or a JSON line for each payment.",
    )
    .option("-o, --output <file>", "the file to write (default: standard output)")
    .addOption(
      new Option("--format <name>", "(default: csv, or jsonl for a file named so)").choices(exportFormats),
    );
  addStoreOptions(addSearchOptions(command))
    .addHelpText(
      "after",
      examples(
        "export --from 2027-03 --to 2027-03 -o march.csv",
        "export --state paid --format jsonl | gzip > paid.jsonl.gz",
      ),
    )
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const { output } = flags;
  const isJson = output === undefined ? flags.json : /\.(jsonl|ndjson)$/i.test(output);
  const format = flags.format ?? (isJson ? "jsonl" : "csv");
  let payments = 0;
  await withLiveRouter(flags, async (router) => {
    const show = progress(flags);
    async function* texts(): AsyncGenerator<string> {
      for await (const page of exportPayments(router, searchFrom(flags), format, router.table().timezone)) {
        yield page.text;
        payments += page.payments.length;
        const last = page.payments.at(-1);
        if (last) show(page.done, last.attempts[0]!.at.slice(0, 10));
      }
    }
    await (output === undefined ? toStandardOutput(texts()) : toFile(texts(), output));
  });
  const done = `Exported ${counted(payments, "payment")}`;
  if (output !== undefined)
    print(flags, { file: output, format, payments }, () => [`${done} to ${plain(output)}.`]);
  else if (!flags.json) note(`${done}.`);
}

/** If the pipe closes, as when the output goes to `head`, the export ends without an error. */
function toStandardOutput(texts: AsyncIterable<string>): Promise<void> {
  return pipeline(texts, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

/** An export that fails halfway must not leave a file that looks whole, nor spoil an earlier one. */
async function toFile(texts: AsyncIterable<string>, file: string): Promise<void> {
  // A link, a pipe or a device must be written to, not replaced.
  if (lstatSync(file, { throwIfNoEntry: false })?.isFile() === false)
    return pipeline(texts, createWriteStream(file));
  const partial = `${file}.partial`;
  try {
    // A stream that opened the file itself could create it after an early failure had removed it.
    const opened = await open(partial, "w");
    await pipeline(texts, opened.createWriteStream({ highWaterMark: WRITE_AHEAD_BYTES }));
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}
