import type { Notifier } from "../fleet/events.js";
import type { OutcomeCounts } from "../metrics/outcomes.js";
import { label, type Samples, series } from "../metrics/prometheus.js";
import { perChannel, selectionSeries, severalPerChannel } from "../metrics/selection.js";
import type { RouteHandler } from "../payments/tracking/route.js";
import { channelStates } from "../routing/channel-state.js";
import { explain } from "../routing/explain.js";
import type { Picker } from "../routing/picker.js";
import type { SnapshotCache } from "../routing/snapshot-cache.js";
import type { CapStatus, Status } from "./types.js";

export interface MetricSources {
  snapshots: SnapshotCache;
  picker: Picker;
  routes: RouteHandler;
  outcomes: OutcomeCounts;
  notifier: Notifier;
}

const gauge = (name: string, help: string, samples: Samples): string => series("gauge", name, help, samples);
const stateLabels = channelStates.map((state) => [state, label("state", state)] as const);

export function routerSeries(
  { snapshots, picker, routes, outcomes, notifier }: MetricSources,
  status: Status,
): string[] {
  const { channels } = status;
  const counts = channels.map(({ id }) => picker.selections.total(id));
  const total = counts.reduce((sum, count) => sum + count, 0);
  const selections = channels.map(({ id, liveWeight, share, actualShare }, index) => ({
    id,
    count: counts[index]!,
    weight: liveWeight,
    targetShare: share,
    actualShare: actualShare ?? (total && counts[index]! / total),
  }));
  const perCap = (value: (cap: CapStatus) => number): Samples =>
    severalPerChannel(channels, ({ caps }, add) => {
      for (const cap of caps) add(`per="${cap.per}",unit="${cap.currency ?? "count"}"`, value(cap));
    });
  const factors = severalPerChannel(explain(snapshots.current(), undefined).channels, ({ steps }, add) => {
    for (const { name, value } of steps) add(label("factor", name), value);
  });

  return [
    ...selectionSeries(selections, { pick: picker.timings, route: routes.timings }, status.degraded),
    gauge(
      "payment_channel_state",
      "1 for the state that the channel is in.",
      severalPerChannel(channels, (channel, add) => {
        for (const [state, labels] of stateLabels) add(labels, Number(state === channel.state));
      }),
    ),
    gauge(
      "payment_channel_table_weight",
      "The channel's weight in the table, before strategy and health.",
      perChannel(channels, ({ weight }) => weight),
    ),
    gauge(
      "payment_channel_success_rate",
      "The fleet's recent success rate.",
      perChannel(channels, ({ successRate }) => successRate),
    ),
    gauge(
      "payment_channel_conversion_rate",
      "Of the orders that the channel has lately opened, the part that get paid.",
      perChannel(channels, ({ conversionRate }) => conversionRate),
    ),
    gauge(
      "payment_channel_time_to_pay_median_seconds",
      "The time within which half of its paid orders are paid.",
      perChannel(channels, ({ medianTimeToPayMs }) => medianTimeToPayMs && medianTimeToPayMs / 1000),
    ),
    gauge(
      "payment_channel_latency_p95_seconds",
      "The fleet's recent 95th percentile of reported latency.",
      perChannel(channels, ({ p95LatencyMs }) => p95LatencyMs && p95LatencyMs / 1000),
    ),
    gauge(
      "payment_channel_cap_used",
      "Spent and reserved this period, in minor units or payments.",
      perCap(({ used }) => used),
    ),
    gauge(
      "payment_channel_cap_limit",
      "The cap, in minor units or payments.",
      perCap(({ limit }) => limit),
    ),
    gauge(
      "payment_channel_month_volume",
      "The fleet's successful volume this month, in minor units.",
      severalPerChannel(channels, ({ volume }, add) => {
        for (const [currency, amount] of Object.entries(volume)) add(label("currency", currency), amount);
      }),
    ),
    gauge("payment_channel_weight_factor", "Each factor behind the channel's live weight.", factors),
    series(
      "counter",
      "payment_channel_outcomes_total",
      "Outcomes that this process counted; a duplicate report is not one.",
      outcomes.samples(),
    ),
    series(
      "counter",
      "payment_router_events_total",
      "Events that this process raised or heard of.",
      (add) => {
        for (const [type, count] of Object.entries(notifier.counts)) add(label("type", type), count);
      },
    ),
    gauge("payment_router_backlog", "Payments and reports that wait for the store.", (add) =>
      add("", status.backlog),
    ),
    gauge("payment_router_history_lost", "1 from a loss of data until an operator accepts it.", (add) =>
      add("", Number(status.historyLost)),
    ),
    gauge("payment_router_table_version", "The version of the table that this process draws from.", (add) =>
      add("", status.version),
    ),
  ];
}
