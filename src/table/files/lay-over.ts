import type { Problem } from "../../errors.js";
import { checkTable, checkValues, fieldName, type Locate } from "../check.js";
import { isMapping } from "../json.js";
import { mergeTables } from "../merge.js";
import { fieldsOf } from "../parts.js";
import type { Cap, Channel, Table } from "../types.js";

/** What a file holds, before it is checked. */
export interface TableFile {
  input: unknown;
  locate: Locate;
  /** The problems found while reading it. */
  problems: Problem[];
  removedLimits: RemovedLimit[];
}

/** A cell that explicitly says "no limit". A blank cell leaves the live table's limit as it is. */
export interface RemovedLimit {
  /** The channel's place in the file. */
  index: number;
  /** As in `["hours"]`, `["accepts", "amount", "max"]`, `["caps", "day", "amount"]` or `["table", "fallback"]`. */
  path: readonly PropertyKey[];
}

/**
 * Applies a file to the live table, changing only what the file states. The file decides which channels there are. This
 * is a three-way merge whose base is only the part of the live table that the file replaces, so all the rest is kept as
 * if someone else had added it.
 */
export function layOver(live: Table, { input, locate, problems, removedLimits }: TableFile): Table {
  const file = checkValues(input, locate, problems);
  const theirs = withoutRemovedLimits(live, file, removedLimits);
  const stated = new Map(file.channels.map((channel) => [channel.id, channel]));
  const base = {
    rules: file.rules && theirs.rules,
    channels: theirs.channels.map((channel) => replacedPart(channel, stated.get(channel.id))),
  };
  const merged = mergeTables({ base, mine: file, theirs }, () => "mine");
  // The channels are in the file's order, so their rows are known. A rule may be one that the file does not have.
  return checkTable(merged, (path) => (path[0] === "channels" ? locate(path) : { field: fieldName(path) }));
}

function replacedPart(
  { id, caps, rebates, maintenance = [] }: Channel,
  stated: Channel | undefined,
): Channel {
  const windows = stated?.maintenance?.length;
  return {
    id,
    caps: stated?.caps?.length === 0 ? caps : undefined,
    rebates: stated?.rebates && rebates,
    // A sheet has room for one window, which must not take the place of several.
    maintenance: windows === 0 || (windows && windows >= maintenance.length) ? maintenance : undefined,
  };
}

function withoutRemovedLimits(live: Table, file: Table, removedLimits: RemovedLimit[]): Table {
  const channels = new Map(live.channels.map((channel) => [channel.id, channel]));
  let { fallback } = live;
  for (const { index, path } of removedLimits) {
    const { id } = file.channels[index]!;
    const channel = channels.get(id);
    if (channel && path[0] !== "table") channels.set(id, withoutLimit(channel, path));
    if (path[1] === "fallback" && fallback === id) fallback = undefined;
  }
  return { ...live, fallback, channels: [...channels.values()] };
}

function withoutLimit(channel: Channel, path: RemovedLimit["path"]): Channel {
  const [key, per, measure] = path;
  if (key === "maintenance" || key === "healthCheck") return without(channel, [key]) as Channel;
  if (key !== "caps") return without(channel, path) as Channel;
  const caps = channel.caps?.filter((cap) => cap.per !== per || cap[measure as keyof Cap] === undefined);
  return { ...channel, caps: caps?.length ? caps : undefined };
}

/** Removes what is at the path, from each item of any list on the way, and then whatever that leaves empty. */
function without(value: unknown, [key, ...rest]: RemovedLimit["path"]): unknown {
  if (key === undefined) return undefined;
  if (Array.isArray(value)) {
    const items = value.flatMap((item) => without(item, [key, ...rest]) ?? []);
    return items.length > 0 ? items : undefined;
  }
  if (!isMapping(value)) return value;
  const fields = [...fieldsOf(value)]
    .map(([name, inner]) => [name, name === key ? without(inner, rest) : inner] as const)
    .filter(([, inner]) => inner !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}
