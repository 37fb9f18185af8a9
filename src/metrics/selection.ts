import { type AddSample, label, type Samples, series } from "./prometheus.js";

export interface ChannelSelections {
  id: string;
  count: number;
  weight: number;
  targetShare: number;
  actualShare: number;
}

const KEPT_TIMINGS = 1_024;
const QUANTILES = [0.5, 0.95, 0.99];

/** The latest timings of one operation. */
export class Timings {
  readonly #milliseconds = new Float64Array(KEPT_TIMINGS);
  #count = 0;
  #sum = 0;

  add(milliseconds: number): void {
    this.#milliseconds[this.#count++ % KEPT_TIMINGS] = milliseconds;
    this.#sum += milliseconds;
  }

  /** As a summary in seconds: percentiles of the latest, and the sum and count of all. */
  write(operation: string, add: AddSample): void {
    if (this.#count === 0) return;
    const sorted = this.#milliseconds.subarray(0, this.#count).toSorted();
    const labels = label("operation", operation);
    for (const quantile of QUANTILES)
      add(`quantile="${quantile}",${labels}`, sorted[Math.floor(quantile * sorted.length)]! / 1000);
    add(labels, this.#sum / 1000, "_sum");
    add(labels, this.#count, "_count");
  }
}

/** One sample for each channel that has a value. */
export function perChannel<T extends { id: string }>(
  channels: T[],
  read: (channel: T) => number | undefined,
): Samples {
  return (add) => {
    for (const channel of channels) {
      const value = read(channel);
      if (value !== undefined) add(label("channel", channel.id), value);
    }
  };
}

/** Any number of samples for each channel. They get its label in front of their own. */
export function severalPerChannel<T extends { id: string }>(
  channels: T[],
  write: (channel: T, add: AddSample) => void,
): Samples {
  return (add) => {
    for (const channel of channels) {
      const own = `${label("channel", channel.id)},`;
      write(channel, (labels, value) => add(own + labels, value));
    }
  };
}

/** The series that a router and a List pool have in common. `timings` is by operation. */
export function selectionSeries(
  channels: ChannelSelections[],
  timings: Record<string, Timings>,
  degraded: boolean,
): string[] {
  return [
    series(
      "counter",
      "payment_channel_selection_count",
      "Times this process chose the channel.",
      perChannel(channels, ({ count }) => count),
    ),
    series(
      "gauge",
      "payment_channel_weight",
      "The channel's live weight, which is 0 while it cannot be used.",
      perChannel(channels, ({ weight }) => weight),
    ),
    series(
      "gauge",
      "payment_channel_target_share",
      "The channel's chance in a pick with no payment.",
      perChannel(channels, ({ targetShare }) => targetShare),
    ),
    series(
      "gauge",
      "payment_channel_actual_share",
      "The channel's part of recent selections.",
      perChannel(channels, ({ actualShare }) => actualShare),
    ),
    series(
      "summary",
      "payment_selection_latency_seconds",
      "Time to choose a channel, over the latest sampled calls.",
      (add) => {
        for (const [operation, timing] of Object.entries(timings)) timing.write(operation, add);
      },
    ),
    series(
      "gauge",
      "payment_router_degraded",
      "1 while the store cannot be reached and choices come from a snapshot.",
      (add) => add("", Number(degraded)),
    ),
  ];
}
