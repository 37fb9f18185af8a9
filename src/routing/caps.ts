import type { CapStatus } from "../fleet/events.js";
import type { PaymentCounters } from "../payments/counters.js";
import type { Attempt, CapKind, Terms } from "../payments/record.js";
import { parseMoney } from "../table/money.js";
import type { CapPeriod, Channel } from "../table/types.js";

const ADJECTIVES: Record<CapPeriod, string> = { hour: "hourly", day: "daily", month: "monthly" };

interface Cap extends Omit<CapStatus, "used"> {
  kind: CapKind;
  /** What the smallest payment that the channel accepts would use. */
  least: number;
}

/** One channel's caps, judged by the counters as last seen. */
export class ChannelCaps {
  readonly isHourly: boolean;
  readonly #id: string;
  readonly #counters: PaymentCounters;
  readonly #caps: Cap[] = [];
  /** The currencies of its caps on amount. If there are any, the channel takes no other. */
  readonly #currencies: string[];

  constructor({ id, caps = [], accepts }: Channel, counters: PaymentCounters) {
    this.isHourly = caps.some(({ per }) => per === "hour");
    this.#id = id;
    this.#counters = counters;
    const minimums = [accepts?.amount ?? []]
      .flat()
      .flatMap(({ min }) => (min === undefined ? [] : parseMoney(min)));
    for (const { per, amount, count } of caps) {
      if (count !== undefined) this.#caps.push({ per, limit: count, kind: `${per}:count`, least: 1 });
      if (amount === undefined) continue;
      const { amount: limit, currency } = parseMoney(amount);
      const least = minimums.find((minimum) => minimum.currency === currency)?.amount || 1;
      this.#caps.push({ per, currency, limit, kind: `${per}:amount`, least });
    }
    // Of two caps on one counter, `limitOf` must find the lower.
    const isOnAmount = ({ currency }: Cap): number => Number(currency !== undefined);
    this.#caps.sort(
      (a, b) => a.per.localeCompare(b.per) || isOnAmount(a) - isOnAmount(b) || a.limit - b.limit,
    );
    this.#currencies = [...new Set(this.#caps.flatMap(({ currency }) => currency ?? []))];
  }

  /** Whether the payment is one that these caps can count. */
  takes({ amount, currency }: Terms): boolean {
    return this.#currencies.length === 0 || (amount !== undefined && this.#currencies.includes(currency!));
  }

  /** The caps that a payment in this currency reserves against. */
  kindsFor(currency: string | undefined): CapKind[] {
    const kinds: CapKind[] = [];
    for (const cap of this.#caps)
      if (applies(cap, currency) && !kinds.includes(cap.kind)) kinds.push(cap.kind);
    return kinds;
  }

  limitOf(kind: CapKind, currency: string | undefined): number | undefined {
    return this.#caps.find((cap) => cap.kind === kind && applies(cap, currency))?.limit;
  }

  /** The first cap with too little left for the payment. Routers that cannot reach the store each get an equal `share`. */
  blocking({ amount, currency }: Terms, share = 1): CapStatus | undefined {
    const cap = this.#firstBlocking(amount, currency, share);
    return cap && this.#status(cap);
  }

  /** A cap that leaves no room for any payment at all. */
  full(): CapStatus | undefined {
    for (const currency of this.#currencies)
      if (!this.#firstBlocking(undefined, currency, 1)) return undefined;
    return this.blocking({ currency: this.#currencies[0] });
  }

  /** The caps that this attempt's success has passed. It cannot have passed one in which it held a reservation. */
  exceededBy({ reserved = [], currency, day, hour }: Attempt): CapStatus[] {
    const exceeded: CapStatus[] = [];
    for (const cap of this.#caps) {
      if (
        reserved.includes(cap.kind) ||
        !applies(cap, currency) ||
        (cap.per === "hour" && hour === undefined)
      )
        continue;
      const status = this.#status(cap, day, hour);
      if (status.used > status.limit) exceeded.push(status);
    }
    return exceeded;
  }

  statuses(): CapStatus[] {
    return this.#caps.map((cap) => this.#status(cap));
  }

  #firstBlocking(amount: number | undefined, currency: string | undefined, share: number): Cap | undefined {
    const usage = this.#counters.usage(this.#id, currency);
    for (const cap of this.#caps) {
      const need = cap.currency === undefined ? 1 : (amount ?? cap.least);
      const { value, unsent } = usage[cap.kind];
      if (applies(cap, currency) && unsent + need > (cap.limit - value) * share) return cap;
    }
    return undefined;
  }

  #status({ per, currency, limit, kind }: Cap, day?: number, hour?: number): CapStatus {
    const { value, unsent } = this.#counters.usage(this.#id, currency, day, hour)[kind];
    const used = value + unsent;
    return currency === undefined ? { per, limit, used } : { per, currency, limit, used };
  }
}

export function describeCap({ per, currency }: CapStatus): string {
  return `${ADJECTIVES[per]} cap on ${currency ?? "count"}`;
}

function applies(cap: Cap, currency: string | undefined): boolean {
  return cap.currency === undefined || cap.currency === currency;
}
