import { capDayOf, type TableVersion } from "../fleet/table-version.js";
import { RAMP_STEP_MS, rampAfter } from "../health/breaker.js";
import type { HealthRegistry } from "../health/registry.js";
import type { Signer } from "../payments/reference.js";
import type { Strategy } from "../strategies/strategy.js";
import { HOUR_MS, momentOf } from "../table/calendar.js";
import { describeCap } from "./caps.js";
import type { ChannelState } from "./channel-state.js";
import type { CompiledChannel } from "./compiled-channel.js";
import type { CompiledTable } from "./compiled-table.js";

/** `held`: an operator or its hours keep it out, and nothing overrides that. `ejected`: it is only a last resort. */
export type Availability = "available" | "ejected" | "held";

/** What stays the same for as long as one version of the table is live. */
export interface CompiledVersion {
  readonly version: TableVersion;
  readonly table: CompiledTable;
  readonly strategy: Strategy;
  readonly signer: Signer;
}

interface Condition {
  state: ChannelState;
  reason?: string;
}

/** All that choosing a channel reads, for a stretch of time. A new snapshot replaces it whole, so no draw sees a mix. */
export class RoutingSnapshot {
  readonly table: CompiledTable;
  readonly version: number;
  readonly strategy: Strategy;
  readonly signer: Signer;
  /** The date in the table's time zone, in days since 1970. */
  readonly day: number;
  /** The day that caps count in. It differs from `day` only just after the table's time zone has changed. */
  readonly capDay: number;
  /** When the hour began on the table's wall clock. */
  readonly capHour: number;
  readonly from: number;
  readonly until: number;
  /** By channel index, as is `ramp`. */
  readonly availability: Availability[];
  /** The part of its weight that a channel has: below 1 only while it recovers. */
  readonly ramp: number[];
  readonly hasEjected: boolean;
  /** Ejected channels that are due a probe. */
  readonly probes = new Set<CompiledChannel>();
  /** Those of them that were ejected because their orders are not paid. */
  readonly unpaid = new Set<CompiledChannel>();
  /** Those that `pick` and the Redis List may probe. A pick is never reported, so not those ejected by reports. */
  readonly pickProbes = new Set<CompiledChannel>();
  readonly #conditions: (Condition | undefined)[];

  constructor(
    { version, table, strategy, signer }: CompiledVersion,
    health: HealthRegistry,
    isChecked: (channel: string) => boolean,
    now: number,
  ) {
    const moment = momentOf(now, version.table.timezone);
    let until = moment.steadyUntil;
    this.table = table;
    this.version = version.head.version;
    this.strategy = strategy;
    this.signer = signer;
    this.day = moment.day;
    this.capDay = capDayOf(version, now);
    this.capHour = Math.round(now - (moment.msOfDay % HOUR_MS));
    this.availability = table.channels.map(() => "available");
    this.ramp = table.channels.map(() => 1);
    this.#conditions = table.channels.map((channel) => {
      const { id, index, schedule } = channel;
      until = Math.min(until, schedule.steadyUntil(moment));
      const hold = schedule.holdAt(moment);
      if (hold) {
        this.availability[index] = "held";
        return hold;
      }

      const ejection = health.ejection(id);
      if (ejection) {
        this.availability[index] = "ejected";
        const probeAt =
          ejection.cause === "check" && isChecked(id) ? Number.POSITIVE_INFINITY : health.probeAt(id);
        if (probeAt > now) until = Math.min(until, probeAt);
        else {
          this.probes.add(channel);
          if (ejection.cause !== "reports") this.pickProbes.add(channel);
          if (ejection.isUnpaid) this.unpaid.add(channel);
        }
        return { state: "ejected", reason: ejection.reason };
      }

      const breaker = health.breakers.get(id);
      const ramp = breaker ? rampAfter(now - breaker.since) : 1;
      if (ramp === 1) return undefined;
      this.ramp[index] = ramp;
      until = Math.min(until, now + RAMP_STEP_MS);
      return { state: "recovering", reason: `back at ${Math.round(ramp * 100)}% of its weight` };
    });
    this.hasEjected = this.availability.includes("ejected");
    this.from = now;
    this.until = until;
  }

  conditionOf({ index, caps }: CompiledChannel): Condition {
    const full = this.availability[index] === "held" ? undefined : caps?.full();
    if (full) return { state: "capped", reason: `has reached its ${describeCap(full)}` };
    return this.#conditions[index] ?? { state: "active" };
  }
}
