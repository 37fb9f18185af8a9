import { Alarm, type Clock } from "../clock.js";
import type { Outcome } from "../payments/outcomes.js";
import type { PaymentChange } from "../payments/transition.js";
import type { PaymentTraits } from "../payments/types.js";
import type { PoolStore } from "../stores/store.js";
import { Adaptive } from "./adaptive.js";
import { Quality } from "./quality.js";
import type { ChannelStatistics } from "./statistics/channel.js";
import { addCounts, countsOf, countsOfObserved } from "./statistics/counts.js";
import { StatsBuffer, type StatsDelta } from "./statistics/delta.js";
import { StatsReplicator } from "./statistics/replicator.js";
import { type Measured, type SavedStatistics, Statistics } from "./statistics/statistics.js";
import type { Strategy, StrategyContext } from "./strategy.js";
import { TableView } from "./table-view.js";
import { Weighted } from "./weighted.js";

const SHARE_EVERY_MS = 500;

interface Needs {
  store: PoolStore;
  clock: Clock;
  /** Called when `weigh` may answer otherwise, so that the router rebuilds the weights of `pick()` and the Redis List. */
  weightsChanged(): void;
  /** Called with the channels whose attempts have changed or grown older. */
  reviewed(channels: ChannelStatistics[]): Promise<unknown>;
  /** For work that no caller waits for. */
  failed(error: unknown): void;
}

/** What one router knows of the whole fleet's traffic, and the strategies that stand on it. */
export class Learning {
  readonly #needs: Needs;
  readonly #buffer = new StatsBuffer();
  readonly #statistics: Statistics;
  readonly #replicator: StatsReplicator;
  readonly #alarm: Alarm;
  /** Whether any weights stand on the statistics as they are now. */
  #isWatched = false;
  #channelsInTable: ReadonlySet<string> = new Set();

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#statistics = new Statistics(needs.clock.now());
    this.#alarm = new Alarm(needs.clock, () => this.#share());
    this.#replicator = new StatsReplicator(needs.store, {
      save: () => this.#statistics.save(),
      resume: (saved, deltas) => this.#resume(saved, deltas),
      learn: (deltas) => this.#learn(deltas),
    });
  }

  /** Strategies for several tables may stand on the same statistics at once. */
  strategyFor(context: StrategyContext): Strategy {
    const view = new TableView(context, this.#statistics, this.#needs.clock, () => {
      this.#isWatched = true;
    });
    if (context.table.strategy === "adaptive") return new Adaptive(view);
    if (context.table.strategy === "quality") return new Quality(view);
    return new Weighted(view);
  }

  /** Call with the channels of each live table. A removed one is kept until the next, so that a rollback loses nothing. */
  follow(channels: ReadonlySet<string>): void {
    this.#statistics.keepOnly(new Set([...this.#channelsInTable, ...channels]));
    this.#channelsInTable = channels;
  }

  /** Counts what a committed change to a payment says of its channels. */
  committed({ before, after, events }: PaymentChange): void {
    let hasNews = false;
    for (const event of events) {
      hasNews ||= event.type === "routed" || event.type === "answered";
      if (event.type === "routed") this.#buffer.handedOut(event.channel, 1);
      if (event.type === "answered" && event.previous === undefined)
        this.#buffer.timed(event.channel, event.latencyMs);
    }
    if (!hasNews) return;

    after.attempts.forEach((attempt, place) => {
      if (attempt.unrouted) return;
      const counts = countsOf(attempt, after.attempts[place + 1]);
      const was = before.attempts.findIndex(
        ({ reference, unrouted }) => reference === attempt.reference && !unrouted,
      );
      if (was >= 0) addCounts(counts, countsOf(before.attempts[was]!, before.attempts[was + 1]), -1);
      const features = this.#statistics.features.ofTraits(attempt).joined + (attempt.features ?? "");
      this.#buffer.add(attempt.channel, attempt, features, attempt.at, counts);
    });
    this.#shareSoon();
  }

  /** An outcome of a channel that `pick` or the Redis List chose. */
  observe(channel: string, payment: PaymentTraits, outcome: Outcome, latencyMs: number | undefined): void {
    const features = this.#statistics.features.ofTraits(payment).joined;
    this.#buffer.add(channel, payment, features, undefined, countsOfObserved(outcome));
    this.#buffer.timed(channel, latencyMs);
    this.#shareSoon();
  }

  /** Picks with no payment, counted in bulk. */
  picked(channel: string, count: number): void {
    this.#buffer.handedOut(channel, count);
    this.#alarm.ringBy(this.#needs.clock.now() + SHARE_EVERY_MS);
  }

  measured(channel: string): Measured {
    return this.#statistics.measured(channel, this.#needs.clock.now());
  }

  /** Takes in what other routers saw. Called at start and on each poll; may reject with `store_unavailable`. */
  sync(): Promise<void> {
    return this.#replicator.receive();
  }

  /** The store lost its data: puts back what this router has learned. */
  restore(): Promise<void> {
    return this.#replicator.restore();
  }

  /** Shares what is left, if the store answers, and stops its timer. */
  async close(): Promise<void> {
    this.#alarm.stop();
    await this.#share();
  }

  #shareSoon(): void {
    if (this.#buffer.isUrgent) this.#share().catch(this.#needs.failed);
    else this.#alarm.ringBy(this.#needs.clock.now() + SHARE_EVERY_MS);
  }

  #share(): Promise<unknown> {
    const delta = this.#buffer.take(this.#needs.clock.now());
    if (!delta) return this.#learn([]);
    delta.labels = this.#statistics.newLabels(delta.channels.map(({ id }) => id));
    return Promise.all([this.#learn([delta]), this.#replicator.send(delta)]);
  }

  #learn(deltas: StatsDelta[]): Promise<unknown> {
    const { clock, weightsChanged, reviewed } = this.#needs;
    const channels = this.#statistics.learn(deltas, clock.now());
    this.#alarm.ringBy(this.#statistics.nextReviewAt);
    if (this.#isWatched) {
      this.#isWatched = false;
      weightsChanged();
    }
    return reviewed(channels);
  }

  #resume(saved: SavedStatistics | undefined, deltas: StatsDelta[]): Promise<unknown> {
    const now = this.#needs.clock.now();
    if (saved) this.#statistics.load(saved, now);
    // Each is learned from as of its own time, or old orders would pass for new.
    for (const delta of deltas) this.#statistics.learn([delta], Math.min(delta.at, now));
    return this.#learn([]);
  }
}
