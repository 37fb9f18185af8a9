import { type Command, Option } from "commander";
import { defaultAuthor } from "../../../author.js";
import { TokenRegistry } from "../../server/tokens/registry.js";
import { type Caller, roles } from "../../server/tokens/token.js";
import { examples } from "../options.js";
import { columns } from "../output/columns.js";
import { moment } from "../output/figures.js";
import { note, type OutputFlags, print, warn } from "../output/print.js";
import { plain } from "../output/text.js";
import { withRouter } from "../routers.js";
import { addStoreOptions, existingStoreAt, type StoreFlags, storePlace } from "../store-flags.js";

type Flags = StoreFlags & OutputFlags;
type CreateFlags = Flags & Omit<Caller, "name"> & { by?: string };

export function define(command: Command): void {
  addStoreOptions(command)
    .description(
      "Make, list and revoke the service's named tokens. Running instances follow within a second.",
    )
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", examples("token create shop --role route", "token list", "token revoke shop"));

  command
    .command("create")
    .description("make a token, and show it this once")
    .argument("<name>", "what the history and the list call it")
    .addOption(new Option("--role <role>", "what it may do").choices(roles).makeOptionMandatory())
    .option("--merchant <id>", "the one merchant that it may see and act for")
    .option("--by <name>", "who makes it (default: user@host)")
    .action((name: string, _, self: Command) => create(name, self.optsWithGlobals()));
  command
    .command("list")
    .description("list the tokens, without their secrets")
    .action((_, self: Command) => list(self.optsWithGlobals()));
  command
    .command("revoke")
    .description("revoke a token for good")
    .argument("<name>", "the token's name")
    .action((name: string, _, self: Command) => revoke(name, self.optsWithGlobals()));
}

async function create(name: string, flags: CreateFlags): Promise<void> {
  const { role, merchant, by = defaultAuthor() } = flags;
  const created = await withRegistry(flags, (registry) => registry.create({ name, role, merchant }, by));
  // The secret is alone on stdout, for a script to keep.
  if (!flags.json) note(`Made the token ${plain(name)}. Keep it now, since it cannot be shown again:`);
  print(flags, created, () => [created.token]);
}

async function list(flags: Flags): Promise<void> {
  const tokens = await withRegistry(flags, (registry) => registry.list());
  print(flags, { tokens }, () =>
    tokens.length === 0
      ? ["There are no named tokens. Make one with `paydraw token create NAME --role route`."]
      : columns(tokens, [
          { title: "Name", text: ({ name }) => name, style: () => "bold" },
          { title: "Role", text: ({ role }) => role },
          { title: "Merchant", text: ({ merchant }) => merchant },
          { title: "Created", text: ({ createdAt }) => moment(createdAt) },
          { title: "By", text: ({ createdBy }) => createdBy },
        ]),
  );
}

async function revoke(name: string, flags: Flags): Promise<void> {
  const revoked = await withRegistry(flags, (registry) => registry.revoke(name));
  print(flags, revoked, () => [`Revoked the token ${plain(name)}.`]);
}

/** It starts a router first, so that a mistyped pool is an error and gets no token. */
async function withRegistry<T>(flags: Flags, work: (registry: TokenRegistry) => Promise<T>): Promise<T> {
  const place = { store: await existingStoreAt(storePlace(flags, { create: false })), pool: flags.pool };
  return withRouter(place, async () => {
    const registry = await TokenRegistry.open({ ...place, warn });
    return work(registry).finally(() => registry.close());
  });
}
