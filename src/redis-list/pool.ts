import * as z from "zod";
import { checked, hasCode, PaydrawError } from "../errors.js";
import { Connection, type ConnectionOptions } from "../stores/redis/connection.js";
import type { RedisTarget } from "../stores/redis/target.js";
import { id as idSchema } from "../table/schema/values.js";
import type { ChannelPatch, TableInput } from "../table/schema.js";
import type { ChannelStatus } from "../table/types.js";
import { Batcher } from "./batcher.js";
import { parseChannels, patchChannels } from "./channels.js";
import { listKeys } from "./keys.js";
import { Selections } from "./selections.js";
import type { Snapshot } from "./snapshot.js";
import { type Draws, Source } from "./source.js";

export interface PoolOptions extends ConnectionOptions {
  /** The List's key. Default "payment_pool". */
  key?: string;
  /** The channel to give when none can be drawn, unless the pool has it in maintenance or disabled. */
  fallback?: string | number;
}

const optionsSchema = z.strictObject({
  key: z.string().default("payment_pool"),
  fallback: idSchema.optional(),
  replica: z.unknown().optional(),
  timeoutMs: z.unknown().optional(),
});

const NO_POOL = "the pool has no channels yet: call initPool";

/** Draws payment channels from a Redis List in which each id appears weight / GCD times. */
export class WeightedRandomPool {
  readonly #source: Source;
  readonly #fallback: string | undefined;
  readonly #selections = new Selections();
  readonly #picks = new Batcher((count, since) => this.#pick(count, since));
  #closed = false;

  constructor(target: RedisTarget, options: PoolOptions = {}) {
    const { key, fallback } = checked(optionsSchema, options);
    const keys = listKeys(key, "key");
    this.#fallback = fallback;
    this.#source = new Source(new Connection(target, options), keys);
  }

  /** Replaces the pool's channels, for every process. */
  async initPool(channels: TableInput["channels"]): Promise<void> {
    const parsed = parseChannels(channels);
    await (this.#closed ? refuseClosed() : this.#source.edit(() => parsed));
  }

  /** A channel's id, with a chance in proportion to its weight. */
  pickChannel(): Promise<string> {
    return this.#closed ? refuseClosed() : this.#picks.next();
  }

  updateWeight(id: string | number, weight: number): Promise<void> {
    return this.#update(id, { weight });
  }

  /** A channel in maintenance or disabled leaves the List, and keeps its weight for its return. */
  updateStatus(id: string | number, status: ChannelStatus): Promise<void> {
    return this.#update(id, { status });
  }

  /** Prometheus text. */
  async metrics(): Promise<string> {
    if (!this.#source.degraded) await this.#source.refresh();
    const { snapshot, degraded } = this.#source;
    return this.#selections.render(snapshot, this.#usableFallback(snapshot), degraded);
  }

  /** Finishes the updates under way first. */
  close(): Promise<void> {
    this.#closed = true;
    return this.#source.close();
  }

  #update(id: string | number, patch: ChannelPatch): Promise<void> {
    if (this.#closed) return refuseClosed();
    return this.#source.edit((channels) => {
      if (!channels) throw new PaydrawError("unknown_channel", NO_POOL);
      return patchChannels(channels, id, patch);
    });
  }

  async #pick(count: number, since: number): Promise<string[]> {
    const { snapshot, ids } = await this.#source.draw(count).catch((error: unknown): Draws => {
      if (this.#fallback === undefined || !hasCode(error, "store_unavailable")) throw error;
      return { snapshot: undefined, ids: [] };
    });
    if (ids.length === 0) {
      const fallback = this.#usableFallback(snapshot);
      if (fallback === undefined) throw noChannel(snapshot);
      while (ids.length < count) ids.push(fallback);
    }
    this.#selections.record(ids, performance.now() - since);
    return ids;
  }

  #usableFallback(snapshot: Snapshot | undefined): string | undefined {
    const isInactive = snapshot?.channels.some(
      ({ id, status }) => id === this.#fallback && status !== "active",
    );
    return isInactive ? undefined : this.#fallback;
  }
}

function refuseClosed(): Promise<never> {
  return Promise.reject(new PaydrawError("store_unavailable", "the pool has been closed"));
}

function noChannel(snapshot: Snapshot | undefined): PaydrawError {
  if (!snapshot) return new PaydrawError("no_channel", NO_POOL, { reasons: {} });
  const reasons = snapshot.channels.map(({ id, status }) => [
    id,
    status === "active" ? "weight is 0" : status,
  ]);
  const message = "every channel of the pool is in maintenance, disabled or of weight 0";
  return new PaydrawError("no_channel", message, { reasons: Object.fromEntries(reasons) });
}
