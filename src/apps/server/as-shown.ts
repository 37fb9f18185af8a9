import type { ChannelReport } from "../../router/types.js";

export interface ShownChannel extends ChannelReport {
  /** Its share among the channels that it competes with. One that takes several methods has no single target. */
  target?: number;
}

/** A channel as the console and its chart show it. */
export function asShown(channel: ChannelReport): ShownChannel {
  const { methods = [channel] } = channel;
  const shown = { ...channel, target: methods.length === 1 ? methods[0]!.share : undefined };
  if (channel.state !== "ejected") return shown;
  // An ejected channel's averages are mostly from before it broke, and would make it look healthy.
  return {
    ...shown,
    successRate: undefined,
    conversionRate: undefined,
    medianTimeToPayMs: undefined,
    p95LatencyMs: undefined,
  };
}
