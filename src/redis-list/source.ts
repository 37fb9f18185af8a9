import { systemRandom } from "../routing/draw/random.js";
import { Poller } from "../stores/poller.js";
import type { Connection, Server } from "../stores/redis/connection.js";
import type { ListKeys } from "./keys.js";
import { pick } from "./scripts/pick.js";
import { type Inspection, newest, readInspection, type Snapshot } from "./snapshot.js";
import { type Edit, Writer } from "./writer.js";

/** Ids from one revision. None when that has nothing to draw, or there is no revision. */
export interface Draws {
  snapshot: Snapshot | undefined;
  ids: string[];
}

const warn = (message: string): void => process.emitWarning(message, "PaydrawWarning");

/** Draws from the List while it is intact. Otherwise it draws from the newest revision seen, and repairs the List. */
export class Source {
  readonly #connection: Connection;
  readonly #keys: ListKeys;
  readonly #readKeys: string[];
  readonly #writer: Writer;
  readonly #poller: Poller;
  #snapshot: Snapshot | undefined;
  #degraded = false;
  #isRepairing = false;
  #serverCheck: Promise<void> | undefined;

  constructor(connection: Connection, keys: ListKeys) {
    this.#connection = connection;
    this.#keys = keys;
    this.#readKeys = [keys.meta, ...keys.lists];
    this.#writer = new Writer(connection, keys, {
      held: () => this.#snapshot,
      written: (snapshot) => {
        this.#snapshot = newest(this.#snapshot, snapshot);
        this.#degraded = false;
      },
    });
    // Even an idle process polls, since it may be the one that holds the newest revision when Redis comes back empty.
    const poll = (): Promise<void> => this.refresh();
    this.#poller = new Poller({ poll, pushed: poll, warn });
    this.#poller.start();
    connection.onChange(() => this.#poller.poll());
  }

  get snapshot(): Snapshot | undefined {
    return this.#snapshot;
  }

  get degraded(): boolean {
    return this.#degraded;
  }

  /** Fails only while no revision has been seen. */
  async draw(count: number): Promise<Draws> {
    // Once degraded, only the poll waits on Redis.
    if (!(this.#degraded && this.#snapshot)) {
      try {
        const found = (await this.#readReplica(count)) ?? (await this.#readPrimary(count));
        if (found) return { snapshot: found.stored, ids: found.drawn };
      } catch (error) {
        if (!this.#snapshot) throw error;
      }
    }
    return { snapshot: this.#snapshot, ids: this.#snapshot?.draw(count) ?? [] };
  }

  async refresh(): Promise<void> {
    // `degraded` records a failure.
    await this.#readPrimary(0).catch(() => {});
  }

  async edit(edit: Edit): Promise<void> {
    await this.#checkServer();
    await this.#writer.submit({ edit });
  }

  /** Changes under way are finished first. */
  async close(): Promise<void> {
    this.#poller.stop();
    await this.#serverCheck?.catch(() => {});
    await this.#writer.drain();
    this.#connection.close();
  }

  /** Uses a replica's draw unless the replica is damaged, or is behind what this process has seen. */
  async #readReplica(count: number): Promise<Inspection | undefined> {
    const known = this.#snapshot;
    if (!known || !this.#connection.hasReplica) return undefined;
    const found = await this.#read(count, known, "replica").catch(() => undefined);
    return found && isCurrent(found, known) && !hasUnknownId(found) ? found : undefined;
  }

  async #readPrimary(count: number): Promise<Inspection | undefined> {
    try {
      if (!this.#snapshot) await this.#checkServer();
      const known = this.#snapshot;
      const found = await this.#read(count, known, "primary");
      const hasBadEntries = hasUnknownId(found);
      const intact = isCurrent(found, known) && !hasBadEntries;
      this.#degraded = !intact && this.#snapshot !== undefined;
      if (this.#degraded) this.#repair(hasBadEntries);
      return intact ? found : undefined;
    } catch (error) {
      this.#degraded = true;
      throw error;
    }
  }

  async #read(count: number, known: Snapshot | undefined, server: Server): Promise<Inspection> {
    const fractions = Buffer.allocUnsafe(8 * count);
    for (let draw = 0; draw < count; draw++) fractions.writeDoubleLE(systemRandom.fraction(), 8 * draw);
    const args = [known?.revision ?? "", fractions];
    const reply = await this.#connection.run<string[]>(pick, this.#readKeys, args, server);
    const found = readInspection(reply, known, this.#keys.lists[0]!);
    this.#snapshot = newest(this.#snapshot, found.stored);
    return found;
  }

  #repair(hasBadEntries: boolean): void {
    if (this.#isRepairing) return;
    this.#isRepairing = true;
    // After a failure, the next poll finds the same fault and tries again.
    const done = (): void => {
      this.#isRepairing = false;
    };
    this.#writer.submit({ hasBadEntries }).then(done, done);
  }

  /** Checks the server's version and settings once. A check that fails is made again at the next call. */
  #checkServer(): Promise<void> {
    this.#serverCheck ??= this.#connection.check(this.#keys.meta).then(
      ({ evicts }) => {
        if (!evicts) return;
        warn(
          `Redis has maxmemory-policy ${evicts}, so when it is full it can drop the pool. Set noeviction.`,
        );
      },
      (error: unknown) => {
        this.#serverCheck = undefined;
        throw error;
      },
    );
    return this.#serverCheck;
  }
}

function isCurrent({ stored, whole }: Inspection, known: Snapshot | undefined): boolean {
  return whole && stored!.revision >= (known?.revision ?? 0);
}

/** Whether an entry has been overwritten, which the List's length does not show. */
function hasUnknownId({ stored, drawn }: Inspection): boolean {
  return drawn.some((id) => !stored!.weights.has(id));
}
