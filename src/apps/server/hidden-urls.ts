// A health check's URL may hold a key or name an internal host, so only an admin token sees it.
import type { HistoryEntry } from "../../router/types.js";
import type { TableChange } from "../../table/changes.js";
import type { Channel, Table } from "../../table/types.js";

/** Not a URL, so a table read this way is refused if it is ever written back. */
const HIDDEN = "(hidden)";

export function tableWithoutUrls(table: Table): Table {
  return { ...table, channels: table.channels.map(channelWithoutUrl) };
}

export function entryWithoutUrls(entry: HistoryEntry): HistoryEntry {
  return { ...entry, changes: entry.changes.map(changeWithoutUrls) };
}

function changeWithoutUrls(change: TableChange): TableChange {
  const { channel, field, from, to } = change;
  if (field === "healthCheck") return { ...change, from: from && hide(from), to: to && hide(to) };
  if (channel === undefined || field !== undefined) return change;
  return {
    ...change,
    from: from && channelWithoutUrl(from as Channel),
    to: to && channelWithoutUrl(to as Channel),
  };
}

function channelWithoutUrl(channel: Channel): Channel {
  return channel.healthCheck ? { ...channel, healthCheck: hide(channel.healthCheck) } : channel;
}

function hide(healthCheck: object): { url: string } {
  return { ...healthCheck, url: HIDDEN };
}
