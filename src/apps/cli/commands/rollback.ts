import type { Command } from "commander";
import { PaydrawError } from "../../../errors.js";
import type { Router } from "../../../router/types.js";
import { addChangeOptions, type ChangeFlags, changeLiveTable } from "../change.js";
import { examples, wholeNumber } from "../options.js";

export function define(command: Command): void {
  command
    .description("Make an earlier table live again, as a new version.")
    .argument("[version]", "from `paydraw history` (default: the one before the live one)", wholeNumber(1));
  addChangeOptions(command)
    .addHelpText("after", examples("rollback --dry-run", "rollback 3 --redis redis://127.0.0.1:6379"))
    .action(rollback);
}

async function rollback(given: number | undefined, flags: ChangeFlags): Promise<void> {
  let wanted = given;
  await changeLiveTable(flags, async (router) => {
    wanted ??= await previousVersion(router);
    const version = wanted;
    return { table: await router.tableAt(version), commit: (options) => router.rollback(version, options) };
  });
}

async function previousVersion(router: Router): Promise<number> {
  const [previous] = await router.history({ before: router.status().version, limit: 1 });
  if (!previous) throw new PaydrawError("unknown_version", "there is no earlier version to go back to");
  return previous.version;
}
