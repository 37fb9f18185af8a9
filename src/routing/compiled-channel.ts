import { memoized } from "../memoized.js";
import type { PaymentCounters } from "../payments/counters.js";
import type { RateWindows } from "../payments/rate-windows.js";
import type { Choice } from "../payments/types.js";
import { type Fee, parseFee } from "../table/fee.js";
import { isSameJson } from "../table/json.js";
import type { Channel, RatePeriod, Table } from "../table/types.js";
import { baseWeights } from "../table/weights.js";
import { ChannelCaps } from "./caps.js";
import { Schedule } from "./schedule.js";

export interface RateLimit {
  readonly per: RatePeriod;
  readonly count: number;
  readonly windows: RateWindows;
}

/** A channel of the table, ready for use. */
export interface CompiledChannel {
  /** Its place in `table.channels`. */
  readonly index: number;
  readonly id: string;
  readonly channel: Channel;
  /** Frozen and shared, so that a pick allocates nothing. */
  readonly choice: Choice;
  readonly weight: number;
  readonly schedule: Schedule;
  readonly caps: ChannelCaps | undefined;
  readonly rateLimit: RateLimit | undefined;
  readonly fee: Fee | undefined;
}

/** `reusable` are channels that were compiled earlier for the same time zone. An edit leaves most of them as they are. */
export function compileChannels(
  table: Table,
  counters: PaymentCounters,
  reusable: CompiledChannel[],
): CompiledChannel[] {
  const weights = baseWeights(table);
  const feeOf = memoized(parseFee);
  return table.channels.map((channel, index) => {
    const known = reusable[index];
    if (known && isSameJson(known.channel, channel)) return known;
    const { id, name = id, provider, meta, caps, rateLimit, fee } = channel;
    return {
      index,
      id,
      channel,
      choice: Object.freeze(
        meta ? { channel: id, name, provider, meta: frozen(meta) } : { channel: id, name, provider },
      ),
      weight: weights[index]!,
      schedule: new Schedule(channel, table.timezone),
      caps: caps?.length ? new ChannelCaps(channel, counters) : undefined,
      rateLimit: rateLimit && {
        per: rateLimit.per,
        count: rateLimit.count,
        windows: counters.rateWindows(id, rateLimit.per),
      },
      fee: fee === undefined ? undefined : feeOf(fee),
    };
  });
}

function frozen<Json>(json: Json): Json {
  if (!Object.isFrozen(json)) Object.values(Object.freeze(json)).forEach(frozen);
  return json;
}
