import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Connection } from "../stores/redis/connection.js";
import { type ListKeys, SHARDS } from "./keys.js";
import { compress, type Layout, lengthOf, shardOf, slice } from "./layout.js";
import { acquire } from "./scripts/acquire.js";
import { fill } from "./scripts/fill.js";
import { release } from "./scripts/release.js";
import { swap } from "./scripts/swap.js";
import { type Inspection, readInspection, type Snapshot } from "./snapshot.js";

/** How long a dead writer holds up the others, and its half-built Lists last. */
const LEASE_MS = 3_000;
const NEXT_WRITER_MS = 250;
const RETRY_MS = 10;

const LONGEST_SINGLE_LIST = 1_000_000;
/** About half a millisecond of Redis's time. */
const CHUNK = 4_096;
/**
 * Entries to a node of a single List (see `appending`). Shards gain nothing from it, and their spacers would flood
 * replicas.
 */
const NODE_SIZE = 512;

/** A lock that expires, whose holder is the pool's only writer. */
export class Lease {
  readonly #connection: Connection;
  readonly #keys: ListKeys;
  readonly #token = randomUUID();
  #hadKey = false;

  constructor(connection: Connection, keys: ListKeys) {
    this.#connection = connection;
    this.#keys = keys;
  }

  /** Waits for the lease. Resolves to what Redis holds, and to Redis's time in µs. */
  async acquire(known: Snapshot | undefined): Promise<{ found: Inspection; now: number }> {
    const { meta, lists, staging, lease, nextWriter } = this.#keys;
    const keys = [meta, ...lists, ...staging, lease, nextWriter];
    const args = [known?.revision ?? "", this.#token, LEASE_MS, NEXT_WRITER_MS];
    this.#hadKey = known !== undefined;
    for (;;) {
      const reply = await this.#connection.run<[number, string[]] | null>(acquire, keys, args);
      if (reply) return { found: readInspection(reply[1], known, lists[0]!), now: reply[0] };
      await sleep(RETRY_MS * (0.5 + Math.random()));
    }
  }

  /**
   * Makes `next` live and releases the lease. `intact` is the revision whose Lists Redis holds undamaged, if any.
   * Resolves to false, having changed nothing, if the lease or a staged List was lost on the way.
   */
  async publish(next: Snapshot, intact: Snapshot | undefined): Promise<boolean> {
    const { meta, lists, staging, lease } = this.#keys;
    if (next.revision === intact?.revision) return this.release().then(() => true);

    const layout = compress(next.weights);
    const length = lengthOf(layout);
    const shards = length > LONGEST_SINGLE_LIST ? SHARDS : 1;
    const rebuild = !intact || !isDeepStrictEqual(layout, compress(intact.weights));
    if (rebuild && !(await this.#stage(layout, shards))) return false;

    const revision = [next.revision, JSON.stringify(next.channels), length, shards];
    const args = [this.#token, Number(this.#hadKey), ...revision, Number(rebuild)];
    return (await this.#connection.run(swap, [meta, ...lists, ...staging, lease], args)) === 1;
  }

  /** Never fails: what it cannot remove expires. */
  async release(): Promise<void> {
    const { lease, staging } = this.#keys;
    await this.#connection.run(release, [lease, ...staging], [this.#token]).catch(() => {});
  }

  async #stage(layout: Layout, shards: number): Promise<boolean> {
    const settings = [this.#token, LEASE_MS, shards === 1 ? NODE_SIZE : ""];
    for (let shard = 0; shard < shards; shard++) {
      const keys = [this.#keys.lease, ...this.#keys.staging.slice(0, shard + 1)];
      const entries = shardOf(layout, shard, shards);
      const length = lengthOf(entries);
      for (let start = 0; start < length; start += CHUNK) {
        const chunk = slice(entries, start, start + CHUNK).flat();
        if ((await this.#connection.run(fill, keys, [...settings, ...chunk])) === 0) return false;
      }
    }
    return true;
  }
}
