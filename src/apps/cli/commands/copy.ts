import type { Command } from "commander";
import { copyPool } from "../copy-pool.js";
import { examples } from "../options.js";
import { counted } from "../output/figures.js";
import { type OutputFlags, print, warn } from "../output/print.js";
import { progress } from "../output/progress.js";
import { plain } from "../output/text.js";
import { existingStoreAt, placeNamed, storeAt } from "../store-flags.js";

interface CopyFlags extends OutputFlags {
  from: string;
  to: string;
  pool: string;
}

export function define(command: Command): void {
  command
    .description("Copy a pool to another store, whole, and check the copy. Stop the pool's routers first.")
    .requiredOption("--from <store>", "the folder or URL that holds the pool")
    .requiredOption("--to <store>", "a folder or URL that does not have it yet")
    .option("--pool <name>", "the pool to copy", "default")
    .addHelpText("after", examples("copy --from .paydraw --to redis://127.0.0.1:6379"))
    .action(copy);
}

async function copy(flags: CopyFlags): Promise<void> {
  const [from, to] = [placeNamed("--from", flags.from), placeNamed("--to", flags.to)];
  const copied = await copyPool({
    from: await existingStoreAt(from),
    to: await storeAt(to),
    pool: flags.pool,
    onProgress: progress(flags),
    warn,
  });
  const payments = counted(copied.payments, "payment");
  print(flags, { pool: flags.pool, ...copied }, () => [
    `Copied and checked the pool "${plain(flags.pool)}": its table, history, counters and ${payments}.`,
    "Start its routers on the new store, and none on the old one.",
  ]);
}
