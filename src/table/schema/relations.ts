import { parsePercent } from "../fee.js";
import { hasOffset } from "../instant.js";
import { type Fields, isMapping } from "../json.js";
import { ALL_MERCHANTS } from "../merchants.js";
import type { Table } from "../types.js";
import { type Flaw, flaw, quote } from "../wording.js";
import * as value from "./values.js";

export type Path = readonly PropertyKey[];

/** A flaw with its place in the table. Its place in a file is not yet known. */
export interface PlacedFlaw extends Flaw {
  path: Path;
}

type Located = [item: Fields, path: Path];

/**
 * What is wrong between the parts of a table. It reads the unchecked input, so that one run finds everything.
 * `live` is the checked table that this one is an edit of.
 */
export function* brokenRelations(table: Fields, live?: Table): Generator<PlacedFlaw> {
  const channels = mappingsAt(table.channels, ["channels"]);
  const ids = new Set<string>();
  for (const [channel, path] of channels) {
    const id = value.id.safeParse(channel.id).data;
    if (id === undefined) continue;
    if (ids.has(id))
      yield { path: [...path, "id"], ...flaw(`duplicate id ${quote(id)}`, "duplicate", { text: id }) };
    ids.add(id);
  }
  yield* unknownChannels(table, ids, live);
  yield* partialWeights(channels);
  yield* partialMerchants(table, channels);
  yield* impossibleShares(channels);
  if (table.timezone === undefined) yield* missingTimezone(channels);
}

function* unknownChannels(table: Fields, ids: Set<string>, live: Table | undefined): Generator<PlacedFlaw> {
  // A rule that has not changed can be broken only by the removal of a channel.
  const sound = new Set<unknown>(live?.channels.every(({ id }) => ids.has(id)) ? live.rules : []);
  const references: [typed: unknown, path: Path][] =
    table.fallback === undefined ? [] : [[table.fallback, ["fallback"]]];
  for (const [rule, rulePath] of mappingsAt(table.rules, ["rules"]))
    for (const [tier, path] of sound.has(rule) ? [] : mappingsAt(rule.use, [...rulePath, "use"]))
      for (const key of Object.keys(tier)) if (!ids.has(key)) references.push([key, [...path, key]]);

  for (const [typed, path] of references) {
    const id = value.id.safeParse(typed).data;
    if (id !== undefined && !ids.has(id))
      yield { path, ...flaw(`the table has no channel ${quote(id)}`, "unknown_channel", { text: id }) };
  }
}

function* partialWeights(channels: Located[]): Generator<PlacedFlaw> {
  const key = ["weight", "fee"].find((name) => channels.some(([channel]) => channel[name] !== undefined));
  if (key === undefined) return;
  const missing =
    key === "weight"
      ? flaw("is missing: give weights on all channels or on none", "needs_weight")
      : flaw(
          "is missing: with no weights given they come from fees, so give fees on all channels, or give weights",
          "needs_fee",
        );
  for (const [channel, path] of channels)
    if (channel[key] === undefined) yield { path: [...path, key], ...missing };
}

function* partialMerchants(table: Fields, channels: Located[]): Generator<PlacedFlaw> {
  const unnamed = channels.filter(([{ merchant }]) => merchant === undefined);
  if (unnamed.length < channels.length) {
    const message =
      'is missing: name a merchant on all channels or on none, with "*" for one that all may use';
    for (const [, path] of unnamed) yield { path: [...path, "merchant"], ...flaw(message, "needs_merchant") };
    return;
  }
  for (const [{ when }, path] of mappingsAt(table.rules, ["rules"]))
    if (isMapping(when) && when.merchant !== undefined)
      yield {
        path: [...path, "when", "merchant"],
        ...flaw("can never match, since no channel names a merchant", "no_merchants"),
      };
}

/** Shares are of one merchant's payments, so each merchant's channels are added up with those that all may use. */
function* impossibleShares(channels: Located[]): Generator<PlacedFlaw> {
  const totals = new Map<string, number>();
  let highest = 0;
  for (const [{ share, merchant = ALL_MERCHANTS }, path] of channels) {
    if (!isMapping(share) || share.min === undefined) continue;
    const min = parsePercent(value.percent.safeParse(share.min).data ?? "0%");
    for (const typed of [merchant].flat()) {
      const name = value.merchant.safeParse(typed).data ?? "";
      totals.set(name, (totals.get(name) ?? 0) + min);
      if (name !== ALL_MERCHANTS) highest = Math.max(highest, totals.get(name)!);
    }
    if (highest + (totals.get(ALL_MERCHANTS) ?? 0) > 1 + 1e-9)
      return yield {
        path: [...path, "share", "min"],
        ...flaw("brings the minimum shares to more than 100%", "shares_over_100"),
      };
  }
}

function* missingTimezone(channels: Located[]): Generator<PlacedFlaw> {
  for (const [channel, path] of channels) {
    const key = keyInLocalTime(channel);
    if (key)
      return yield {
        path: [...path, key],
        ...flaw('needs the table\'s timezone, such as "Asia/Shanghai"', "needs_timezone"),
      };
  }
}

function keyInLocalTime({ hours, caps, rebates, maintenance }: Fields): string | undefined {
  if (hours !== undefined) return "hours";
  if (mappingsAt(caps, []).some(([{ per }]) => per !== "hour")) return "caps";
  if (mappingsAt(rebates, []).length > 0) return "rebates";
  const local = mappingsAt(maintenance, []).some(
    ([{ from }]) => typeof from === "string" && !hasOffset(from),
  );
  return local ? "maintenance" : undefined;
}

/** The mappings in a list, or the one that stands for a list. */
function mappingsAt(items: unknown, path: Path): Located[] {
  if (isMapping(items)) return [[items, path]];
  if (!Array.isArray(items)) return [];
  return items.map((item, index): Located => [item, [...path, index]]).filter(([item]) => isMapping(item));
}
