import { invalid } from "../errors.js";
import { limits } from "../limits.js";
import { patchChannel } from "../table/patch.js";
import { type ChannelPatch, parseTable } from "../table/schema.js";
import type { ChannelStatus, Table } from "../table/types.js";
import { baseWeights, hasDerivedWeights } from "../table/weights.js";
import { compress, lengthOf } from "./layout.js";

/** All that a pool keeps of a channel. `weight` is as given, not divided by anything. */
export interface PoolChannel {
  id: string;
  weight: number;
  status: ChannelStatus;
}

/**
 * Keys that can close a channel. A pool cannot honour them, and ignoring one would send payments to a closed channel.
 */
const ROUTER_ONLY = ["hours", "maintenance", "caps", "healthCheck"] as const;

export function parseChannels(channels: unknown): PoolChannel[] {
  // This comes before the table's own check, which would ask for a time zone that a pool cannot be given.
  const problems = (Array.isArray(channels) ? channels : []).flatMap((channel, place) =>
    ROUTER_ONLY.filter((key) => channel?.[key] !== undefined).map((key) => ({
      field: `channels[${place}].${key}`,
      message: "a List pool knows only weights and statuses; use a router with redisStore(url, { list })",
    })),
  );
  if (problems.length > 0) throw invalid("invalid_table", problems.slice(0, limits.problems));
  return checkLength(channelsOf(parseTable({ channels })));
}

export function patchChannels(
  channels: PoolChannel[],
  id: string | number,
  patch: ChannelPatch,
): PoolChannel[] {
  // In a patch, undefined means "keep" and null means "remove". Removing a status would reopen the channel.
  for (const [field, value] of Object.entries(patch)) {
    if (value === undefined || value === null)
      throw invalid("invalid_table", [{ field, message: "is missing" }]);
  }
  // Only this channel is validated. Validating thousands again for each update would take longer than the lease.
  const [patched] = channelsOf(
    patchChannel({ channels: channels.filter((one) => one.id === String(id)) }, id, patch),
  );
  return checkLength(channels.map((one) => (one.id === patched!.id ? patched! : one)));
}

/** The weights of the channels that can be drawn. */
export function liveWeights(channels: PoolChannel[]): Map<string, number> {
  const live = channels.filter(({ weight, status }) => status === "active" && weight > 0);
  return new Map(live.map(({ id, weight }) => [id, weight]));
}

function channelsOf(table: Table): PoolChannel[] {
  // A weight of 1000 / fee can be a repeating decimal, which no List could hold exactly.
  const weights = hasDerivedWeights(table) ? baseWeights(table).map(Math.round) : baseWeights(table);
  return table.channels.map(({ id, status = "active" }, at) => ({
    id,
    weight: weights[at]!,
    status,
  }));
}

function checkLength(channels: PoolChannel[]): PoolChannel[] {
  const length = lengthOf(compress(liveWeights(channels)));
  if (length > limits.listEntries) {
    const [needed, most] = [length, limits.listEntries].map((count) => count.toLocaleString("en"));
    const message = `these weights need a List of ${needed} entries, and the most is ${most}; round them to fewer digits`;
    throw invalid("invalid_table", [{ field: "weight", message }]);
  }
  return channels;
}
