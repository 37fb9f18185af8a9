import { memoized } from "../memoized.js";
import type { CompiledChannel } from "./compiled-channel.js";
import { CandidateSelector, Rank, type SelectionOptions, totalWeight } from "./selector.js";
import type { RoutingSnapshot } from "./snapshot.js";

/** A channel's part in a draw that knows nothing of the payment but its merchant. */
export interface LiveShare {
  liveWeight: number;
  share: number;
}

/** By channel index. A channel that cannot be drawn now is missing. */
type Shares = Map<number, LiveShare>;

const NONE: LiveShare = { liveWeight: 0, share: 0 };

/**
 * Gives each channel's share of one merchant's draw. Where none is given, that is the first merchant that the
 * channel names, and for one that all may use it is the draw with no merchant.
 */
export function liveShares(
  snapshot: RoutingSnapshot,
  given?: string,
  offline?: SelectionOptions["offline"],
): (channel: CompiledChannel) => LiveShare {
  const sharesOf = memoized((merchant: string | undefined) =>
    sharesIn(new CandidateSelector(snapshot, undefined, { merchant, offline })),
  );
  return ({ index, channel }) => sharesOf(given ?? channel.merchant?.[0]).get(index) ?? NONE;
}

/** The draw among the channels that accept one payment method. */
export interface MethodDraw {
  method: string;
  accepting: CompiledChannel[];
  shares: Shares;
}

interface MethodOptions extends Pick<SelectionOptions, "offline"> {
  /** The tables whose methods are drawn for. A preview needs the same methods before and after. */
  namedIn?: RoutingSnapshot[];
}

/**
 * Gives a merchant's draws, one for each method that its channels name in `accepts`. A draw over all channels
 * would set an Alipay account against a WeChat one, although no payment can go to both.
 */
export function methodDraws(
  snapshot: RoutingSnapshot,
  { offline, namedIn = [snapshot] }: MethodOptions,
): (merchant: string | undefined) => MethodDraw[] {
  return memoized((merchant) => {
    const { channels } = snapshot.table.forMerchant(merchant);
    const methods = new Set<string>();
    for (const { table } of namedIn)
      for (const { channel } of table.forMerchant(merchant).channels)
        for (const method of channel.accepts?.method ?? []) methods.add(method);
    return Array.from(methods, (method) => {
      const rankOf = (one: CompiledChannel): number => (accepts(one, method) ? Rank.first : Rank.never);
      return {
        method,
        accepting: channels.filter((one) => accepts(one, method)),
        // A made-up payment would change which channels the statistics compare, so none is given.
        shares: sharesIn(new CandidateSelector(snapshot, undefined, { merchant, offline, rankOf })),
      };
    });
  });
}

export function accepts({ channel }: CompiledChannel, method: string): boolean {
  return channel.accepts?.method?.includes(method) ?? true;
}

function sharesIn(selector: CandidateSelector): Shares {
  const selection = selector.weigh();
  const total = totalWeight(selection);
  return new Map(
    selection.weights.map((liveWeight, place) => [
      selection.indexes[place]!,
      { liveWeight, share: liveWeight / total },
    ]),
  );
}
