import { ifUnavailable } from "../errors.js";
import { HEAD, type SharedTable } from "../fleet/shared-table.js";
import { HEALTH_REVISION, type HealthRegistry } from "../health/registry.js";
import type { PoolStore } from "../stores/store.js";
import { CandidateSelector } from "./selector.js";
import type { SnapshotCache } from "./snapshot-cache.js";

/** The Redis List's clients cannot be told to probe, so a channel that is due a probe gets this share of the List. */
const PROBE_SHARE = 0.02;

interface Needs {
  store: PoolStore;
  snapshots: SnapshotCache;
  table: SharedTable;
  health: HealthRegistry;
  failed(error: unknown): void;
}

/** Hands the weights of `pick()` to a store that shows them to other programs. */
export class Mirror {
  readonly #needs: Needs;
  #isQueued = false;
  #isStopped = false;

  constructor(needs: Needs) {
    this.#needs = needs;
    if (needs.store.mirror) needs.snapshots.on("stale", () => this.#showSoon());
  }

  async show(): Promise<void> {
    const { store, snapshots, table, health } = this.#needs;
    if (this.#isStopped || !store.mirror) return;
    const { indexes, shares } = snapshots.pickWeights();
    const snapshot = snapshots.current();
    const { channels } = snapshot.table;
    const weights = new Map(Array.from(indexes, (index, place) => [channels[index]!.id, shares[place]!]));
    const selector = new CandidateSelector(snapshot, undefined);
    for (const channel of snapshot.pickProbes) {
      if (!weights.has(channel.id) && selector.whyOut(channel) === undefined)
        weights.set(channel.id, PROBE_SHARE);
    }
    const basis = { [HEAD]: table.headText, [HEALTH_REVISION]: health.revisionText };
    await store.mirror(weights, basis).catch(ifUnavailable(undefined));
  }

  stop(): void {
    this.#isStopped = true;
  }

  /** Changes that come together are shown once. */
  #showSoon(): void {
    if (this.#isQueued) return;
    this.#isQueued = true;
    queueMicrotask(() => {
      this.#isQueued = false;
      this.show().catch(this.#needs.failed);
    });
  }
}
