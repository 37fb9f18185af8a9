import type { Command } from "commander";
import type { Preview, Router } from "../../../router/types.js";
import { diffTables } from "../../../table/changes.js";
import { loadTable } from "../../../table/files/load-table.js";
import type { Table } from "../../../table/types.js";
import { addChangeOptions, type ChangeFlags, changeLiveTable, printChange } from "../change.js";
import { EmptyPool } from "../failure.js";
import { type EncodingFlags, encodingOption, examples } from "../options.js";
import { withRouter } from "../routers.js";
import { storeAt, storePlace } from "../store-flags.js";

export function define(command: Command): void {
  command
    .description("Make a table file the live table, and show what that does to the shares.")
    .argument("<file>", "a table: YAML, JSON, CSV, TSV or xlsx")
    .addOption(encodingOption());
  addChangeOptions(command)
    .addHelpText(
      "after",
      examples(
        "apply channels.yaml --redis redis://127.0.0.1:6379",
        "apply channels.csv --data .paydraw --dry-run",
      ),
    )
    .action(apply);
}

async function apply(file: string, flags: ChangeFlags & EncodingFlags): Promise<void> {
  const table = await loadTable(file, { encoding: flags.encoding });
  const replace = (): Promise<void> =>
    changeLiveTable(flags, (router) => ({ table, commit: (options) => router.apply(table, options) }));
  try {
    await replace();
  } catch (error) {
    if (!(error instanceof EmptyPool)) throw error;
    if (!(await fillEmptyPool(table, flags))) await replace();
  }
}

/** Resolves to false if someone else filled the pool first. */
async function fillEmptyPool(table: Table, flags: ChangeFlags): Promise<boolean> {
  if (flags.dryRun) {
    const preview = await withRouter({ table }, previewFromNothing);
    printChange(flags, { ...preview, version: 0 });
    return true;
  }
  const store = await storeAt(storePlace(flags, { create: true }));
  return withRouter({ table, store, pool: flags.pool }, async (router) => {
    const preview = previewFromNothing(router);
    if (router.status().seedIgnored) return false;
    // Applying it makes the table an operator's, so that a running router does not replace it with its own seed.
    const { version } = await router.apply(table, { by: flags.by, ifVersion: preview.version });
    printChange(flags, { ...preview, version });
    return true;
  });
}

function previewFromNothing(router: Router): Preview {
  const { version, channels } = router.status();
  return {
    version,
    changes: diffTables({ channels: [] }, router.table()),
    shares: channels.map(({ id, name, share, methods }) => ({
      id,
      name,
      before: 0,
      after: share,
      methods: methods?.map(({ method, share }) => ({ method, before: 0, after: share })),
    })),
    reopens: [],
    fixesWeights: false,
  };
}
