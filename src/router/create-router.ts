import { EventEmitter } from "node:events";
import { withErrorHandler } from "../clock.js";
import { hasCode, ifUnavailable, PaydrawError } from "../errors.js";
import { StoreAvailability } from "../fleet/availability.js";
import { EventLog } from "../fleet/event-log.js";
import { Notifier } from "../fleet/events.js";
import type { Feedback } from "../fleet/feedback.js";
import { LossDetector } from "../fleet/loss-detector.js";
import { Membership } from "../fleet/membership.js";
import { SharedTable, type StoredTable } from "../fleet/shared-table.js";
import { type SavedSnapshot, SnapshotFile } from "../fleet/snapshot-file.js";
import { StoreClock } from "../fleet/store-clock.js";
import { draftOf, fileSupersedes, type TableVersion } from "../fleet/table-version.js";
import { ActiveChecks } from "../health/active-checks.js";
import { ConversionMonitor } from "../health/conversion-monitor.js";
import { FaultMonitor } from "../health/fault-monitor.js";
import { HealthRegistry } from "../health/registry.js";
import { OutcomeCounts } from "../metrics/outcomes.js";
import { PaymentCounters } from "../payments/counters.js";
import { Reasons } from "../payments/reporting/reasons.js";
import { Backlog } from "../payments/tracking/backlog.js";
import { BacklogFile } from "../payments/tracking/backlog-file.js";
import { ExpiryWorker } from "../payments/tracking/expiry.js";
import { HistoryGuard } from "../payments/tracking/history-guard.js";
import { RecordHandler } from "../payments/tracking/records.js";
import { ReportHandler } from "../payments/tracking/report.js";
import { PaymentRepository } from "../payments/tracking/repository.js";
import { RouteHandler } from "../payments/tracking/route.js";
import { CapAlerts } from "../routing/cap-alerts.js";
import { Mirror } from "../routing/mirror.js";
import { Picker } from "../routing/picker.js";
import { SnapshotCache } from "../routing/snapshot-cache.js";
import type { PoolStore } from "../stores/store.js";
import { Learning } from "../strategies/learning.js";
import { diffTables } from "../table/changes.js";
import { LiveRouter } from "./live-router.js";
import { type Settings, settingsOf } from "./options.js";
import { SnapshotSaver } from "./snapshot-saver.js";
import { alertOperators, countOutcomes, tellCaller } from "./subscribers.js";
import { Sync } from "./sync.js";
import type { Router, RouterOptions } from "./types.js";

/** Builds a router's parts, each from earlier ones. A later part informs an earlier one only by `feedback` or as a subscriber. */
export async function createRouter(options: RouterOptions = {}): Promise<Router> {
  const settings = settingsOf(options);
  const { pool, secret, retention, maxChannels, snapshotFile } = settings;
  const { address, isVolatile = false } = settings.store;
  const isShared = address !== undefined;

  const notifier = new Notifier();
  const availability = new StoreAvailability();
  const failed = backgroundErrorHandler(availability, notifier);
  const storeClock = settings.clock ? undefined : new StoreClock(notifier);
  const clock = withErrorHandler(settings.clock ?? storeClock!, failed);
  const file = snapshotFile === undefined ? undefined : new SnapshotFile(snapshotFile, pool, notifier);
  const saved = await file?.load();

  // The store is opened first. Its pushes and polls are ignored until the rest has been built.
  let listener: Sync | undefined;
  const store = await settings.store.open(pool, clock, {
    pushed: async (documents) => listener?.pushed(documents),
    poll: async () => listener?.poll(),
    warn: (message) => notifier.warn("store_problem", message),
  });
  const start = await firstVersion(settings, store, saved).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });

  // What the fleet shares.
  const feedback: Feedback = new EventEmitter();
  const eventLog = new EventLog(store, clock);
  const table = new SharedTable(start.version, start.headText, store, clock, feedback, notifier);
  const counters = new PaymentCounters();
  const members = new Membership(store, clock, Math.min(retention.settledMs, retention.openMs));
  // The snapshot file's counters and sequences hold only for the store that they were read from.
  const seen = isShared && saved?.seen?.address === address ? saved.seen : undefined;
  if (seen) {
    counters.cache.load(seen.counters);
    members.count = seen.routers;
  }
  // A pool that looks new may be one that was lost, so it vouches only for orders made since this process started.
  const newPoolTrustedSince = (): number =>
    Math.floor(clock.now() - (settings.clock ? 0 : performance.now()));
  const losses = new LossDetector(
    { store, clock, counters, table, members, eventLog, newPoolTrustedSince },
    seen?.watermark,
  );

  // Health, statistics, and the snapshot that they feed.
  const health = new HealthRegistry({ store, clock, eventLog, notifier, feedback });
  const faults = new FaultMonitor(health, store, clock);
  const checks = new ActiveChecks(settings.healthCheck, { registry: health, faults, store, clock });
  const conversion = new ConversionMonitor(health, clock);
  const learning = new Learning({
    store,
    clock,
    weightsChanged: () => feedback.emit("weights"),
    reviewed: (channels) => conversion.review(channels),
    failed,
  });
  const snapshots = new SnapshotCache(
    { clock, feedback, counters, health, checks, learning, pool, secret },
    table.held,
  );
  const picker = new Picker({ snapshots, health, learning, clock, failed });
  const mirror = new Mirror({ store, snapshots, table, health, failed });
  const capAlerts = new CapAlerts(snapshots, notifier, eventLog);

  // A payment's path.
  const repository = new PaymentRepository({
    clock,
    store,
    availability,
    losses,
    counters,
    snapshots,
    retention,
    failed,
  });
  const backlogFile = isShared ? new BacklogFile(settings.stateDir, address, pool) : undefined;
  const backlog = new Backlog({ clock, repository, counters, members, notifier, file: backlogFile });
  const guard = new HistoryGuard({
    clock,
    losses,
    availability,
    members,
    repository,
    notifier,
    retention,
    isVolatile,
  });
  const path = { clock, availability, snapshots, repository, backlog, guard, maxChannels };
  const routes = new RouteHandler({ ...path, store, health, capAlerts, selections: picker.selections });
  const reports = new ReportHandler(path);
  const records = new RecordHandler(path);
  const expiry = new ExpiryWorker(store, clock, repository);

  const outcomes = new OutcomeCounts();
  repository.subscribe((change) => expiry.committed(change));
  repository.subscribe((change, waitFor) => capAlerts.committed(change, waitFor));
  repository.subscribe((change, waitFor) => faults.committed(change, waitFor));
  repository.subscribe((change) => learning.committed(change));
  repository.subscribe(countOutcomes(outcomes));
  repository.subscribe(alertOperators(notifier, eventLog, clock));
  repository.subscribe(tellCaller(notifier));

  // Keeping in step with the store.
  const saver = new SnapshotSaver({ file, address, table, losses, members, counters: counters.cache });
  const fleet = {
    store,
    availability,
    losses,
    members,
    table,
    health,
    counters,
    snapshots,
    learning,
    backlog,
  };
  const sync = new Sync({ ...fleet, storeClock, isShared, expiry, saver, failed });
  const seed = { isIgnored: false };
  const follow = (version: TableVersion): void => {
    if (settings.table && (seed.isIgnored || !losses.fence))
      seed.isIgnored = diffTables(settings.table, version.table).length > 0;
    checks.follow(version.table.channels);
    const ids = new Set(version.table.channels.map(({ id }) => id));
    learning.follow(ids);
    outcomes.keepOnly(ids);
    picker.selections.keepOnly(ids);
    health.keepOnly(ids).catch(failed);
  };
  feedback.on("table", (version) => {
    follow(version);
    void saver.save();
    notifier.emit("change", { version: version.head.version });
  });
  availability.on("degraded", (event) => {
    void saver.save();
    notifier.emit("degraded", event);
  });
  losses.on("loss", () => notifier.emit("storeReset", { version: table.held.head.version }));

  const close = async (): Promise<void> => {
    for (const part of [checks, expiry, snapshots, mirror, picker.selections]) part.stop();
    // If the store has just come back, the backlog need not wait for the next router.
    if (backlog.size > 0) await sync.poll();
    await sync.stop();
    if (availability.state !== "down") await backlog.replayAll().catch(failed);
    if (backlog.size > 0)
      notifier.warn(
        "backlog_left",
        `Closed with ${backlog.size} decisions and reports that wait in ${settings.stateDir} for the next router.`,
      );
    const leaving =
      isShared && availability.state !== "down"
        ? members.leave(losses.fence?.sequences ?? []).catch(ifUnavailable(undefined))
        : undefined;
    await Promise.all(
      [faults.close(), learning.close(), leaving, saver.save(), backlogFile?.close()].map((it) =>
        it?.catch(failed),
      ),
    );
    await store.close();
  };

  follow(table.held);
  snapshots.current();
  await backlogFile
    ?.check()
    .catch((error: Error) =>
      notifier.warn(
        "state_dir_unusable",
        `${error.message} Set \`stateDir\`, or an outage will refuse them.`,
      ),
    );
  await backlog.adoptOrphanedFiles().catch(() => undefined);
  listener = sync;
  if (start.outage) {
    notifier.warn("started_degraded", `Starting without the store: ${start.outage.message}`);
    availability.failed(start.outage);
  } else await sync.poll();
  await Promise.all([
    mirror.show(),
    saver.save(),
    availability.degraded || backlog.replayAll().catch(failed),
  ]);
  if (seed.isIgnored) {
    const live = `version ${table.held.head.version} in the store, which stays live`;
    notifier.warn("seed_ignored", `The table given differs from ${live}. To replace it, apply the new one.`);
  }

  return new LiveRouter({
    ...fleet,
    ...{ pool, clock, maxChannels, seed, notifier, eventLog, faults, picker, mirror },
    ...{ records, repository, reasons: new Reasons(store), guard, routes, reports, outcomes, close },
  });
}

/** For work that no caller waits for. Whatever went wrong, the router goes on with what it holds. */
function backgroundErrorHandler(
  availability: StoreAvailability,
  notifier: Notifier,
): (error: unknown) => void {
  let lastMessage: string | undefined;
  return (error) => {
    if (hasCode(availability.failed(error), "store_unavailable")) return;
    const message = `Work in the background failed: ${error instanceof Error ? error.message : error}`;
    if (message !== lastMessage) notifier.warn("background_failed", message);
    lastMessage = message;
  };
}

/** The store's table wins, unless the store has lost one that the snapshot file still has. */
async function firstVersion(
  { table, secret, pool }: Settings,
  store: PoolStore,
  saved: SavedSnapshot | undefined,
): Promise<{ version: TableVersion; headText?: string; outage?: PaydrawError }> {
  const draft = table && draftOf(table, secret ?? saved?.head.secret);
  let found: StoredTable;
  try {
    found = await SharedTable.read(store);
  } catch (error) {
    const version = saved ?? draft;
    if (version && hasCode(error, "store_unavailable")) return { version, outage: error };
    throw error;
  }
  const { stored, headText } = found;
  if (stored && !(saved && fileSupersedes(saved.head, stored.head))) return { version: stored, headText };
  // If the saved table was never edited, it is only an older copy of the `table` option.
  const version = (saved?.head.seed ? undefined : saved) ?? draft ?? saved;
  if (version) return { version };
  throw new PaydrawError(
    "invalid_table",
    `Pool ${JSON.stringify(pool)} has no table yet. Give one as \`table\`, or run \`paydraw apply\`.`,
  );
}
