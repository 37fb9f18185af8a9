import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import type { Logger } from "pino";
import { createRouter, loadTable } from "../../../index.js";
import { limits } from "../../../limits.js";
import type { Router } from "../../../router/types.js";
import { parseDuration } from "../../../table/duration.js";
import { type Alerts, sendAlerts } from "../../server/alerts/sender.js";
import { type AlertFormat, alertFormats } from "../../server/alerts/webhook.js";
import { listen } from "../../server/listen.js";
import { jsonLog, logEvents } from "../../server/log.js";
import { checkTokens, storedTokens, type Tokens, tokensIn } from "../../server/tokens/configured.js";
import { CommandError } from "../failure.js";
import { type EncodingFlags, encodingOption, examples, wholeNumber } from "../options.js";
import { note } from "../output/print.js";
import { type AddressFlags, addAddressOptions, consoleLink, stopSignal } from "../service.js";
import { addStoreOptions, DEFAULT_FOLDER, type StoreFlags, storeAt, storePlace } from "../store-flags.js";

interface Flags extends AddressFlags, StoreFlags, EncodingFlags {
  list?: string;
  state?: string;
  webhook?: string;
  webhookFormat?: AlertFormat;
  keepSettled?: number;
  keepOpen?: number;
  maxChannels?: number;
  accessLog?: boolean;
}

const STORE_WAIT_MS = 5_000;

export function define(command: Command): void {
  addStoreOptions(addAddressOptions(command))
    .description(
      "Serve the HTTP API and the console. Tokens come from PAYDRAW_TOKEN and PAYDRAW_ADMIN_TOKEN, or are made once and kept in the state folder.",
    )
    .argument("[file]", "the table for an empty store; a store that has one keeps it")
    .addOption(encodingOption())
    .option("--list <key>", "keep this Redis List in step with the live weights")
    .option("--state <dir>", `for tokens and the snapshot (default: the data folder, or ${DEFAULT_FOLDER})`)
    .addOption(
      new Option("--webhook <url>", "where to post alerts, signed with PAYDRAW_WEBHOOK_SECRET").env(
        "PAYDRAW_WEBHOOK_URL",
      ),
    )
    .addOption(
      new Option(
        "--webhook-format <name>",
        "the receiver's format (default: detected from the URL, or else json)",
      )
        .choices(alertFormats)
        .env("PAYDRAW_WEBHOOK_FORMAT"),
    )
    .option(
      "--keep-settled <time>",
      "how long a settled payment is kept (default: 400d; on Redis, 4d)",
      parseDuration,
    )
    .option(
      "--keep-open <time>",
      "how long an open payment is kept after it expires (default: 16d)",
      parseDuration,
    )
    .option(
      "--max-channels <count>",
      "how many channels may fail one payment before it stops (default: 3)",
      wholeNumber(1, limits.attemptsPerPayment),
    )
    .option("--access-log", "log every request")
    .addHelpText(
      "after",
      examples("serve channels.yaml", "serve channels.yaml --redis redis://127.0.0.1:6379 --port 8080"),
    )
    .action(serve);
}

async function serve(file: string | undefined, flags: Flags): Promise<void> {
  const { host, port, pool, accessLog, maxChannels } = flags;
  const table = file === undefined ? undefined : await loadTable(file, { encoding: flags.encoding });
  const place = storePlace(flags, { create: table !== undefined });
  if (flags.list !== undefined && !("redis" in place))
    throw new CommandError("usage", "--list needs --redis");
  const folder = flags.state ?? ("folder" in place ? place.folder : DEFAULT_FOLDER);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { tokens, tokensFile } = findTokens(folder, host);

  const store = await storeAt(place, flags.list);
  const server = "folder" in place ? undefined : "redis" in place ? place.redis : store.address;
  const localCopyOf = (what: string): string | undefined =>
    server && resolve(folder, copyName(what, server, pool));

  const log = jsonLog();
  const router = await createRouter({
    table,
    store,
    pool,
    maxChannels,
    snapshotFile: localCopyOf("snapshot"),
    stateDir: folder,
    retention: { settledMs: flags.keepSettled, openMs: flags.keepOpen },
  });
  logEvents(router, log);

  let alerts: Alerts | undefined;
  try {
    const warn = (message: string): void => log.warn(message);
    if (flags.webhook)
      alerts = await sendAlerts({ router, store, url: flags.webhook, format: flags.webhookFormat, warn });
    const { url, drain } = await listen({
      host,
      port,
      router,
      store,
      tokens,
      tokenListFile: localCopyOf("tokens"),
      log,
      accessLog,
    });
    const stopped = stopSignal();
    const { version, degraded } = router.status();
    log.info({ url, pool, version, degraded, tokensFile }, "listening");
    if (process.stderr.isTTY) note(`Console: ${consoleLink(url, tokens)}`);
    else log.info(`the console is at ${url}/ and asks for PAYDRAW_ADMIN_TOKEN`);

    log.info({ signal: await stopped }, "draining");
    await drain();
    await waitForStore(router, log);
  } finally {
    await alerts?.close();
    await router.close();
  }
  log.info("stopped");
}

/** Waits briefly for the backlog to be written, since no other instance may ever start from this state folder. */
async function waitForStore(router: Router, log: Logger): Promise<void> {
  const { backlog } = router.status();
  if (backlog === 0) return;
  log.warn({ backlog }, "waiting for the store");
  const deadline = AbortSignal.timeout(STORE_WAIT_MS);
  while (router.status().backlog > 0 && !deadline.aborted) await sleep(100);
}

function findTokens(folder: string, host: string): { tokens: Tokens; tokensFile?: string } {
  const configured = tokensIn(process.env);
  if (configured.token && configured.adminToken) return { tokens: checkTokens(configured, host) };
  const tokensFile = resolve(folder, "tokens.env");
  return { tokens: checkTokens({ ...storedTokens(tokensFile), ...configured }, host), tokensFile };
}

/** A file name for each server and pool, so that no service loads another's file. The password is no part of it. */
function copyName(what: string, url: string, pool: string): string {
  const address = url.replace(/\/\/[^/?]*@/, "//").replace(/sentinelPassword=[^&]*/, "");
  return `${what}-${hash("sha256", `${address} ${pool}`).slice(0, 12)}.json`;
}
