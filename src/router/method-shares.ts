import { memoized } from "../memoized.js";
import type { CompiledChannel } from "../routing/compiled-channel.js";
import { CandidateSelector, Rank, type SelectionOptions, totalWeight } from "../routing/selector.js";
import type { RoutingSnapshot } from "../routing/snapshot.js";

/** The draw among the channels that accept one payment method. */
export interface MethodDraw {
  method: string;
  accepting: CompiledChannel[];
  /** By channel index. A channel that cannot be drawn now is missing. */
  shares: Map<number, number>;
}

interface Options extends Pick<SelectionOptions, "offline"> {
  /** The tables whose methods are drawn for. A preview needs the same methods before and after. */
  namedIn?: RoutingSnapshot[];
}

/**
 * Gives a merchant's draws, one for each method that its channels name in `accepts`. A draw over all channels
 * would set an Alipay account against a WeChat one, although no payment can go to both.
 */
export function methodDraws(
  snapshot: RoutingSnapshot,
  { offline, namedIn = [snapshot] }: Options,
): (merchant: string | undefined) => MethodDraw[] {
  return memoized((merchant) => {
    const { channels } = snapshot.table.forMerchant(merchant);
    const methods = new Set<string>();
    for (const { table } of namedIn)
      for (const { channel } of table.forMerchant(merchant).channels)
        for (const method of channel.accepts?.method ?? []) methods.add(method);
    return Array.from(methods, (method) => {
      const rankOf = (one: CompiledChannel): number => (accepts(one, method) ? Rank.first : Rank.never);
      // A made-up payment would change which channels the statistics compare, so none is given.
      const selection = new CandidateSelector(snapshot, undefined, { merchant, offline, rankOf }).weigh();
      const total = totalWeight(selection);
      return {
        method,
        accepting: channels.filter((one) => accepts(one, method)),
        shares: new Map(selection.indexes.map((index, place) => [index, selection.weights[place]! / total])),
      };
    });
  });
}

export function accepts({ channel }: CompiledChannel, method: string): boolean {
  return channel.accepts?.method?.includes(method) ?? true;
}
