import type { StoreAvailability } from "../fleet/availability.js";
import type { LossDetector } from "../fleet/loss-detector.js";
import type { SharedTable } from "../fleet/shared-table.js";
import { memoized } from "../memoized.js";
import type { PaymentCounters } from "../payments/counters.js";
import { refuseStrayMerchant } from "../payments/name.js";
import type { Backlog } from "../payments/tracking/backlog.js";
import type { HistoryGuard } from "../payments/tracking/history-guard.js";
import type { CompiledChannel } from "../routing/compiled-channel.js";
import type { Picker } from "../routing/picker.js";
import type { SelectionOptions } from "../routing/selector.js";
import { accepts, liveShares, type MethodDraw, methodDraws } from "../routing/shares.js";
import type { SnapshotCache } from "../routing/snapshot-cache.js";
import type { Learning } from "../strategies/learning.js";
import { diffTables } from "../table/changes.js";
import { ownerOf } from "../table/merchants.js";
import type { Channel, Table } from "../table/types.js";
import { hasDerivedWeights } from "../table/weights.js";
import type { ChannelReport, MethodShare, Preview, ShareChange, Status } from "./types.js";

export interface StatusSources {
  pool: string;
  /** Whether the `table` option differs from the table that the store had. */
  seed: { isIgnored: boolean };
  table: SharedTable;
  snapshots: SnapshotCache;
  picker: Picker;
  counters: PaymentCounters;
  learning: Learning;
  availability: StoreAvailability;
  losses: LossDetector;
  guard: HistoryGuard;
  backlog: Backlog;
}

/** While the store is down, shares and chances are worked out as `route` then draws. */
export function offlineOf({ availability, backlog }: StatusSources): SelectionOptions["offline"] {
  return availability.state === "down" ? backlog.offline : undefined;
}

/** `byMethod` is off for the metrics, which have no series by method and need not pay for those draws. */
export function statusOf(
  sources: StatusSources,
  merchant: string | undefined,
  { byMethod = true } = {},
): Status {
  const { pool, seed, snapshots, picker, counters, learning, availability, losses, guard, backlog } = sources;
  picker.selections.passOn();
  const snapshot = snapshots.current();
  refuseStrayMerchant(merchant, snapshot.table.table, "invalid_input");
  const { channels } = merchant === undefined ? snapshot.table : snapshot.table.forMerchant(merchant);
  const offline = offlineOf(sources);
  // Drawing first tells the statistics which channels compete, in a router that has routed nothing.
  const shares = channels.map(liveShares(snapshot, merchant, offline));
  const volumes = counters.volumes();
  const trustedSince = guard.trustedSince();
  const measured = new Map(channels.map(({ id }) => [id, learning.measured(id)]));
  const trafficOf = memoized((rivals: CompiledChannel[]) => {
    // Traffic is counted by channel, so a merchant's part of a shared one is not known.
    if (rivals.some(({ channel }) => channel.merchant && ownerOf(channel) === undefined)) return 0;
    // A channel that has just been removed takes no part.
    return rivals.reduce((sum, { id }) => sum + (measured.get(id)!.actualShare ?? 0), 0);
  });
  const drawsOf = methodDraws(snapshot, { offline });
  // Traffic is not counted by method either, so it is known only where each channel takes one method.
  const methodTrafficOf = memoized(({ accepting }: MethodDraw) =>
    accepting.every(({ channel }) => channel.accepts?.method?.length === 1) ? trafficOf(accepting) : 0,
  );
  return {
    pool,
    version: snapshot.version,
    strategy: snapshot.table.table.strategy ?? "weighted",
    degraded: availability.degraded,
    seedIgnored: seed.isIgnored,
    backlog: backlog.size,
    refused: availability.refused,
    trustedSince: trustedSince === undefined ? undefined : new Date(trustedSince).toISOString(),
    historyLost: losses.isHistoryLost,
    channels: channels.map((compiled, place) => {
      const { id, index, choice, channel, weight, caps } = compiled;
      const figures = measured.get(id)!;
      const { actualShare } = figures;
      const owner = merchant ?? channel.merchant?.[0];
      const traffic = trafficOf(snapshot.table.forMerchant(owner).channels);
      const methods = (byMethod ? drawsOf(owner) : [])
        .filter(({ method }) => accepts(compiled, method))
        .map((draw) => {
          const part: MethodShare = { method: draw.method, share: draw.shares.get(index)?.share ?? 0 };
          if (methodTrafficOf(draw) > 0) part.actualShare = actualShare! / methodTrafficOf(draw);
          return part;
        });
      const own = {
        id,
        name: choice.name,
        merchant: channel.merchant && [...channel.merchant],
        provider: choice.provider,
        fee: channel.fee,
        weight,
        caps: caps?.statuses() ?? [],
        volume: volumes.get(id) ?? {},
        rebate: snapshot.strategy.rebate(index),
      };
      // With a thousand channels, this is much quicker than spreading the parts into one object.
      const report: ChannelReport = Object.assign(
        own,
        snapshot.conditionOf(compiled),
        shares[place]!,
        figures,
      );
      report.actualShare = traffic > 0 ? actualShare! / traffic : undefined;
      if (methods.length > 0) report.methods = methods;
      return report;
    }),
  };
}

export function preview({ snapshots, table: shared }: StatusSources, next: Table): Preview {
  const { head, table } = shared.held;
  const shares = new Map<string, ShareChange>();
  const sides = { before: snapshots.current(), after: snapshots.under({ head, table: next }) };
  for (const side of ["before", "after"] as const) {
    const snapshot = sides[side];
    const shareOf = liveShares(snapshot);
    const drawsOf = methodDraws(snapshot, { namedIn: Object.values(sides) });
    for (const compiled of snapshot.table.channels) {
      const { id, index, choice, channel } = compiled;
      const change = shares.get(id) ?? { id, name: id, before: 0, after: 0 };
      shares.set(id, Object.assign(change, { name: choice.name, [side]: shareOf(compiled).share }));
      for (const { method, shares: drawn } of drawsOf(channel.merchant?.[0])) {
        if (!accepts(compiled, method)) continue;
        change.methods ??= [];
        let ofMethod = change.methods.find((one) => one.method === method);
        if (!ofMethod) {
          ofMethod = { method, before: 0, after: 0 };
          change.methods.push(ofMethod);
        }
        ofMethod[side] = drawn.get(index)?.share ?? 0;
      }
    }
  }

  const isActive = ({ status = "active" }: Channel): boolean => status === "active";
  const held = new Set(table.channels.filter((channel) => !isActive(channel)).map(({ id }) => id));
  return {
    version: head.version,
    changes: structuredClone(diffTables(table, next)),
    shares: [...shares.values()],
    reopens: next.channels.filter((channel) => isActive(channel) && held.has(channel.id)).map(({ id }) => id),
    fixesWeights: hasDerivedWeights(table) && next.channels.some(({ weight }) => weight !== undefined),
  };
}
