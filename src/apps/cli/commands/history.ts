import type { Command } from "commander";
import type { HistoryEntry, Router } from "../../../router/types.js";
import { examples, wholeNumber } from "../options.js";
import { changeLines } from "../output/changes.js";
import { columns } from "../output/columns.js";
import { andMore, moment } from "../output/figures.js";
import { type OutputFlags, print } from "../output/print.js";
import { withLiveRouter } from "../routers.js";
import { addStoreOptions, type StoreFlags } from "../store-flags.js";

const CHANGES_SHOWN = 8;

interface Flags extends StoreFlags, OutputFlags {
  limit: number;
}

export function define(command: Command): void {
  command
    .description("Show who changed the live table, when and how, newest first.")
    .option("-n, --limit <count>", "how many versions", wholeNumber(1), 20);
  addStoreOptions(command)
    .addHelpText("after", examples("history -n 5 --redis redis://127.0.0.1:6379"))
    .action(history);
}

async function history(flags: Flags): Promise<void> {
  const all = await withLiveRouter(flags, (router) => newest(router, flags.limit + 1));
  const shown = all.slice(0, flags.limit);
  print(flags, { history: shown }, () => [
    ...columns(shown.flatMap(rowsOf), [
      { title: "Version", text: ({ entry }) => entry?.version.toString(), right: true, style: () => "bold" },
      { title: "When", text: ({ entry }) => entry && moment(entry.at) },
      { title: "Who", text: ({ entry }) => entry?.by },
      {
        title: "Action",
        text: ({ entry }) => (entry?.rolledBackTo ? `rollback to ${entry.rolledBackTo}` : entry?.action),
      },
      { title: "Changes", text: ({ change }) => change },
    ]),
    ...(all.length > shown.length ? ["", "There are older versions: see more with -n."] : []),
  ]);
}

async function newest(router: Router, count: number): Promise<HistoryEntry[]> {
  const entries: HistoryEntry[] = [];
  while (entries.length < count) {
    const page = await router.history({ before: entries.at(-1)?.version, limit: count - entries.length });
    if (page.length === 0) break;
    entries.push(...page);
  }
  return entries;
}

function rowsOf(entry: HistoryEntry): { entry?: HistoryEntry; change?: string }[] {
  const lines = changeLines(entry.changes);
  const [first, ...others] = [...lines.slice(0, CHANGES_SHOWN), ...andMore(lines, CHANGES_SHOWN)];
  return [{ entry, change: first }, ...others.map((change) => ({ change }))];
}
