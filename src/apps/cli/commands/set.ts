import type { Command } from "commander";
import { patchChannel } from "../../../table/patch.js";
import { addChangeOptions, type ChangeFlags, changeLiveTable } from "../change.js";
import { CommandError } from "../failure.js";
import { examples } from "../options.js";

interface Flags extends ChangeFlags {
  weight?: string;
  status?: string;
  fee?: string;
  name?: string;
}

export function define(command: Command): void {
  command
    .description("Change one channel of the live table, and show what that does to the shares.")
    .argument("<id>", "the channel's id")
    .option("--weight <number>", "its weight; 0 means never")
    .option("--status <status>", "active, maintenance or disabled")
    .option("--fee <fee>", 'such as 0.55% or "2.9% + 0.30 USD"')
    .option("--name <name>", "its name");
  addChangeOptions(command)
    .addHelpText(
      "after",
      examples("set 101 --weight 5 --redis redis://127.0.0.1:6379", "set 102 --status maintenance"),
    )
    .action(set);
}

async function set(id: string, flags: Flags): Promise<void> {
  const { weight, status, fee, name } = flags;
  const given = Object.entries({ weight, status, fee, name }).filter(([, value]) => value !== undefined);
  if (given.length === 0)
    throw new CommandError("usage", "say what to set: --weight, --status, --fee or --name");
  // An unset shell variable must not read as a key left out, which for a status means active.
  const blank = given.find(([, value]) => value!.trim() === "");
  if (blank) throw new CommandError("usage", `--${blank[0]} is empty`);

  const patch = Object.fromEntries(given);
  await changeLiveTable(flags, (router) => ({
    table: patchChannel(router.table(), id, patch),
    commit: (options) => router.updateChannel(id, patch, options),
  }));
}
