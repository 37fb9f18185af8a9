import type { PaymentCounters } from "../payments/counters.js";
import type { PaymentTraits } from "../payments/types.js";
import { parsePercent } from "../table/fee.js";
import { ALL_MERCHANTS, groupByMerchant } from "../table/merchants.js";
import type { Table } from "../table/types.js";
import { type CompiledChannel, compileChannels } from "./compiled-channel.js";
import { type Seed, seedOf } from "./draw/rendezvous.js";
import { Matchers } from "./matchers.js";
import { MerchantTable } from "./merchant-table.js";

/** One table, compiled: all that does not change until the table does. */
export class CompiledTable {
  readonly table: Table;
  readonly channels: CompiledChannel[];
  readonly byId: Map<string, CompiledChannel>;
  /** The part of the orders that is in the holdout, and so goes by the table's weights. */
  readonly holdout: number;
  /** The rendezvous seeds, by channel index. Each is made when `forMerchant` first includes its channel. */
  readonly seeds: Seed[];
  /** The channels that name each merchant that the table knows, and under "*" those that all may use. */
  readonly #named: Map<string, CompiledChannel[]>;
  // These are made on first use, so that an edit stays quick on a table with many merchants.
  readonly #parts = new Map<string, MerchantTable>();
  readonly #accepts = new Map<string, Matchers>();
  #conditions: Matchers | undefined;

  constructor(table: Table, counters: PaymentCounters, previous?: CompiledTable) {
    this.table = table;
    const reusable = previous && previous.table.timezone === table.timezone ? previous.channels : [];
    this.channels = compileChannels(table, counters, reusable);
    this.byId = new Map(this.channels.map((member) => [member.id, member]));
    this.holdout = parsePercent(table.holdout ?? "0%");
    this.seeds = new Array(this.channels.length);

    this.#named = groupByMerchant(this.channels, ({ channel }) => channel);
    for (const merchant of (table.rules ?? []).flatMap(({ when }) => when?.merchant ?? []))
      if (!this.#named.has(merchant)) this.#named.set(merchant, []);
  }

  /** All that a merchant's payments can reach. With no merchant, or one that the table does not know, that is what all may use. */
  forMerchant(merchant: string = ALL_MERCHANTS): MerchantTable {
    const known = this.#parts.get(merchant);
    if (known) return known;
    const own = this.#named.get(merchant);
    if (!own) return this.forMerchant();

    const channels =
      merchant === ALL_MERCHANTS
        ? own
        : [...own, ...this.#named.get(ALL_MERCHANTS)!].sort((a, b) => a.index - b.index);
    for (const { index, id } of channels) this.seeds[index] ??= seedOf("channel", id);
    const part = new MerchantTable(this, merchant, channels);
    this.#parts.set(merchant, part);
    return part;
  }

  /** Each rule's `when`, leaving out its `merchant`. All merchants share these, since a table may have many of both. */
  get conditions(): Matchers {
    this.#conditions ??= new Matchers((this.table.rules ?? []).map(({ when }) => when));
    return this.#conditions;
  }

  /** Merchants are mostly set up alike, and those that are share one matcher. */
  acceptsOf(channels: CompiledChannel[]): Matchers {
    const accepts = channels.map(({ channel }) => channel.accepts);
    const key = JSON.stringify(accepts);
    if (!this.#accepts.has(key)) this.#accepts.set(key, new Matchers(accepts));
    return this.#accepts.get(key)!;
  }

  /** The indexes that a payment's own `channels` narrows the choice to. */
  narrowedBy({ channels }: PaymentTraits): Set<number | undefined> | undefined {
    return channels && new Set(channels.map((id) => this.byId.get(String(id))?.index));
  }
}
