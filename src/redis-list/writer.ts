import { PaydrawError } from "../errors.js";
import type { Connection } from "../stores/redis/connection.js";
import type { PoolChannel } from "./channels.js";
import type { ListKeys } from "./keys.js";
import { Lease } from "./lease.js";
import { newest, Snapshot } from "./snapshot.js";

/** Gives the new channels for the current ones, if there are any. It may be called again, on newer ones. */
export type Edit = (channels: PoolChannel[] | undefined) => PoolChannel[];

interface Job {
  /** Left out in a repair, which only makes Redis hold the newest revision intact. */
  edit?: Edit;
  /** The Lists are wrong though their lengths may be right. */
  hasBadEntries?: boolean;
  error?: unknown;
  resolve: () => void;
  reject: (error: unknown) => void;
}

/** What the writer needs of its pool. */
interface Holder {
  held(): Snapshot | undefined;
  written(snapshot: Snapshot): void;
}

const ATTEMPTS = 5;
/** Few enough to be applied well within one lease, even in a pool with the most channels allowed. */
const JOBS_PER_TURN = 100;

/** Writes one process's changes in order. Those that wait together share one rebuild. */
export class Writer {
  readonly #connection: Connection;
  readonly #keys: ListKeys;
  readonly #holder: Holder;
  readonly #waiting: Job[] = [];
  #working: Promise<void> | undefined;

  constructor(connection: Connection, keys: ListKeys, holder: Holder) {
    this.#connection = connection;
    this.#keys = keys;
    this.#holder = holder;
  }

  submit(job: Pick<Job, "edit" | "hasBadEntries">): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ ...job, resolve, reject });
      this.#working ??= this.#work();
    });
  }

  async drain(): Promise<void> {
    await this.#working;
  }

  async #work(): Promise<void> {
    // Yield once, so that the calls made in the same tick share one rebuild.
    await undefined;
    while (this.#waiting.length > 0) {
      const jobs = this.#waiting.splice(0, JOBS_PER_TURN);
      const lease = new Lease(this.#connection, this.#keys);
      try {
        await this.#write(lease, jobs);
      } catch (error) {
        // Release it at once, since a half-built List may be what has filled Redis.
        await lease.release();
        for (const job of jobs) job.error ??= error;
      }
      for (const { error, resolve, reject } of jobs) {
        if (error) reject(error);
        else resolve();
      }
    }
    this.#working = undefined;
  }

  async #write(lease: Lease, jobs: Job[]): Promise<void> {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const { found, now } = await lease.acquire(this.#holder.held());
      const next = applyEdits(jobs, newest(found.stored, this.#holder.held()), now);
      if (!next) return lease.release();
      const intact = found.whole && !jobs.some(({ hasBadEntries }) => hasBadEntries);
      if (await lease.publish(next, intact ? found.stored : undefined)) return this.#holder.written(next);
    }
    const message = `Redis lost the new List ${ATTEMPTS} times before it was complete. Is it evicting keys?`;
    throw new PaydrawError("store_unavailable", message);
  }
}

/** A job whose edit is refused fails alone. */
function applyEdits(jobs: Job[], base: Snapshot | undefined, now: number): Snapshot | undefined {
  let edited: PoolChannel[] | undefined;
  for (const job of jobs) {
    try {
      if (job.edit && !job.error) edited = job.edit(edited ?? base?.channels);
    } catch (error) {
      job.error = error;
    }
  }
  return edited ? new Snapshot(Math.max(now, (base?.revision ?? 0) + 1), edited) : base;
}
