import type { StoreAvailability } from "../fleet/availability.js";
import { holdsAll, type LossDetector } from "../fleet/loss-detector.js";
import { type Membership, ROUTERS } from "../fleet/membership.js";
import { HEAD, type SharedTable } from "../fleet/shared-table.js";
import type { StoreClock } from "../fleet/store-clock.js";
import { HEALTH_REVISION, type HealthRegistry } from "../health/registry.js";
import type { PaymentCounters } from "../payments/counters.js";
import type { Backlog } from "../payments/tracking/backlog.js";
import type { ExpiryWorker } from "../payments/tracking/expiry.js";
import type { SnapshotCache } from "../routing/snapshot-cache.js";
import { EPOCH, type PoolStore, SEQUENCES } from "../stores/store.js";
import type { Learning } from "../strategies/learning.js";
import type { SnapshotSaver } from "./snapshot-saver.js";

/** Every router must find the store again well within the half second that the others wait for its backlog. */
const RETRY_MS = 150;

interface Needs {
  store: PoolStore;
  /** Undefined where the caller gave a clock. */
  storeClock: StoreClock | undefined;
  /** A store that ends with this process has no outages, so nobody needs to know who else uses it. */
  isShared: boolean;
  availability: StoreAvailability;
  losses: LossDetector;
  members: Membership;
  table: SharedTable;
  health: HealthRegistry;
  counters: PaymentCounters;
  snapshots: SnapshotCache;
  learning: Learning;
  expiry: ExpiryWorker;
  backlog: Backlog;
  saver: SnapshotSaver;
  failed(error: unknown): void;
}

/** What one poll reads. The first four are the texts of documents. */
interface Polled {
  epoch: string | undefined;
  head: string | undefined;
  healthRevision: string | undefined;
  routers: string | undefined;
  sequences: Map<string, number>;
  groups: Map<string, number>[];
  nextDueAt: number | undefined;
}

/** Brings this router and the store into step: on each poll, on a push, and after an outage. */
export class Sync {
  readonly #needs: Needs;
  #running: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #isAskedAgain = false;
  #isStopped = false;
  /** The epoch, period and write sequences at which the caps' counters were last read. */
  #countersAsOf: string | undefined;
  #hasLostData = false;
  #isClockSet = false;

  constructor(needs: Needs) {
    this.#needs = needs;
    needs.availability.on("degraded", ({ degraded }) => degraded && this.poll());
    needs.losses.on("loss", () => {
      this.#hasLostData = true;
      void this.poll();
    });
  }

  /** Never rejects. A poll that is asked for during another runs after it, since that one may have missed the change. */
  poll(): Promise<void> {
    if (this.#isStopped) return Promise.resolve();
    this.#isAskedAgain = true;
    this.#running ??= this.#pollWhileAsked();
    return this.#running;
  }

  async pushed(documents: string[]): Promise<void> {
    const { table, health, failed } = this.#needs;
    try {
      if (documents.includes(HEAD)) await table.refresh();
      if (documents.includes(HEALTH_REVISION)) await health.refresh();
      if (documents.includes(EPOCH) || documents.includes(ROUTERS)) await this.poll();
    } catch (error) {
      failed(error);
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#running;
  }

  async #pollWhileAsked(): Promise<void> {
    do {
      this.#isAskedAgain = false;
      await this.#step().catch(this.#needs.failed);
    } while (this.#isAskedAgain && !this.#isStopped);
    this.#running = undefined;
    clearTimeout(this.#retry);
    if (this.#needs.availability.state === "down")
      this.#retry = setTimeout(() => this.poll(), RETRY_MS).unref();
  }

  async #step(): Promise<void> {
    const { availability, losses, table, health, learning, expiry, backlog, saver, failed } = this.#needs;
    const isFirst = losses.fence === undefined;
    const polled = await this.#read();
    const { head, healthRevision } = polled;
    if (head !== table.headText) await table.refresh();
    if (isFirst || this.#hasLostData || healthRevision !== health.revisionText) await health.refresh();
    if (this.#hasLostData) await learning.restore();
    this.#hasLostData = false;
    await this.#readCounters(polled);
    await backlog.adoptOrphanedFiles().catch(() => undefined);
    if (this.#needs.isShared) await this.#heartbeat(polled);

    expiry.expect(polled.nextDueAt);
    availability.answered();
    saver.saveIfDue();
    // The replay is not awaited, since a long one would hold up the polls that end the outage. Other routers refuse
    // unknown orders until a heartbeat says that this backlog is stored, so one more poll follows at once.
    const othersWait = backlog.newestOrderAt !== undefined;
    backlog
      .replayAll()
      .then(() => (othersWait && backlog.newestOrderAt === undefined ? this.poll() : undefined), failed);
    await learning.sync();
  }

  async #heartbeat(first: Polled): Promise<void> {
    const { availability, losses, members, backlog } = this.#needs;
    for (let { routers } = first; ; { routers } = await this.#read()) {
      const news = { sequences: losses.fence!.sequences, backlogUntil: backlog.newestOrderAt };
      const isDone = await members.heartbeat(routers, { ...news, mustWrite: availability.degraded });
      losses.learn([]);
      if (isDone) return;
    }
  }

  /** Counters move only with a write, so an idle poll reads none, however large the table is. */
  async #readCounters({ epoch, sequences }: Polled): Promise<void> {
    const { counters, snapshots } = this.#needs;
    const { capDay, capHour } = snapshots.current();
    const asOf = JSON.stringify([epoch, capDay, capHour, [...sequences]]);
    if (asOf === this.#countersAsOf) return;

    const groups = counters.usageGroups;
    counters.cache.beginReading();
    const { groups: values } = await this.#read(groups.map(({ group }) => group));
    const latest = snapshots.current();
    if (latest.capDay !== capDay || latest.capHour !== capHour) return;
    for (const [place, group] of groups.entries()) counters.cache.read(group, values[place]!);
    snapshots.checkAllCaps();
    this.#countersAsOf = asOf;
  }

  /** Reads until the store shows every write that this router knows of. If it has lost one, a new epoch starts first. */
  async #read(names: string[] = []): Promise<Polled> {
    const { store, storeClock, availability, losses, members } = this.#needs;
    const documents = [EPOCH, HEAD, HEALTH_REVISION, ROUTERS];
    for (let staleOk = !availability.degraded && losses.fence !== undefined; ; staleOk = false) {
      const { fence } = losses;
      const known = [...(fence?.sequences ?? [])];
      const askedAt = performance.now();
      const query = { documents, groups: [SEQUENCES, ...names], staleOk, isClockSet: this.#isClockSet };
      const reading = await store.read(query);
      if (reading.now !== undefined) storeClock?.synchronize(reading.now, askedAt);
      this.#isClockSet = true;
      const [epoch, head, healthRevision, routers] = reading.documents;
      const [sequences = new Map(), ...groups] = reading.groups;
      if (fence && epoch === fence.epoch && epoch === losses.fence!.epoch && holdsAll(sequences, known)) {
        losses.learn(members.see(routers, availability.degraded));
        return { epoch, head, healthRevision, routers, sequences, groups, nextDueAt: reading.nextDueAt };
      }
      // A replica may only be behind, so the primary is asked before anything is put back.
      if (!staleOk) await losses.reconcile();
    }
  }
}
