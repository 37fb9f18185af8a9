import { createInterface } from "node:readline";
import type { Command } from "commander";
import { hasCode, PaydrawError } from "../../errors.js";
import type { EditOptions, EditResult, Preview, Router } from "../../router/types.js";
import type { TableInput } from "../../table/schema.js";
import { CommandError } from "./failure.js";
import { previewLines } from "./output/preview.js";
import { note, type OutputFlags, print } from "./output/print.js";
import { paint } from "./output/text.js";
import { withLiveRouter } from "./routers.js";
import { addStoreOptions, type StoreFlags } from "./store-flags.js";

/** A try fails only when another writer succeeds, so this many writers can change one pool at the same moment. */
const MAX_TRIES = 100;

export interface ChangeFlags extends StoreFlags, OutputFlags {
  dryRun?: boolean;
  yes?: boolean;
  by?: string;
}

/** The table as it will be after a change, and the call that makes the change. */
export interface Plan {
  table: TableInput;
  commit(options: EditOptions): Promise<EditResult>;
}

type Planner = (router: Router) => Plan | Promise<Plan>;

export function addChangeOptions(command: Command): Command {
  return addStoreOptions(command)
    .option("--dry-run", "show the change, and do not make it")
    .option("-y, --yes", "do not ask before reopening a channel or fixing derived weights")
    .option("--by <name>", "who made it, for the history (default: user@host)");
}

/** Previews a change, asks if it must, and makes it on exactly the version previewed. */
export async function changeLiveTable(flags: ChangeFlags, planner: Planner): Promise<void> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    if (await withLiveRouter(flags, (router) => tryChange(router, flags, planner))) return;
  }
  throw new PaydrawError("version_conflict", "nothing was changed: others keep changing the table");
}

/**
 * Resolves to false if someone else changed the table first. The caller then plans the change again from their table.
 */
async function tryChange(router: Router, flags: ChangeFlags, planner: Planner): Promise<boolean> {
  const ifVersion = router.status().version;
  const { table, commit } = await planner(router);
  const preview = router.preview(table);
  if (preview.version !== ifVersion) return false;

  const asks = needsConfirming(preview) && !flags.yes && !flags.dryRun;
  if (asks) await confirm(preview, flags);
  try {
    const { version } = flags.dryRun ? preview : await commit({ by: flags.by, ifVersion });
    printChange(flags, { ...preview, version }, { shown: asks });
    return true;
  } catch (error) {
    if (!hasCode(error, "version_conflict")) throw error;
    if (!asks) return false;
    throw new PaydrawError(
      error.code,
      "nothing was changed: someone else changed the table while you decided",
    );
  }
}

/** With `shown`, the preview is left out, since the question has shown it. */
export function printChange(flags: ChangeFlags, preview: Preview, { shown = false } = {}): void {
  const { version, changes } = preview;
  const applied = changes.length > 0 && !flags.dryRun;
  print(flags, { applied, ...preview }, () => {
    if (changes.length === 0) return [`Nothing to change: version ${version} is already like this.`];
    const outcome = applied
      ? `${paint("green", "Live")} as version ${version}.`
      : "Dry run: nothing was changed.";
    return [...(shown ? [] : previewLines(preview)), outcome];
  });
}

/** These two kinds of change can move more traffic than their author is likely to expect. */
function needsConfirming({ reopens, fixesWeights }: Preview): boolean {
  return reopens.length > 0 || fixesWeights;
}

/** Shows the change, and throws unless someone at a terminal agrees to it. */
async function confirm(preview: Preview, flags: OutputFlags): Promise<void> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    if (!flags.json) print(flags, preview, () => previewLines(preview));
    const message = "nothing was changed: there is no terminal to ask at, so confirm this change with --yes";
    throw new CommandError("not_confirmed", message, { preview });
  }
  note(previewLines(preview).join("\n"));
  if (!/^y(es)?$/i.test((await ask("Make this change? [y/N] ")).trim())) {
    throw new CommandError("not_confirmed", "nothing was changed", { preview });
  }
}

/** Ctrl-C and Ctrl-D give an empty answer. */
async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: question });
  terminal.prompt();
  const { value, done } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  if (done) note("");
  return value ?? "";
}
