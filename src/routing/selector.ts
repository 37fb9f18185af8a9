import { PaydrawError } from "../errors.js";
import type { PaymentTraits } from "../payments/types.js";
import type { Candidates } from "../strategies/strategy.js";
import { describeCap } from "./caps.js";
import type { CompiledChannel } from "./compiled-channel.js";
import { type Bits, hasBit } from "./matchers.js";
import { type CompiledRule, type MerchantTable, REFUSAL, type Tier } from "./merchant-table.js";
import type { Availability, RoutingSnapshot } from "./snapshot.js";

/** The order of preference among channels for one payment. A lower rank is always used before a higher one. */
export const Rank = {
  first: 0,
  /** A channel of this rank comes after the others in its own tier, but still before any later tier. */
  lastInTier: 1,
  afterAllTiers: 2,
  /** This and any finite rank above it. */
  lastResort: 3,
  never: Number.POSITIVE_INFINITY,
} as const;

/** The worst rank that each pass over the tiers accepts. */
const PASSES = [Rank.lastInTier, Rank.afterAllTiers, Number.MAX_VALUE];

export interface SelectionOptions {
  /** Missing: all channels rank first. */
  rankOf?: (channel: CompiledChannel) => number;
  /** The store will say whether the payment fits, so no channel is ruled out by its caps as last seen. */
  leavesCapsToStore?: boolean;
  /** Set in an outage. The table's own weights are used, so that routers agree, with this share of each cap and rate limit. */
  offline?: { capShare: number };
  /** The payment is in the holdout, so the strategy has no say. */
  isHeldOut?: boolean;
  /** Nobody is paying, so the strategy must learn nothing from the payment. */
  isHypothetical?: boolean;
  /** When an attempt would be handed out. Missing: none is, so no channel is ruled out by its rate limit. */
  now?: number;
  /** Channels whose rate limits the store has just said are full. */
  throttled?: ReadonlySet<string>;
  /** An ejected channel that takes part as if it were available. */
  probe?: CompiledChannel;
  /** The merchant whose channels are used when no payment is given. */
  merchant?: string;
}

export interface Selection extends Candidates {
  /** Undefined for the fallback, and where there are no candidates. */
  tier: Tier | undefined;
}

/** Finds the channels that one payment is drawn among. Every way of choosing comes through here. */
export class CandidateSelector {
  /** The merchant's part of the table. No other channel is chosen, or named in an error. */
  readonly table: MerchantTable;
  readonly rule: CompiledRule;
  readonly #snapshot: RoutingSnapshot;
  readonly #payment: PaymentTraits | undefined;
  readonly #options: SelectionOptions;
  readonly #matched: Bits | undefined;
  readonly #narrowed: Set<number | undefined> | undefined;

  /** With no payment, it selects for `pick()`, where no matcher or rule applies. */
  constructor(snapshot: RoutingSnapshot, payment: PaymentTraits | undefined, options: SelectionOptions = {}) {
    const { table } = snapshot;
    this.#snapshot = snapshot;
    this.#payment = payment;
    this.#options = options;
    this.table = table.forMerchant(payment ? payment.merchant : options.merchant);
    this.#matched = payment && this.table.accepts?.match(payment);
    this.#narrowed = payment && table.narrowedBy(payment);
    this.rule = payment ? this.table.ruleFor(payment) : this.table.defaultRule;
  }

  /** An ejected channel is eligible too, since it is still a last resort. */
  isEligible(index: number): boolean {
    return this.#canTake(index) && this.#waitMs(index) === 0;
  }

  /** Whether the table would let this payment go there, leaving aside the channel's state and caps. */
  suits(channel: CompiledChannel): boolean {
    return this.#accepts(channel.index) && this.#isInRule(channel);
  }

  /** The channels to draw among, with their base weights: an available tier, else the fallback, else an ejected tier. */
  bestGroup(): Selection {
    const { fallback } = this.rule;
    for (const worst of PASSES) {
      const available = this.#firstTier("available", worst);
      if (available) return available;
      if (fallback && this.isEligible(fallback.index) && this.#rankOf(fallback.index) <= worst)
        return { count: 1, indexes: [fallback.index], weights: [fallback.weight || 1], tier: undefined };
      const ejected = this.#firstTier("ejected", worst);
      if (ejected) return ejected;
    }
    return { count: 0, indexes: [], weights: [], tier: undefined };
  }

  /** As `bestGroup`, with live weights. */
  weigh(): Selection {
    const selection = this.bestGroup();
    if (selection.tier === undefined || this.#options.offline) return selection;
    const { count, indexes, weights } = selection;
    const { ramp, strategy } = this.#snapshot;
    if (!this.#options.isHeldOut) strategy.weigh(selection, this.#payment, this.#options.isHypothetical);
    for (let place = 0; place < count; place++) weights[place]! *= ramp[indexes[place]!]!;
    return selection;
  }

  /** Why `bestGroup` can never give this channel; undefined if it can. */
  whyOut(channel: CompiledChannel): string | undefined {
    const { index, weight, caps, rateLimit } = channel;
    const payment = this.#payment;
    const place = this.table.placeOf(index);
    if (place === undefined) return "is another merchant's";
    if (this.rule === REFUSAL) return "no rule matches this payment";
    if (this.#canTake(index)) {
      if (!this.#isInRule(channel)) return weight === 0 ? "has weight 0" : `not used by ${this.rule.name}`;
      if (this.#waitMs(index) === 0) return undefined;
      return `has reached its rate limit of ${rateLimit!.count} a ${rateLimit!.per}`;
    }
    if (!payment || this.#snapshot.availability[index] === "held")
      return this.#snapshot.conditionOf(channel).reason;
    if (this.#narrowed?.has(index) === false) return "not among the payment's channels";
    const field = this.table.accepts?.mismatch(place, payment);
    if (
      field !== undefined &&
      (payment[field as keyof PaymentTraits] ?? payment.attributes?.[field]) === undefined
    )
      return `needs the payment's ${field}`;
    if (field !== undefined) return `does not accept this payment's ${field}`;
    if (!caps!.takes(payment) && payment.amount === undefined)
      return "has a cap on amount, so needs the payment's amount";
    if (!caps!.takes(payment)) return "has no cap in this payment's currency";
    return `has too little left of its ${describeCap(caps!.blocking(payment, this.#options.offline?.capShare)!)}`;
  }

  /** `otherwise` says why an eligible channel was not used. */
  noChannel(otherwise = "not used", channels: CompiledChannel[] = this.table.channels): PaydrawError {
    const reasons = channels.map((channel) => [channel.id, this.whyOut(channel) ?? otherwise]);
    const shown = reasons.slice(0, 10).map(([id, reason]) => `${id}: ${reason}`);
    if (reasons.length === 0) shown.push(`the table has none for ${this.#whose()}`);
    else if (reasons.length > shown.length) shown.push(`and ${reasons.length - shown.length} more`);
    const waits = channels.map((channel) => this.retryAfterMs(channel)).filter((ms) => ms !== undefined);
    const retryAfterMs = waits.length > 0 ? Math.min(...waits) : undefined;
    const advice = retryAfterMs ? ` Try again in ${retryAfterMs} ms.` : "";
    return new PaydrawError("no_channel", `No channel can be used (${shown.join("; ")}).${advice}`, {
      reasons: Object.fromEntries(reasons),
      ...(retryAfterMs && { retryAfterMs }),
    });
  }

  /** Undefined unless its rate limit is all that keeps the channel out. */
  retryAfterMs(channel: CompiledChannel): number | undefined {
    const waitMs = this.#waitMs(channel.index);
    return waitMs > 0 && this.#canTake(channel.index) && this.#isInRule(channel) ? waitMs : undefined;
  }

  #canTake(index: number): boolean {
    if (!this.#accepts(index) || this.#snapshot.availability[index] === "held") return false;
    const { caps } = this.#snapshot.table.channels[index]!;
    if (caps === undefined) return true;
    const { leavesCapsToStore, offline } = this.#options;
    if (this.#payment === undefined) return caps.full() === undefined && offline?.capShare !== 0;
    return (
      caps.takes(this.#payment) && (leavesCapsToStore || !caps.blocking(this.#payment, offline?.capShare))
    );
  }

  #waitMs(index: number): number {
    const { now, throttled, offline } = this.#options;
    const { id, rateLimit } = this.#snapshot.table.channels[index]!;
    if (now === undefined || rateLimit === undefined) return 0;
    const waitMs = rateLimit.windows.waitMs(now, rateLimit.count, offline?.capShare);
    // A payment tries each rate limit only once, or a slow store could keep it trying for ever.
    return throttled?.has(id) ? Math.max(1, waitMs) : waitMs;
  }

  #whose(): string {
    const merchant = this.#payment?.merchant;
    return merchant === undefined ? "a draw with no merchant" : `merchant ${JSON.stringify(merchant)}`;
  }

  #accepts(index: number): boolean {
    const place = this.table.placeOf(index);
    if (place === undefined || this.#narrowed?.has(index) === false) return false;
    return this.#matched === undefined || hasBit(this.#matched, place);
  }

  #isInRule(channel: CompiledChannel): boolean {
    return (
      channel === this.rule.fallback || this.rule.tiers.some(({ indexes }) => indexes.includes(channel.index))
    );
  }

  /** The best-ranked channels of the first tier that has any with this availability and a rank of at most `worst`. */
  #firstTier(wanted: Availability, worst: number): Selection | undefined {
    const { availability } = this.#snapshot;
    const probe = this.#options.probe?.index;
    for (const tier of this.rule.tiers) {
      let indexes: number[] = [];
      let weights: number[] = [];
      let best = worst;
      for (let place = 0; place < tier.indexes.length; place++) {
        const index = tier.indexes[place]!;
        if (!this.isEligible(index) || (index === probe ? "available" : availability[index]) !== wanted)
          continue;
        const rank = this.#rankOf(index);
        if (rank > best) continue;
        if (rank < best && indexes.length > 0) [indexes, weights] = [[], []];
        best = rank;
        indexes.push(index);
        weights.push(tier.weights[place]!);
      }
      if (indexes.length > 0) return { count: indexes.length, indexes, weights, tier };
    }
    return undefined;
  }

  #rankOf(index: number): number {
    return this.#options.rankOf?.(this.#snapshot.table.channels[index]!) ?? Rank.first;
  }
}

export function totalWeight({ weights }: Candidates): number {
  return weights.reduce((sum, weight) => sum + weight, 0);
}
