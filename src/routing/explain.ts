import { refuseStrayMerchant } from "../payments/name.js";
import type { PaymentTraits } from "../payments/types.js";
import type { Learned } from "../strategies/statistics/statistics.js";
import type { Factor } from "../strategies/strategy.js";
import { hasDerivedWeights } from "../table/weights.js";
import type { ChannelState } from "./channel-state.js";
import { cohortOf } from "./cohort.js";
import type { CompiledChannel } from "./compiled-channel.js";
import { finishTime, seedOf } from "./draw/rendezvous.js";
import { CandidateSelector, Rank, type Selection, type SelectionOptions, totalWeight } from "./selector.js";
import type { RoutingSnapshot } from "./snapshot.js";

export interface Explanation {
  version: number;
  /** The name of the rule that matched, or "rule 2" for one without. */
  rule?: string;
  /** In fallback order, with those that are out last. */
  channels: ChannelExplanation[];
}

export interface ChannelExplanation extends Learned {
  id: string;
  name: string;
  state: ChannelState;
  eligible: boolean;
  /** Why it is out, or is only a last resort. */
  reason?: string;
  /** From 1, under a rule. */
  tier?: number;
  /** The base weight, then each factor; their product is `weight`. */
  steps: Factor[];
  weight: number;
  /** The chance of being first for a payment like this one, 0 to 1. */
  share: number;
}

type Conditions = Pick<SelectionOptions, "offline" | "now">;

/** A channel's chance of getting one payment. */
export type Chance = Pick<ChannelExplanation, "id" | "share">;

/** The channels that `explain` gives a share, in the table's order, at a small part of its cost. */
export function chancesOf(
  snapshot: RoutingSnapshot,
  payment: PaymentTraits | undefined,
  conditions: Conditions = {},
): Chance[] {
  const live = new CandidateSelector(snapshot, payment, optionsFor(snapshot, payment, conditions)).weigh();
  const total = totalWeight(live);
  return live.indexes.map((index, place) => ({
    id: snapshot.table.channels[index]!.id,
    share: live.weights[place]! / total,
  }));
}

/** Runs the real selection again and again, each time without the channels already placed. */
export function explain(
  snapshot: RoutingSnapshot,
  payment: PaymentTraits | undefined,
  conditions: Conditions = {},
): Explanation {
  const { table, version, strategy, signer, ramp } = snapshot;
  const placed = new Set<CompiledChannel>();
  const rankOf = (channel: CompiledChannel): number => (placed.has(channel) ? Rank.never : Rank.first);
  const key = payment?.stickyKey ?? payment?.id;
  const options = optionsFor(snapshot, payment, conditions);
  const { offline, isHeldOut } = options;
  const selector = new CandidateSelector(snapshot, payment, { ...options, rankOf });
  const { rule } = selector;
  const seed = key === undefined ? undefined : seedOf(signer.secret, key);

  const explainGroup = (base: Selection): ChannelExplanation[] => {
    const { tier } = base;
    const isWeighed = tier !== undefined && !offline;
    const factors = isWeighed && !isHeldOut ? strategy.explain(base, payment) : [];
    const live = selector.weigh();
    const total = placed.size === 0 ? totalWeight(live) : Number.POSITIVE_INFINITY;
    const source =
      tier && rule.name ? `from ${rule.name}` : hasDerivedWeights(table.table) ? "from the fee" : undefined;
    const rows = live.indexes.map((index, place) => {
      const channel = table.channels[index]!;
      const weight = live.weights[place]!;
      const steps: Factor[] = [
        { name: "base", value: base.weights[place]!, detail: source },
        ...(factors[place] ?? []),
      ];
      if (isWeighed && isHeldOut)
        steps.push({ name: "holdout", value: 1, detail: "the strategy has no say" });
      if (isWeighed && ramp[index]! < 1) steps.push({ name: "recovery", value: ramp[index]! });
      const { state, reason } = snapshot.conditionOf(channel);
      const isEjected = snapshot.availability[index] === "ejected";
      const row: ChannelExplanation = {
        id: channel.id,
        name: channel.choice.name,
        state,
        eligible: true,
        reason: isEjected ? `ejected (${reason}), so only a last resort` : tier ? undefined : "the fallback",
        tier: tier && rule.name !== undefined ? rule.tiers.indexOf(tier) + 1 : undefined,
        steps,
        weight,
        share: weight / total,
      };
      Object.assign(row, strategy.learned(index, payment));
      placed.add(channel);
      // Without a key the order is a matter of chance, so the likeliest comes first.
      return { row, order: seed ? finishTime(seed, table.seeds[index]!, weight) : -weight };
    });
    return rows.sort((a, b) => a.order - b.order).map(({ row }) => row);
  };

  const channels: ChannelExplanation[] = [];
  for (let group = selector.bestGroup(); group.count > 0; group = selector.bestGroup())
    channels.push(...explainGroup(group));
  for (const channel of selector.table.channels) {
    if (placed.has(channel)) continue;
    const { id, choice } = channel;
    const { state } = snapshot.conditionOf(channel);
    const reason = selector.whyOut(channel);
    channels.push({ id, name: choice.name, state, eligible: false, reason, steps: [], weight: 0, share: 0 });
  }
  return { version, rule: rule.name, channels };
}

function optionsFor(
  snapshot: RoutingSnapshot,
  payment: PaymentTraits | undefined,
  { offline, now }: Conditions,
): SelectionOptions {
  refuseStrayMerchant(payment?.merchant, snapshot.table.table, "invalid_payment");
  const key = payment?.stickyKey ?? payment?.id;
  const isHeldOut = key !== undefined && cohortOf(snapshot, key)?.isHeldOut;
  return { offline, now, isHeldOut, isHypothetical: true };
}
