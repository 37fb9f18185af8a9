import type { PaymentTraits } from "../payments/types.js";
import type { CompiledChannel } from "./compiled-channel.js";
import { CandidateSelector, Rank } from "./selector.js";
import type { RoutingSnapshot } from "./snapshot.js";

/** In a shop with little traffic a probe is always due, and would otherwise take every payment. */
const PAYMENTS_PER_PROBE = 10;
/** Probes for unpaid orders are rarer: a call that fails is retried elsewhere, but an order that cannot be paid is lost. */
const PAYMENTS_PER_UNPAID_PROBE = 30;

/** Finds the payments that are to try an ejected channel. */
export class ProbeFinder {
  /** Counted by merchant, since the others' traffic would otherwise make every payment of a small one a probe. */
  readonly #sinceLast = new Map<string, number>();

  /** The channel that this payment should probe, if it can claim the probe. Call it for each payment while any is ejected. */
  find(
    snapshot: RoutingSnapshot,
    due: ReadonlySet<CompiledChannel>,
    payment: PaymentTraits | undefined,
  ): CompiledChannel | undefined {
    const { merchant, channels } = snapshot.table.forMerchant(payment?.merchant);
    const sinceLast = (this.#sinceLast.get(merchant) ?? PAYMENTS_PER_PROBE) + 1;
    this.#sinceLast.set(merchant, sinceLast);
    if (sinceLast < PAYMENTS_PER_PROBE) return undefined;
    // Only a payment that could have gone there anyway will do: rules, tiers and caps all still hold.
    const found = (due.size < channels.length ? [...due] : channels).find((probe) => {
      if (!due.has(probe)) return false;
      if (snapshot.unpaid.has(probe) && sinceLast < PAYMENTS_PER_UNPAID_PROBE) return false;
      if (snapshot.strategy.isWorthProbing?.(probe.index) === false) return false;
      const rankOf = (channel: CompiledChannel): number => (channel === probe ? Rank.first : Rank.lastInTier);
      const { count, indexes } = new CandidateSelector(snapshot, payment, { probe, rankOf }).bestGroup();
      return count === 1 && indexes[0] === probe.index;
    });
    if (found) this.#sinceLast.set(merchant, 0);
    return found;
  }
}
