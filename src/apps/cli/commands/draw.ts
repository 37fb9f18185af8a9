import type { Command } from "commander";
import { limits } from "../../../limits.js";
import type { Router } from "../../../router/types.js";
import { serves } from "../../../table/merchants.js";
import { type EncodingFlags, encodingOption, examples, wholeNumber } from "../options.js";
import { barColumn, channelColumns, percentColumn, stateColumn } from "../output/channels.js";
import { columns } from "../output/columns.js";
import { counted, grouped } from "../output/figures.js";
import { type OutputFlags, print } from "../output/print.js";
import { plain } from "../output/text.js";
import { withFileOrLiveRouter, withRouter } from "../routers.js";
import { addStoreOptions, type StoreFlags } from "../store-flags.js";

interface Flags extends StoreFlags, EncodingFlags, OutputFlags {
  draws: number;
  merchant?: string;
}

export function define(command: Command): void {
  command
    .description(
      "Draw many times, and show each channel's actual share beside its target. Nothing is recorded.",
    )
    .argument("[file]", "a table file (default: the live table, at its live weights)")
    .option("-n, --draws <count>", "how many draws", wholeNumber(1, limits.commandDraws), 100_000)
    .option("--merchant <id>", "draw among the channels that this merchant may use")
    .addOption(encodingOption());
  addStoreOptions(command)
    .addHelpText("after", examples("draw channels.yaml -n 1000000", "draw --redis redis://127.0.0.1:6379"))
    .action(draw);
}

async function draw(file: string | undefined, flags: Flags): Promise<void> {
  const { draws, merchant } = flags;
  const channels = await withFileOrLiveRouter(file, flags, async (router) => {
    const channels = router
      .status({ merchant })
      .channels.filter((it) => merchant !== undefined || serves(it, undefined));
    // Picks on a live router would count as real traffic, so they are made on a temporary router with the same shares.
    const copy = { channels: channels.map(({ id, share }) => ({ id, weight: Math.round(share * 1e12) })) };
    const onCopy = (file === undefined || merchant !== undefined) && channels.some(({ share }) => share > 0);
    const counts = onCopy
      ? await withRouter({ table: copy }, (own) => countDraws(own, draws))
      : countDraws(router, draws, merchant);
    return channels.map(({ id, name, state, share: target }) => {
      const { count } = counts.get(id)!;
      return { id, name, state, count, share: count / draws, target };
    });
  });
  print(flags, { draws, channels }, () => [
    ...columns(channels, [
      ...channelColumns,
      stateColumn,
      { title: "Draws", text: ({ count }) => grouped(count), right: true },
      percentColumn("Target", ({ target }) => target),
      percentColumn("Actual", ({ share }) => share),
      barColumn(channels, ({ share }) => share),
    ]),
    "",
    `${counted(draws, "draw")} from ${file === undefined ? "the live table" : plain(file)}.`,
  ]);
}

function countDraws(router: Router, draws: number, merchant?: string): Map<string, { count: number }> {
  const counts = new Map(router.table().channels.map(({ id }) => [id, { count: 0 }]));
  const payment = merchant === undefined ? undefined : { merchant };
  for (let made = 0; made < draws; made++) counts.get(router.pick(payment).channel)!.count++;
  return counts;
}
