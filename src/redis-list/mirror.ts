import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { hasCode, ifUnavailable } from "../errors.js";
import { Poller } from "../stores/poller.js";
import type { Connection } from "../stores/redis/connection.js";
import type { Documents, PoolStore, StoreListener } from "../stores/store.js";
import { listKeys } from "./keys.js";
import { apportion, type Layout, slice } from "./layout.js";
import { refused, routerOwner } from "./refusal.js";
import { mirrorLook } from "./scripts/mirror-look.js";
import { mirrorWrite } from "./scripts/mirror-write.js";

const LENGTH = 10_000;
/** Each inspection checks the next this many entries, so an overwritten entry is found within seconds. */
const SAMPLE = 1_000;
/**
 * Learned weights differ a little between routers. A List younger than `ms` is not rewritten to move this few entries.
 */
const SMALL_CHANGE = { ms: 500, entries: 500 };
const ATTEMPTS = 3;

interface Content {
  layout: Layout;
  digest: string;
}

type LookReply = [
  verdict: string,
  digest: string,
  layout: string,
  ageMs: number,
  length: number,
  sample: string,
];

interface MirrorOptions {
  key: string;
  pool: string;
  store: Pick<PoolStore, "read">;
  listener: StoreListener;
}

/** Keeps a List of constant length in step with a router's live weights, for clients in any language. */
export class Mirror {
  readonly #connection: Connection;
  readonly #store: Pick<PoolStore, "read">;
  readonly #key: string;
  readonly #keys: string[];
  readonly #owner: string;
  readonly #listener: StoreListener;
  readonly #poller: Poller;
  #wanted: (Content & { basis: Documents }) | undefined;
  /** What the List held when it was last inspected or written. */
  #shown: Content | undefined;
  /**
   * The stored documents from which the List's weights were made. If they change, as in an edit, it is rewritten at
   * once.
   */
  #shownBasis: Documents | undefined;
  #sampleStart = 0;
  #syncing: Promise<void> = Promise.resolve();
  #nextSync: Promise<void> | undefined;
  #running = false;
  #warned = false;

  constructor(connection: Connection, { key, pool, store, listener }: MirrorOptions) {
    this.#connection = connection;
    this.#store = store;
    this.#key = key;
    this.#keys = [listKeys(key, "list").meta, key];
    this.#owner = routerOwner(pool);
    this.#listener = listener;
    this.#poller = new Poller({ ...listener, poll: async () => this.#wanted && this.#sync() });
  }

  /** Rejects with `invalid_input` when the key is someone else's, but not when Redis is down. */
  async start(): Promise<void> {
    await this.#inspect().catch(ifUnavailable(undefined));
    this.#poller.start();
  }

  /** As `PoolStore.mirror`. */
  show(weights: ReadonlyMap<string, number>, basis: Documents): Promise<void> {
    const layout = apportion(weights, LENGTH);
    this.#wanted = { layout, digest: hash("sha1", JSON.stringify(layout)), basis };
    return this.#sync();
  }

  async stop(): Promise<void> {
    this.#poller.stop();
    await this.#syncing;
  }

  /** Runs one sync at a time. Callers that arrive meanwhile share the next, which writes the latest weights. */
  #sync(): Promise<void> {
    if (this.#nextSync) return this.#nextSync;
    const sync = this.#syncing.then(async () => {
      this.#nextSync = undefined;
      try {
        for (let attempt = 0; attempt < ATTEMPTS; attempt++) if (await this.#trySync()) break;
      } catch (error) {
        this.#failed(error as Error);
      }
      this.#running = true;
    });
    this.#syncing = sync.catch(() => {});
    this.#nextSync = sync;
    return sync;
  }

  /**
   * After an outage, the next poll tries again. Any other error fails a router's start, but only warns a running one.
   */
  #failed(error: Error): void {
    if (hasCode(error, "store_unavailable")) return;
    if (!this.#running) throw error;
    if (!this.#warned) this.#listener.warn(error.message);
    this.#warned = true;
  }

  /**
   * Resolves to false if another router wrote meanwhile. On a Cluster, `basis` and the List are in different slots, and
   * cannot be checked in one script. So `basis` is read after the inspection, and the write requires the List to be
   * unchanged since that inspection. Newer content is therefore never overwritten.
   */
  async #trySync(): Promise<boolean> {
    const { layout, digest, basis } = this.#wanted!;
    const found = await this.#inspect();
    if (!found.intact || found.digest !== digest) {
      const mayWait =
        found.intact && found.ageMs < SMALL_CHANGE.ms && isDeepStrictEqual(basis, this.#shownBasis);
      if (mayWait && differsSlightly(this.#shown!.layout, layout)) return true;
      if (!(await this.#isCurrent(basis))) return true;

      const args = [...this.#claim(), found.digest, digest, JSON.stringify(layout), ...layout.flat()];
      if ((await this.#connection.run(mirrorWrite, this.#keys, args)) === 0) return false;
      this.#shown = { layout, digest };
    }
    this.#shownBasis = basis;
    return true;
  }

  async #inspect(): Promise<{ digest: string; ageMs: number; intact: boolean }> {
    const start = this.#sampleStart;
    const args = [...this.#claim(), this.#shown?.digest ?? "", start, start + SAMPLE - 1];
    const reply = await this.#connection.run<LookReply>(mirrorLook, this.#keys, args);
    const [verdict, digest, layout, ageMs, length, sample] = reply;
    if (verdict === "refused") throw refused("list", this.#key, digest);
    if (layout) this.#shown = { layout: JSON.parse(layout), digest };

    const shown = this.#shown?.digest === digest ? this.#shown.layout : [];
    const expected = slice(shown, start, start + SAMPLE).map(([id, count]) => `${id}\n`.repeat(count));
    const intact = length === LENGTH && sample === hash("sha1", expected.join(""));
    // A damaged part is sampled again until it is repaired.
    if (intact) this.#sampleStart = (start + SAMPLE) % LENGTH;
    return { digest, ageMs, intact };
  }

  async #isCurrent(basis: Documents): Promise<boolean> {
    const names = Object.keys(basis);
    const { documents } = await this.#store.read({ documents: names });
    return names.every((name, place) => documents[place] === basis[name]);
  }

  #claim(): [owner: string, returning: number] {
    return [this.#owner, Number(this.#shown !== undefined)];
  }
}

/** A channel that joins or leaves is never a slight difference. */
function differsSlightly(a: Layout, b: Layout): boolean {
  if (a.length !== b.length || a.some(([id], place) => id !== b[place]![0])) return false;
  const moved = a.reduce((sum, [, count], place) => sum + Math.max(0, count - b[place]![1]), 0);
  return moved <= SMALL_CHANGE.entries;
}
