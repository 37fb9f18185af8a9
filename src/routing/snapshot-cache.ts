import { hash } from "node:crypto";
import { EventEmitter } from "node:events";
import { Alarm, type Clock } from "../clock.js";
import type { CapStatus } from "../fleet/events.js";
import type { Feedback } from "../fleet/feedback.js";
import type { TableVersion } from "../fleet/table-version.js";
import type { ActiveChecks } from "../health/active-checks.js";
import type { HealthRegistry } from "../health/registry.js";
import type { PaymentCounters } from "../payments/counters.js";
import type { Learning } from "../strategies/learning.js";
import { monthSpan } from "../table/calendar.js";
import type { Table } from "../table/types.js";
import type { ChannelCaps } from "./caps.js";
import type { RateLimit } from "./compiled-channel.js";
import { CompiledTable } from "./compiled-table.js";
import { AliasTable } from "./draw/alias.js";
import { CandidateSelector, totalWeight } from "./selector.js";
import { type CompiledVersion, RoutingSnapshot } from "./snapshot.js";

/** The weights of a draw that knows nothing of the payment: what `pick()` and the Redis List share. */
interface PickWeights {
  /** Of the channels that can be drawn. The alias table answers with a place in this. */
  indexes: Int32Array;
  /** Undefined when none can. */
  alias: AliasTable | undefined;
  /** By place, as in `indexes`. */
  shares: number[];
}

interface Needs {
  clock: Clock;
  feedback: Feedback;
  counters: PaymentCounters;
  health: HealthRegistry;
  checks: ActiveChecks;
  learning: Learning;
  pool: string;
  /** The caller's `secret`, which is used in place of the pool's own. */
  secret: string | undefined;
}

/** Holds the present snapshot, and rebuilds it after feedback or when it expires. `stale` says that weights may change. */
export class SnapshotCache extends EventEmitter<{ stale: [] }> {
  readonly #needs: Needs;
  readonly #expiry: Alarm;
  #compiled: CompiledVersion;
  #snapshot: RoutingSnapshot | undefined;
  #pickWeights: PickWeights | undefined;
  /** Channels that had no room left when last looked at. */
  readonly #full = new Set<string>();

  constructor(needs: Needs, version: TableVersion) {
    super();
    this.#needs = needs;
    this.#compiled = this.#compile(version);
    // `pick` cannot afford to read the clock, so a timer ends each snapshot.
    this.#expiry = new Alarm(needs.clock, () => this.#dropSnapshot());
    needs.feedback.on("weights", () => this.#dropWeights());
    needs.feedback.on("health", () => this.#dropSnapshot());
    needs.feedback.on("table", (next) => {
      this.#compiled = this.#compile(next, this.#compiled.table);
      this.#dropSnapshot();
    });
  }

  get table(): Table {
    return this.#compiled.version.table;
  }

  current(now: number = this.#needs.clock.now()): RoutingSnapshot {
    const held = this.#snapshot;
    if (held !== undefined && now < held.until && now >= held.from) return held;
    if (held !== undefined) this.#dropWeights();
    const snapshot = this.#snapshotOf(this.#compiled, now);
    this.#snapshot = snapshot;
    this.#needs.counters.turnTo(snapshot.capDay, snapshot.capHour);
    this.#expiry.ringBy(snapshot.until);
    return snapshot;
  }

  pickWeights(): PickWeights {
    const snapshot = this.current();
    if (!this.#pickWeights) {
      this.checkAllCaps();
      this.#pickWeights = pickWeightsOf(snapshot);
    }
    return this.#pickWeights;
  }

  /** What the snapshot would be now under another table. */
  under(version: TableVersion): RoutingSnapshot {
    this.current();
    return this.#snapshotOf(this.#compile(version, this.#compiled.table), this.#needs.clock.now());
  }

  capsOf(channel: string): ChannelCaps | undefined {
    return this.#compiled.table.byId.get(channel)?.caps;
  }

  rateLimitOf(channel: string): RateLimit | undefined {
    return this.#compiled.table.byId.get(channel)?.rateLimit;
  }

  /** For when a channel's counters have moved. Gives the cap, if any, that leaves it no room. */
  checkCaps(channel: string): CapStatus | undefined {
    const full = this.capsOf(channel)?.full();
    if ((full !== undefined) !== this.#full.has(channel)) {
      if (!this.#full.delete(channel)) this.#full.add(channel);
      this.#dropWeights();
    }
    return full;
  }

  checkAllCaps(): void {
    for (const { id, caps } of this.#compiled.table.channels) if (caps) this.checkCaps(id);
  }

  stop(): void {
    this.#expiry.stop();
  }

  #dropSnapshot(): void {
    this.#snapshot = undefined;
    this.#dropWeights();
  }

  #dropWeights(): void {
    this.#pickWeights = undefined;
    this.emit("stale");
  }

  #compile(version: TableVersion, previous?: CompiledTable): CompiledVersion {
    const { counters, learning, pool } = this.#needs;
    const { head, table } = version;
    // Routers that start in an outage have no secret in common but their table.
    const secret =
      this.#needs.secret ?? (head.version === 0 ? hash("sha256", JSON.stringify(table)) : head.secret);
    let month = { day: Number.NaN, start: 0, end: 0 };
    const strategy = learning.strategyFor({
      table,
      month: () => {
        const day = this.current().capDay;
        if (day !== month.day) month = { day, ...monthSpan(day, table.timezone) };
        return month;
      },
      volume: (channel, currency) => counters.usage(channel, currency).volume.value,
    });
    return {
      version,
      table: new CompiledTable(table, counters, previous),
      strategy,
      signer: { pool, secret },
    };
  }

  #snapshotOf(compiled: CompiledVersion, now: number): RoutingSnapshot {
    const { health, checks } = this.#needs;
    return new RoutingSnapshot(compiled, health, (channel) => checks.watches(channel), now);
  }
}

function pickWeightsOf(snapshot: RoutingSnapshot): PickWeights {
  const selection = new CandidateSelector(snapshot, undefined).weigh();
  const total = totalWeight(selection);
  return {
    indexes: Int32Array.from(selection.indexes),
    alias: selection.count === 0 ? undefined : new AliasTable(selection.weights),
    shares: selection.weights.map((weight) => weight / total),
  };
}
