import type { LossDetector } from "../fleet/loss-detector.js";
import type { Membership } from "../fleet/membership.js";
import type { SharedTable } from "../fleet/shared-table.js";
import type { SnapshotFile } from "../fleet/snapshot-file.js";
import type { CounterCache } from "../payments/counter-cache.js";

/** A large table is saved less often, so that saving takes the same small part of the time. */
const SAVE_EVERY = { leastMs: 400, msPerChannel: 2 };

interface Needs {
  /** Undefined where the caller wants none. */
  file: SnapshotFile | undefined;
  /** The store's address. Without one it ends with this process, so its counters and sequences are not saved. */
  address: string | undefined;
  table: SharedTable;
  losses: LossDetector;
  members: Membership;
  counters: CounterCache;
}

/** Keeps the snapshot file up to date with what this router has seen. */
export class SnapshotSaver {
  readonly #needs: Needs;
  #savedAt = Number.NEGATIVE_INFINITY;
  #savedState: string | undefined;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  saveIfDue(): void {
    const everyMs = Math.max(
      SAVE_EVERY.leastMs,
      SAVE_EVERY.msPerChannel * this.#needs.table.held.table.channels.length,
    );
    if (
      this.#needs.file &&
      performance.now() - this.#savedAt >= everyMs &&
      this.#state() !== this.#savedState
    )
      void this.save();
  }

  /** Never rejects. Nothing is saved until the table has come from a store or been written to one. */
  async save(): Promise<void> {
    const { file, address, table, losses, members, counters } = this.#needs;
    if (!file || table.headText === undefined) return;
    this.#savedAt = performance.now();
    this.#savedState = this.#state();
    const { watermark } = losses;
    const seen =
      address === undefined || !watermark
        ? undefined
        : {
            address,
            watermark: { epoch: { ...watermark.epoch }, sequences: [...watermark.sequences] },
            routers: members.count,
            counters: counters
              .all()
              .map(({ group, name, keepMs, value }) => ({ group, name, keepMs, value })),
          };
    await file.save({ head: table.held.head, table: table.held.table, seen });
  }

  #state(): string {
    const { losses, members } = this.#needs;
    return JSON.stringify([losses.watermark, members.count]);
  }
}
