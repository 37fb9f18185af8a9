import type { ChannelReport } from "../../src/router/types.js";
import { ALL_MERCHANTS, groupByMerchant } from "../../src/table/merchants.js";
import type { Table } from "../../src/table/types.js";
import type { Fleet } from "../live/fleet.js";
import { someNames } from "../words/format.js";
import { words } from "../words/index.js";

type Coverage = "all" | "rulesOnly" | "none";

/** Which payments have a channel to go to. */
export function coverageOf(fleet: Fleet, channels = fleet.status.channels): Coverage {
  // A merchant's token does not see the rules, which may use a channel that has no weight.
  if (fleet.session.merchant !== undefined) return channels.some(isOpen) ? "all" : "none";
  return coverageBy(channels, fleet.table);
}

/** Says which payments are being refused for want of a channel: all, some merchants', or some methods'. */
export function coverageWarning(fleet: Fleet): string | undefined {
  const { shell } = words;
  const coverage = coverageOf(fleet);
  if (coverage !== "all") return shell.coverage[coverage];

  const accepted = acceptedMethods(fleet);
  const merchants: string[] = [];
  const methods: string[] = [];
  for (const [merchant, channels] of channelsByMerchant(fleet)) {
    if (merchant !== undefined && coverageOf(fleet, channels) === "none") merchants.push(merchant);
    // A method whose channels are all disabled is no longer offered.
    const offered = channels.flatMap(({ id, state }) =>
      state === "disabled" ? [] : (accepted.get(id) ?? []),
    );
    for (const method of new Set(offered)) {
      const accepting = channels.filter(({ id }) => accepted.get(id)?.includes(method) ?? true);
      if (coverageOf(fleet, accepting) === "none")
        methods.push(merchant === undefined ? method : `${method} (${merchant})`);
    }
  }
  if (merchants.length > 0) return shell.stranded(someNames(merchants));
  return methods.length > 0 ? shell.strandedMethods(someNames(methods)) : undefined;
}

/** Each merchant's channels with the shared ones. Where the status is not of several merchants, it is one group. */
function channelsByMerchant({ status, merchant }: Fleet): [string | undefined, ChannelReport[]][] {
  const groups = groupByMerchant(status.channels, ({ id, merchant }) => ({ id, merchant }));
  const shared = groups.get(ALL_MERCHANTS)!;
  groups.delete(ALL_MERCHANTS);
  if (merchant !== undefined || groups.size === 0) return [[undefined, status.channels]];
  return Array.from(groups, ([name, own]) => [name, [...own, ...shared]]);
}

/** By channel id. A merchant's token cannot read the table, but its status names the methods. */
function acceptedMethods({ status, table, session }: Fleet): Map<string, string[] | undefined> {
  return session.merchant === undefined
    ? new Map(table.channels.map(({ id, accepts }) => [id, accepts?.method]))
    : new Map(status.channels.map(({ id, methods }) => [id, methods?.map(({ method }) => method)]));
}

/** An ejected channel counts, since it is still the last resort. */
const isOpen = ({ state }: ChannelReport): boolean => ["active", "recovering", "ejected"].includes(state);

function coverageBy(channels: ChannelReport[], { rules = [], fallback, otherwise }: Table): Coverage {
  const open = channels.filter(isOpen);
  const needsRule = otherwise === "refuse";
  if (open.some(({ id, weight }) => (weight > 0 && !needsRule) || id === fallback)) return "all";
  const serving = rules.filter(({ use }) => use.some((tier) => open.some(({ id }) => tier[id]! > 0)));
  if (serving.length === 0) return "none";
  return needsRule || serving.some(({ when = {} }) => Object.keys(when).length === 0) ? "all" : "rulesOnly";
}
