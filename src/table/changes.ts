import { type Fields, isSameJson } from "./json.js";
import { isReordered } from "./parts.js";
import type { Channel, Table } from "./types.js";

/**
 * One difference between two tables. With `channel` and `field`: a channel's key. With `channel` alone: a
 * channel added or removed. With `field` alone: a key of the table, where `channels` is the order of ids.
 * `from` or `to` is left out where there was, or is, no value.
 */
export interface TableChange {
  channel?: string;
  field?: string;
  from?: unknown;
  to?: unknown;
  /**
   * For a removed channel, the index that it had. In the history, a long list is cut to the part that differs,
   * which starts at this index.
   */
  at?: number;
}

/** What a table means by leaving these keys out. A change between that and the value itself is not shown to people. */
export const defaultValues = new Map([
  ["status", "active"],
  ["strategy", "weighted"],
  ["otherwise", "any"],
]);

const LONG_LIST = 20;

export function diffTables(before: Table, after: Table): TableChange[] {
  const { channels: oldChannels, ...oldSettings } = before;
  const { channels: newChannels, ...newSettings } = after;
  const [olds, news] = [byId(oldChannels), byId(newChannels)];
  const changes = diffFields(oldSettings, newSettings);
  for (const [channel, to] of news) {
    const from = olds.get(channel);
    if (isSameJson(from, to)) continue;
    if (from) changes.push(...diffFields({ ...from }, { ...to }).map((change) => ({ channel, ...change })));
    else changes.push({ channel, to });
  }
  oldChannels.forEach((from, at) => {
    if (!news.has(from.id)) changes.push({ channel: from.id, from, at });
  });

  const [oldIds, newIds] = [[...olds.keys()], [...news.keys()]];
  if (isReordered(oldIds, newIds)) changes.push({ field: "channels", from: oldIds, to: newIds });
  return changes;
}

/** Cuts a long list to the part that differs, so that an edit of one rule does not store all the others twice. */
export function trimLists(change: TableChange): TableChange {
  const { channel, from, to } = change;
  if (channel !== undefined || !Array.isArray(from) || !Array.isArray(to) || from.length < LONG_LIST)
    return change;
  const shorter = Math.min(from.length, to.length);
  let [at, tail] = [0, 0];
  while (at < shorter && isSameJson(from[at], to[at])) at++;
  while (at + tail < shorter && isSameJson(from.at(-1 - tail), to.at(-1 - tail))) tail++;
  return { ...change, at, from: from.slice(at, from.length - tail), to: to.slice(at, to.length - tail) };
}

/** The table as it was before `changes`. */
export function undoChanges(table: Table, changes: TableChange[]): Table {
  let settings: Fields = { ...table };
  const channels = byId(table.channels);
  const removed: TableChange[] = [];
  let order: string[] | undefined;
  for (const { channel, field, from, to, at } of changes) {
    const whole = (list: unknown): unknown =>
      at === undefined
        ? from
        : (list as unknown[]).toSpliced(at, (to as unknown[]).length, ...(from as unknown[]));
    if (channel === undefined) {
      if (field === "channels") order = whole(table.channels.map(({ id }) => id)) as string[];
      else settings = withField(settings, field!, whole(settings[field!]));
    } else if (field !== undefined) channels.set(channel, withField(channels.get(channel)!, field, from));
    else if (from === undefined) channels.delete(channel);
    else removed.push({ from, at });
  }
  const restored = [...channels.values()];
  // The history of release 0.1.0 has no index for a removed channel, and gives the whole order instead.
  for (const { from, at = restored.length } of removed) restored.splice(at, 0, from as Channel);
  if (!order) return { ...settings, channels: restored };
  const all = byId(restored);
  return { ...settings, channels: order.map((id) => all.get(id)!) };
}

function byId(channels: Channel[]): Map<string, Channel> {
  return new Map(channels.map((channel) => [channel.id, channel]));
}

function diffFields(before: Fields, after: Fields): TableChange[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .filter((field) => !isSameJson(before[field], after[field]))
    .map((field) => withField(withField({ field }, "from", before[field]), "to", after[field]));
}

function withField<T extends object>(object: T, field: string, value: unknown): T {
  const copy: Fields = { ...(object as Fields), [field]: value };
  if (value === undefined) delete copy[field];
  return copy as T;
}
