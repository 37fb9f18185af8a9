import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { PaydrawError } from "../../../errors.js";
import { CommandError } from "../failure.js";
import { examples } from "../options.js";
import { type OutputFlags, print } from "../output/print.js";
import { plain } from "../output/text.js";

const yaml = `# A channel is one account at a provider. Each payment goes to one of the channels that accept it.
# Every key is described in node_modules/paydraw/docs/table.md.
timezone: Asia/Shanghai # days, for caps and totals, are counted in this zone
channels:
  - id: alipay-1
    provider: alipay
    accepts: { method: alipay }
    weight: 3 # against alipay-2's weight of 1, it gets three Alipay payments in four
    fee: 0.55%
  - id: alipay-2
    provider: alipay
    accepts: { method: alipay }
    weight: 1
    fee: 0.6%
  - id: wechat-1
    provider: wechat
    accepts: { method: wechat }
    weight: 3
    fee: 0.54%
    # caps: [{ per: day, amount: 500000 CNY }] # past this, the day's payments would go to wechat-2
  - id: wechat-2
    provider: wechat
    accepts: { method: wechat }
    weight: 1
    fee: 0.6%
`;

const csv = `id,provider,methods,weight,fee,timezone
alipay-1,alipay,alipay,3,0.55%,Asia/Shanghai
alipay-2,alipay,alipay,1,0.6%,
wechat-1,wechat,wechat,3,0.54%,
wechat-2,wechat,wechat,1,0.6%,
`;

export function define(command: Command): void {
  command
    .description(
      "Write a table to start from, with two Alipay and two WeChat Pay accounts. It never overwrites a file.",
    )
    .argument("[file]", "a new .yaml or .csv file", "channels.yaml")
    .addHelpText("after", examples("init", "init channels.csv"))
    .action(init);
}

function init(file: string, flags: OutputFlags): void {
  if (!/\.(ya?ml|csv)$/i.test(file)) throw new CommandError("usage", `${file}: init writes .yaml or .csv`);
  try {
    writeFileSync(file, /\.csv$/i.test(file) ? csv : yaml, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    throw new PaydrawError("invalid_input", `${file} already exists, and was left as it is`);
  }
  print(flags, { file }, () => [
    `Wrote ${plain(file)}. Put your own accounts in it.`,
    `To see where a payment would go: npx paydraw explain ${plain(file)} --method alipay`,
  ]);
}
