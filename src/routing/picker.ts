import type { Clock } from "../clock.js";
import type { HealthRegistry } from "../health/registry.js";
import { Timings } from "../metrics/selection.js";
import { refuseStrayMerchant } from "../payments/name.js";
import { checkTraits } from "../payments/schema.js";
import type { Choice, PaymentTraits } from "../payments/types.js";
import type { Learning } from "../strategies/learning.js";
import type { AliasTable } from "./draw/alias.js";
import { weightedAt } from "./draw/linear.js";
import { systemRandom } from "./draw/random.js";
import { seedOf, winner } from "./draw/rendezvous.js";
import { ProbeFinder } from "./probe-finder.js";
import { SelectionCounts } from "./selection-counts.js";
import { CandidateSelector } from "./selector.js";
import type { RoutingSnapshot } from "./snapshot.js";
import type { SnapshotCache } from "./snapshot-cache.js";

/** Reading the clock costs several draws, so only one pick in this many is timed. */
const PICKS_PER_TIMING = 16_384;
const REJECTION_SAMPLES = 12;

interface Needs {
  snapshots: SnapshotCache;
  health: HealthRegistry;
  learning: Learning;
  clock: Clock;
  /** Takes an error from work that no caller waits for. */
  failed(error: unknown): void;
}

/** Carries out `pick`. The fast path tests only a countdown, and whatever needs the slow path sets that to 0. */
export class Picker {
  readonly selections: SelectionCounts;
  readonly timings = new Timings();

  readonly #needs: Needs;
  readonly #random = systemRandom;
  readonly #probes = new ProbeFinder();
  #countdown = 0;
  // These are valid while the countdown runs.
  #snapshot!: RoutingSnapshot;
  #alias: AliasTable | undefined;
  #indexes!: Int32Array;
  #choices: Choice[] = [];
  #picks!: Float64Array;

  constructor(needs: Needs) {
    const interrupt = (): void => {
      this.#countdown = 0;
    };
    this.#needs = needs;
    this.selections = new SelectionCounts(needs.learning, needs.clock, interrupt);
    needs.snapshots.on("stale", interrupt);
  }

  pick(payment: PaymentTraits | undefined): Choice {
    if (--this.#countdown < 0) return this.#pickSlowly(payment);
    return this.#chose(payment === undefined ? this.#draw() : this.#drawFor(checkTraits(payment)));
  }

  #chose(index: number): Choice {
    this.#picks[index]!++;
    return this.#choices[index]!;
  }

  #draw(): number {
    if (this.#alias === undefined) throw new CandidateSelector(this.#snapshot, undefined).noChannel();
    return this.#indexes[this.#alias.draw(this.#random)]!;
  }

  #drawFor(payment: PaymentTraits): number {
    const { table, signer } = this.#snapshot;
    refuseStrayMerchant(payment.merchant, table.table, "invalid_payment");
    const selector = new CandidateSelector(this.#snapshot, payment);
    if (payment.stickyKey === undefined && (table.table.strategy ?? "weighted") === "weighted") {
      const sampled = this.#sampleByRejection(selector);
      if (sampled !== undefined) return sampled;
    }
    const candidates = selector.weigh();
    if (candidates.count === 0) throw selector.noChannel();
    const { indexes, weights } = candidates;
    return payment.stickyKey === undefined
      ? weightedAt(indexes, (_, place) => weights[place]!, this.#random.fraction())
      : indexes[winner(seedOf(signer.secret, payment.stickyKey), table.seeds, candidates)]!;
  }

  /**
   * Rejection sampling: draws from the whole first tier until an eligible channel comes up. The shares stay exact,
   * and this mostly ends long before a walk over the tier would.
   */
  #sampleByRejection(selector: CandidateSelector): number | undefined {
    const tier = selector.rule.tiers[0]!;
    const { availability, ramp } = this.#snapshot;
    for (let left = Math.min(REJECTION_SAMPLES, tier.indexes.length >> 2); left > 0; left--) {
      const index = tier.indexes[tier.alias.draw(this.#random)]!;
      if (!selector.isEligible(index) || availability[index] !== "available") continue;
      if (ramp[index] === 1 || this.#random.fraction() < ramp[index]!) return index;
    }
    return undefined;
  }

  /** Takes up the present snapshot, sends a probe if one is due, and times the draw. */
  #pickSlowly(input: PaymentTraits | undefined): Choice {
    const { snapshots, health, failed } = this.#needs;
    const { alias, indexes } = snapshots.pickWeights();
    const snapshot = snapshots.current();
    if (snapshot !== this.#snapshot) this.#choices = snapshot.table.channels.map(({ choice }) => choice);
    this.selections.expectPicks(snapshot.table);
    this.#snapshot = snapshot;
    this.#alias = alias;
    this.#indexes = indexes;
    this.#picks = this.selections.picks;
    const isProbing = snapshot.pickProbes.size > 0;
    this.#countdown = isProbing ? 0 : PICKS_PER_TIMING;

    const start = performance.now();
    const payment = input === undefined ? undefined : checkTraits(input);
    refuseStrayMerchant(payment?.merchant, snapshot.table.table, "invalid_payment");
    const probe = isProbing ? this.#probes.find(snapshot, snapshot.pickProbes, payment) : undefined;
    if (probe && !health.isMoving(probe.id)) {
      // `pick` cannot wait for the fleet's answer, so routers that pick at the same instant may each probe.
      health.claimProbe(probe.id).catch(failed);
      return this.#chose(probe.index);
    }
    const index = payment === undefined ? this.#draw() : this.#drawFor(payment);
    this.timings.add(performance.now() - start);
    return this.#chose(index);
  }
}
