import type { PaymentTraits } from "../payments/types.js";
import type { Rule, Table } from "../table/types.js";
import type { CompiledChannel } from "./compiled-channel.js";
import { AliasTable } from "./draw/alias.js";
import { type Bits, bitsOf, firstCommonBit, type Matchers } from "./matchers.js";

/** Channels that share traffic by weight. */
export class Tier {
  readonly indexes: number[];
  readonly weights: number[];
  #alias: AliasTable | undefined;

  /** Weight 0 means never, whether the channel says it or the rule. */
  constructor(members: [channel: CompiledChannel, weight: number][]) {
    const drawn = members.filter(([member, weight]) => member.weight > 0 && weight > 0);
    drawn.sort(([a], [b]) => a.index - b.index);
    this.indexes = drawn.map(([member]) => member.index);
    this.weights = drawn.map(([, weight]) => weight);
  }

  get alias(): AliasTable {
    this.#alias ??= new AliasTable(this.weights);
    return this.#alias;
  }
}

export interface CompiledRule {
  /** Undefined where no rule matches. */
  readonly name: string | undefined;
  readonly tiers: Tier[];
  readonly fallback: CompiledChannel | undefined;
}

/** For a payment that matches no rule, on a table that says `otherwise: refuse`. */
export const REFUSAL: CompiledRule = { name: undefined, tiers: [new Tier([])], fallback: undefined };

interface WholeTable {
  readonly table: Table;
  readonly byId: ReadonlyMap<string, CompiledChannel>;
  readonly conditions: Matchers;
  acceptsOf(channels: CompiledChannel[]): Matchers;
}

/**
 * The table as one merchant has it: its own channels and the shared ones, with the rules and the fallback cut down
 * to those. Channels are chosen from this alone, so a payment cannot reach another merchant's channels, and is not
 * slowed by their number. A table that names no merchants has just one such part.
 */
export class MerchantTable {
  /** "*" for the part that all merchants have in common. */
  readonly merchant: string;
  /** In the table's order. */
  readonly channels: CompiledChannel[];
  /** Every channel, by its own weight. */
  readonly defaultRule: CompiledRule;
  readonly #whole: WholeTable;
  /** The index of each of `channels`. Undefined where those are the whole table. */
  readonly #indexes: number[] | undefined;
  readonly #hasAccepts: boolean;
  // Made on first use: `pick()` needs none of them.
  #accepts: Matchers | undefined;
  #ownRules: Bits | undefined;
  #rules: Map<number, CompiledRule> | undefined;

  constructor(whole: WholeTable, merchant: string, channels: CompiledChannel[]) {
    const { fallback } = whole.table;
    this.merchant = merchant;
    this.channels = channels;
    this.#whole = whole;
    this.#indexes = channels.length < whole.byId.size ? channels.map(({ index }) => index) : undefined;
    this.#hasAccepts = channels.some(({ channel }) => channel.accepts !== undefined);
    this.defaultRule = {
      name: undefined,
      tiers: [new Tier(channels.map((member) => [member, member.weight]))],
      fallback: fallback === undefined ? undefined : this.channel(fallback),
    };
  }

  /** Undefined for another merchant's channel, as for one that the table lacks. */
  channel(id: string): CompiledChannel | undefined {
    const found = this.#whole.byId.get(id);
    return found && this.placeOf(found.index) !== undefined ? found : undefined;
  }

  /** The position in `channels` of the channel that has this index in the whole table. */
  placeOf(index: number): number | undefined {
    const indexes = this.#indexes;
    if (!indexes) return index;
    let [low, high] = [0, indexes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (indexes[middle]! < index) low = middle + 1;
      else high = middle;
    }
    return indexes[low] === index ? low : undefined;
  }

  /** Each channel's `accepts`, at its place. Undefined where they all accept every payment. */
  get accepts(): Matchers | undefined {
    if (this.#hasAccepts) this.#accepts ??= this.#whole.acceptsOf(this.channels);
    return this.#accepts;
  }

  /** The first of this merchant's rules that the payment matches. */
  ruleFor(payment: PaymentTraits): CompiledRule {
    const { rules, otherwise } = this.#whole.table;
    const unmatched = otherwise === "refuse" ? REFUSAL : this.defaultRule;
    if (!rules) return unmatched;
    this.#ownRules ??= bitsOf(rules.map((rule) => this.#isOwn(rule)));
    const index = firstCommonBit(this.#whole.conditions.match(payment), this.#ownRules);
    if (index < 0) return unmatched;
    this.#rules ??= new Map();
    if (!this.#rules.has(index)) this.#rules.set(index, this.#compile(rules[index]!, index));
    return this.#rules.get(index)!;
  }

  /** Only the attributes that some matcher names, so that nothing else of the caller's is stored. */
  namedAttributes({ attributes }: PaymentTraits): PaymentTraits["attributes"] {
    if (attributes === undefined) return undefined;
    const named = Object.entries(attributes).filter(
      ([name]) => this.accepts?.names(name) || this.#whole.conditions.names(name),
    );
    return named.length > 0 ? Object.fromEntries(named) : undefined;
  }

  /** A rule that uses none of this merchant's channels was written for others, and must not stop its payments. */
  #isOwn({ when, use }: Rule): boolean {
    if (when?.merchant) return when.merchant.includes(this.merchant);
    return !this.#indexes || use.some((tier) => this.channels.some(({ id }) => Object.hasOwn(tier, id)));
  }

  #compile({ name, use }: Rule, index: number): CompiledRule {
    const tierOf = (weights: Record<string, number>): Tier =>
      new Tier(
        this.channels
          .filter(({ id }) => Object.hasOwn(weights, id))
          .map((member) => [member, weights[member.id]!]),
      );
    return { name: name ?? `rule ${index + 1}`, tiers: use.map(tierOf), fallback: this.defaultRule.fallback };
  }
}
