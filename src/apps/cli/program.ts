import { createRequire } from "node:module";
import { Command } from "commander";
import { commands } from "./commands/index.js";
import { examples } from "./options.js";

export async function run(given: string[]): Promise<void> {
  const { version } = createRequire(import.meta.url)("../../../package.json") as { version: string };
  const program = new Command("paydraw")
    .description("Chooses the channel for each payment.")
    .version(version, "-V, --version", "show the version")
    .helpOption("-h, --help", "show this help")
    .helpCommand(false)
    .addHelpText("after", examples("init", "explain channels.yaml --method alipay", "set --help"))
    // Commander throws its errors, and `reportFailure` prints them.
    .configureOutput({ outputError: () => {} })
    .exitOverride();

  const args = given[0] === "--json" ? [...given.slice(1), "--json"] : given;
  const wanted = args[0] === "help" ? args[1] : args[0];
  for (const [heading, group] of Object.entries(commands)) {
    for (const [name, { summary, load }] of Object.entries(group)) {
      const command = program.command(name).summary(summary).helpGroup(heading);
      if (name !== wanted) continue;
      (await load()).define(command);
      command.option("--json", "print JSON, errors too");
    }
  }
  if (wanted === undefined) program.help();
  if (args[0] === "help") program.commands.find((command) => command.name() === wanted)?.help();
  await program.parseAsync(args[0] === "help" ? args.slice(1) : args, { from: "user" });
}
