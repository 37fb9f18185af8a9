import type { Clock } from "../clock.js";
import type { PaymentTraits } from "../payments/types.js";
import type { Group } from "./statistics/channel.js";
import type { Statistics } from "./statistics/statistics.js";
import type { Candidates, StrategyContext } from "./strategy.js";
import { type Terms, termsOf } from "./terms.js";

/** While payments keep coming to a group, its members join it again this often. */
const REJOIN_MS = 10_000;
/** Past this many sets of candidates, or of methods for one set, they are looked up afresh. */
const MOST_REMEMBERED = 20_000;

/** One table's channels, with their terms and statistics. Every strategy is made from this. */
export class TableView {
  readonly context: StrategyContext;
  readonly terms: Terms[];
  readonly statistics: Statistics;
  readonly clock: Clock;
  /** Call after reading the statistics, so that `weightsChanged` is called when they next change. */
  readonly watch: () => void;
  /** By a hash of the candidates, with when a payment of each method last had them join it. */
  readonly #groups = new Map<
    number,
    { indexes: number[]; group: Group; joinedAt: Map<string | undefined, number> }
  >();

  constructor(context: StrategyContext, statistics: Statistics, clock: Clock, watch: () => void) {
    this.context = context;
    this.terms = termsOf(context.table);
    this.statistics = statistics;
    this.clock = clock;
    this.watch = watch;
  }

  /** Notes that these channels compete, which is how statistics come to know whom to compare. */
  compete({ count, indexes }: Candidates, payment: PaymentTraits | undefined): Group {
    const { statistics, terms } = this;
    let key = count;
    for (const index of indexes) key = (Math.imul(key, 8_191) + index) % 2 ** 30;
    let known = this.#groups.get(key);
    const isSame =
      known?.indexes.length === count && known.indexes.every((index, at) => index === indexes[at]);
    if (!known || !isSame || known.joinedAt.size > MOST_REMEMBERED) {
      if (this.#groups.size > MOST_REMEMBERED) this.#groups.clear();
      const group = statistics.groupOf(indexes.map((index) => terms[index]!.id));
      known = { indexes: [...indexes], group, joinedAt: new Map() };
      this.#groups.set(key, known);
    }

    const { group, joinedAt } = known;
    const method = payment && (payment.method ?? "");
    if (Math.abs(statistics.now - (joinedAt.get(method) ?? Number.NEGATIVE_INFINITY)) >= REJOIN_MS) {
      joinedAt.set(method, statistics.now);
      group.seenAt = statistics.now;
      for (const member of group.members) member.join(group, method);
    }
    return group;
  }
}
