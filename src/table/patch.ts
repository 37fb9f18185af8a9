import { invalid, PaydrawError } from "../errors.js";
import { limits } from "../limits.js";
import { checkChannels, fieldName, type Locate } from "./check.js";
import type { ChannelInput, ChannelPatch } from "./input.js";
import { isMapping } from "./json.js";
import { brokenRelations } from "./schema/relations.js";
import type { Channel, Table } from "./types.js";
import { weightedChannels } from "./weights.js";
import { flaw, quote } from "./wording.js";

/** A new, checked table with some keys of one channel replaced. It shares the other channels with the old. */
export function patchChannel(table: Table, id: string | number, patch: ChannelPatch): Table {
  const index = indexOf(table, id);
  if (!isMapping(patch))
    throw invalid("invalid_table", [flaw("a change must be an object of keys", "wrong_shape")]);
  if (patch.id !== undefined && String(patch.id) !== String(id))
    throw invalid("invalid_table", [{ field: "id", ...flaw("a channel's id cannot change", "wrong_shape") }]);

  const channels =
    patch.weight === undefined || patch.weight === null ? table.channels : weightedChannels(table);
  // A key left as undefined is dropped by the check, which still sees it if it is misspelt.
  const changes = Object.entries(patch).filter(([, value]) => value !== undefined);
  const changed = {
    ...channels[index]!,
    ...Object.fromEntries(changes.map(([key, value]) => [key, value ?? undefined])),
  };
  const [checked] = checkChannels(table, channels.with(index, changed), index, index + 1, (path) => ({
    field: fieldName(path[0] === "channels" && path[1] === index ? path.slice(2) : path),
  }));
  return { ...table, channels: channels.with(index, checked!) };
}

/** A new, checked table with these channels at its end. A problem's field is relative to what was given. */
export function withChannels(table: Table, given: ChannelInput | readonly ChannelInput[]): Table {
  const isList = Array.isArray(given);
  if (isList && given.length === 0)
    throw invalid("invalid_table", [flaw("the list has no channels", "no_channels")]);
  const start = table.channels.length;
  const fresh: unknown[] = isList ? given : [given];
  const locate: Locate = (path) => {
    const [key, index, ...rest] = path;
    if (key !== "channels" || typeof index !== "number" || index < start) return { field: fieldName(path) };
    return { field: fieldName(isList ? [index - start, ...rest] : rest) };
  };
  const stray = flaw(
    "cannot be given, since the other channels have none; replace the whole table to give it to all",
    "others_have_none",
  );
  const strays = keysThatNoneHas(table).flatMap((key) =>
    fresh.flatMap((channel, place) =>
      isMapping(channel) && channel[key] !== undefined
        ? { ...locate(["channels", start + place, key]), ...stray }
        : [],
    ),
  );
  if (strays.length > 0) throw invalid("invalid_table", strays.slice(0, limits.problems));
  const channels = [...table.channels, ...fresh];
  const added = checkChannels(table, channels, start, channels.length, locate);
  return { ...table, channels: [...table.channels, ...added] };
}

/**
 * The keys that go on all channels or on none, and that this table has on none. A fee counts only where there
 * are no weights.
 */
function keysThatNoneHas({ channels: [first] }: Table): (keyof Channel)[] {
  const keys: (keyof Channel)[] = first!.weight === undefined ? ["merchant", "weight", "fee"] : ["merchant"];
  return keys.filter((key) => first![key] === undefined);
}

/** A new, checked table without the channel, which no rule may use and which may not be the fallback. */
export function withoutChannel(table: Table, id: string | number): Table {
  const next = { ...table, channels: table.channels.toSpliced(indexOf(table, id), 1) };
  if (next.channels.length === 0)
    throw invalid("invalid_table", [flaw("the table would have no channels", "no_channels")]);
  // The table was sound before, so all that can be wrong now is a reference to this channel.
  const text = String(id);
  const inUse = flaw(`still uses channel ${quote(text)}; change this first`, "channel_in_use", { text });
  const problems = Array.from(brokenRelations(next), ({ path }) => ({
    field: fieldName(path),
    ...inUse,
  }));
  if (problems.length > 0) throw invalid("invalid_table", problems.slice(0, limits.problems));
  return next;
}

function indexOf({ channels }: Table, id: string | number): number {
  const index = channels.findIndex((channel) => channel.id === String(id));
  if (index < 0) throw new PaydrawError("unknown_channel", `the table has no channel ${quote(String(id))}`);
  return index;
}
