import type { Command } from "commander";
import type { ChannelReport, Status } from "../../../router/types.js";
import type { RebateStatus } from "../../../strategies/strategy.js";
import { examples } from "../options.js";
import {
  channelColumns,
  conversionColumns,
  findingLines,
  percentColumn,
  stateColumn,
} from "../output/channels.js";
import { columns } from "../output/columns.js";
import { grouped, money, percent, rounded } from "../output/figures.js";
import { type OutputFlags, print } from "../output/print.js";
import { paint, plain } from "../output/text.js";
import { withLiveRouter } from "../routers.js";
import { addStoreOptions, type StoreFlags } from "../store-flags.js";

const HISTORY_LOST =
  "The store has lost data. Payments that may have been routed before are refused until `paydraw accept-loss`.";

export function define(command: Command): void {
  addStoreOptions(command.option("--merchant <id>", "only the channels that this merchant may use"))
    .description("Show each channel's state, share and health, and how far it is into its caps and rebates.")
    .addHelpText("after", examples("status --redis redis://127.0.0.1:6379", "status --json"))
    .action(status);
}

async function status(flags: StoreFlags & OutputFlags & { merchant?: string }): Promise<void> {
  const status = await withLiveRouter(flags, (router) => router.status({ merchant: flags.merchant }));
  print(flags, status, () => [
    heading(status),
    ...(status.historyLost ? [paint("red", HISTORY_LOST)] : []),
    "",
    ...channelLines(status.channels),
    ...findingLines(status.channels),
    ...section("Caps", capLines(status.channels)),
    ...section("This month", monthLines(status.channels)),
  ]);
}

function heading({ pool, version, strategy }: Status): string {
  return `Pool ${paint("bold", plain(pool))}, version ${paint("bold", String(version))}, ${strategy} strategy`;
}

function section(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ["", paint("bold", title), ...lines];
}

function channelLines(channels: ChannelReport[]): string[] {
  return columns(channels, [
    ...channelColumns,
    stateColumn,
    { title: "Weight", text: ({ weight }) => rounded(weight), right: true },
    { title: "Live", text: ({ liveWeight }) => rounded(liveWeight), right: true },
    { title: "Share", text: targetShares, right: true },
    { title: "Actual", text: actualShare, right: true },
    percentColumn("Success", ({ successRate }) => successRate),
    ...conversionColumns,
    {
      title: "p95",
      text: ({ p95LatencyMs: ms }) => (ms === undefined ? ms : `${grouped(Math.round(ms))} ms`),
      right: true,
    },
    { title: "Why", text: ({ reason }) => reason },
  ]);
}

/** Where channels name methods in `accepts`, a share is of one method, as in "75.00% of alipay". */
function targetShares({ share, methods }: ChannelReport): string {
  if (!methods?.length) return percent(share);
  return methods.map(({ share, method }) => `${percent(share)} of ${method}`).join(", ");
}

/** Traffic is counted by channel, so it cannot always be split by method. */
function actualShare({ actualShare: ofAll, methods }: ChannelReport): string | undefined {
  const [first] = methods ?? [];
  if (first?.actualShare !== undefined) return `${percent(first.actualShare)} of ${first.method}`;
  return ofAll === undefined ? undefined : `${percent(ofAll)}${first ? " of all" : ""}`;
}

function capLines(channels: ChannelReport[]): string[] {
  const rows = channels.flatMap(({ id, name, caps }) => caps.map((cap) => ({ id, name, ...cap })));
  const figure = (value: number, currency?: string): string =>
    currency ? money(value, currency) : grouped(value);
  return columns(rows, [
    ...channelColumns,
    {
      title: "Cap",
      text: ({ per, currency }) =>
        `${currency ? "amount" : "payments"} ${per === "hour" ? "an" : "a"} ${per}`,
    },
    { title: "Used", text: ({ used, currency }) => figure(used, currency), right: true },
    { title: "Limit", text: ({ limit, currency }) => figure(limit, currency), right: true },
    {
      ...percentColumn("Full", ({ used, limit }) => used / limit),
      style: ({ used, limit }) => (used >= limit * 0.9 ? "yellow" : undefined),
    },
  ]);
}

function monthLines(channels: ChannelReport[]): string[] {
  const rows = channels.flatMap(({ id, name, volume, rebate }) =>
    Object.entries(rebate ? { [rebate.currency]: rebate.volume, ...volume } : volume).map(
      ([currency, amount]) => ({
        id,
        name,
        volume: money(amount, currency),
        rebate: rebate?.currency === currency ? rebate : undefined,
      }),
    ),
  );
  return columns(rows, [
    ...channelColumns,
    { title: "Volume", text: ({ volume }) => volume, right: true },
    {
      title: "Forecast",
      text: ({ rebate }) => rebate && money(Math.round(rebate.forecast), rebate.currency),
      right: true,
    },
    { title: "Rebate", text: ({ rebate }) => rebate && rate(rebate.rate), right: true },
    { title: "Next tier", text: ({ rebate }) => rebate && nextTier(rebate) },
  ]);
}

function nextTier({ next, currency }: RebateStatus): string {
  if (!next) return "none: at the top";
  return `${rate(next.rate)} from ${money(next.from, currency)}, ${next.reachable ? "within" : "out of"} reach`;
}

/** With all its digits, as tiers may differ by a thousandth of a percent. */
function rate(fraction: number): string {
  return `${rounded(fraction * 100)}%`;
}
