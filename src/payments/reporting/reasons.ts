import { hasCode } from "../../errors.js";
import { pastTables } from "../../fleet/history.js";
import type { TableVersion } from "../../fleet/table-version.js";
import type { PoolStore } from "../../stores/store.js";
import type { Table } from "../../table/types.js";
import type { AttemptView, Outcome, PaymentView } from "../types.js";

/** The wording for each outcome after which a payment can have another attempt. */
const HOW_IT_ENDED: Partial<Record<Outcome, string>> = {
  failed: "failed",
  rejected: "was rejected by the provider",
  voided: "was closed unpaid",
  declined: "was declined",
  payer_error: "was not completed by the payer",
};

/** Explains in a sentence why each attempt of a payment went where it did, using the table that was live then. */
export class Reasons {
  readonly #store: PoolStore;
  /** A cache of the tables last read. Most look-ups are of recent payments, and need the same versions. */
  #last: { live: TableVersion; tables: Map<number, Table | undefined> } | undefined;

  constructor(store: PoolStore) {
    this.#store = store;
  }

  async addTo(payment: PaymentView, live: TableVersion): Promise<PaymentView> {
    const versions = payment.attempts.flatMap(({ why }) => (why ? [why.version] : []));
    const tables = await this.#tablesAt(new Set(versions), live);
    const attempts = payment.attempts.map((attempt, place) => ({
      ...attempt,
      reason: sentence(attempt, payment.attempts[place - 1], attempt.why && tables.get(attempt.why.version)),
    }));
    // A copy would lose the notes, which are not enumerable.
    return Object.assign(payment, { attempts });
  }

  /** A version has no table if the history no longer holds it, or if the store is down. */
  async #tablesAt(versions: Set<number>, live: TableVersion): Promise<Map<number, Table | undefined>> {
    const known = this.#last?.live === live ? this.#last.tables : new Map([[live.head.version, live.table]]);
    if ([...versions].every((version) => known.has(version))) return known;

    const tables = new Map<number, Table | undefined>([...versions].map((version) => [version, undefined]));
    tables.set(live.head.version, live.table);
    try {
      for await (const { version, table } of pastTables(this.#store, live)) {
        if (versions.delete(version)) tables.set(version, table);
        if (versions.size === 0) break;
      }
      this.#last = { live, tables };
    } catch (error) {
      if (!hasCode(error, "store_unavailable")) throw error;
    }
    return tables;
  }
}

function sentence(attempt: AttemptView, earlier: AttemptView | undefined, table: Table | undefined): string {
  const nameOf = (id: string): string => {
    const name = table?.channels.find((channel) => channel.id === id)?.name ?? id;
    return name === id ? `channel ${id}` : `${name} (${id})`;
  };
  if (!attempt.why) return "Nothing is on record of how this channel was chosen.";
  const choice = `${nameOf(attempt.channel)} ${howChosen(attempt, table)}, under version ${attempt.why.version} of the table.`;
  if (!earlier) return choice.replace(/^channel /, "Channel ");

  const left = earlier.outcome && HOW_IT_ENDED[earlier.outcome];
  const ending = left
    ? `${left}${earlier.code === undefined ? "" : ` (${earlier.code})`}`
    : "seemed to have ended unpaid at the time";
  return `Attempt ${earlier.attempt} on ${nameOf(earlier.channel)} ${ending}, so ${choice}`;
}

function howChosen({ channel, why }: AttemptView, table: Table | undefined): string {
  const { basis, chance, rule } = why!;
  if (basis === "sameChannel") return "was used again, since the payer might still pay the order there";
  if (basis === "probe") return "was chosen to probe it while it was ejected";
  if (basis === "fallback") return "was chosen as the fallback, since no other channel could be used";

  const use = table?.rules?.find(({ name }, place) => (name ?? `rule ${place + 1}`) === rule)?.use ?? [];
  const tier =
    use.length > 1 ? `tier ${use.findIndex((weights) => Object.hasOwn(weights, channel)) + 1} of ` : "";
  const among =
    rule === undefined ? "" : ` in ${tier}${/^rule \d+$/.test(rule) ? rule : `the rule "${rule}"`}`;
  if (basis === "lastResort")
    return `was chosen${among} although it was ejected, since no other channel could be used`;
  if (chance === 1) return `was the only first choice${among} for this payment`;

  const percent = `${Number((chance * 100).toPrecision(3))}%`;
  const drawn = `was drawn${among} with a chance of ${percent}`;
  if (basis === "holdout") return `${drawn}, by the table's weights, as the order is in the holdout`;
  if (basis === "outage") return `${drawn}, by the table's weights, as the store was out of reach`;
  if (!table) return drawn;
  const { strategy = "weighted" } = table;
  return `${drawn}, by ${strategy === "weighted" ? "the table's weights" : `the ${strategy} strategy`}`;
}
