import type { Command } from "commander";
import { examples } from "../options.js";
import { moment } from "../output/figures.js";
import { type OutputFlags, print } from "../output/print.js";
import { withLiveRouter } from "../routers.js";
import { addStoreOptions, type StoreFlags } from "../store-flags.js";

export function define(command: Command): void {
  addStoreOptions(command)
    .description(
      "Let payments go on after the store has lost data. First make sure that your shop routes no order that " +
        "it knows to be paid, since paydraw can no longer tell.",
    )
    .addHelpText("after", examples("accept-loss --redis redis://127.0.0.1:6379"))
    .action(acceptLoss);
}

async function acceptLoss(flags: StoreFlags & OutputFlags): Promise<void> {
  const { historyLost, trustedSince } = await withLiveRouter(flags, async (router) => {
    const before = router.status();
    await router.acceptLoss();
    return before;
  });
  const records = `Every payment routed since ${moment(trustedSince!)} is on record.`;
  print(flags, { accepted: historyLost, trustedSince }, () => [
    historyLost
      ? `The loss is accepted. ${records} An older order with no record is still refused, unless it is marked \`first: true\`.`
      : `There is no loss to accept. ${records}`,
  ]);
}
