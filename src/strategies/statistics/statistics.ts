import { memoized } from "../../memoized.js";
import { type SavedShares, Shares } from "../../metrics/shares.js";
import type { PaymentTraits } from "../../payments/types.js";
import { ChannelStatistics, type Group, type Pool, type SavedChannel } from "./channel.js";
import type { Conversion } from "./conversion.js";
import type { StatsDelta } from "./delta.js";
import { Features } from "./features.js";
import { PeerGroup } from "./peers.js";
import { type SavedVolumes, VolumePace } from "./volume.js";

/** A channel with unsettled attempts is looked at again after this part of their age, within these bounds. */
const REVIEW = { ofAge: 1 / 8, leastMs: 500, mostMs: 3_600_000 };
/** One draw among a thousand channels, or one `status`, would otherwise fit all their effects while routing waits. */
const FITS_PER_ROUND = 8;
const MOST_GROUPS = 20_000;
const SPARE_LABELS = 1_000;

/** Payments with some feature fare differently on one channel than on its competitors. */
export interface Finding {
  /** Such as "bank icbc". */
  feature: string;
  /** Their success rate on this channel, and on the others. */
  rate: number;
  elsewhere: number;
  /** The finding as a sentence. */
  detail: string;
}

export interface Learned extends Conversion {
  /** The widest gap first. */
  findings?: Finding[];
}

/** A channel's recent figures. Each is left out until there is something to measure. */
export interface Measured extends Learned {
  /** Of the fleet's picks and routes in the last minute. */
  actualShare?: number;
  /** Of its final answers. */
  successRate?: number;
  p95LatencyMs?: number;
  /** When it was last picked or routed to, which tells how old its figures are. ISO 8601. */
  lastUsedAt?: string;
}

export interface SavedStatistics {
  shares: SavedShares;
  volumes: SavedVolumes;
  labels: Record<string, string>;
  channels: SavedChannel[];
}

/** What the whole fleet's deltas add up to. Every router keeps its own copy. */
export class Statistics implements Pool {
  readonly features = new Features();
  readonly volumes = new VolumePace();
  round = 0;
  now: number;
  readonly #shares = new Shares();
  readonly #channels = new Map<string, ChannelStatistics>();
  /** By their members' ids. */
  readonly #groups = new Map<string, Group>();
  /** When each channel that has unsettled attempts is next to be reviewed. */
  readonly #reviews = new Map<ChannelStatistics, number>();
  /** The names of the features that were found to matter, as the fleet shares them. */
  #labels = new Map<string, string>();
  #fitsLeft = FITS_PER_ROUND;

  constructor(now: number) {
    this.now = now;
  }

  get size(): number {
    return this.#channels.size;
  }

  get nextReviewAt(): number {
    let next = Number.POSITIVE_INFINITY;
    for (const at of this.#reviews.values()) next = Math.min(next, at);
    return next;
  }

  takeFit(): boolean {
    return this.#fitsLeft-- > 0;
  }

  channel(id: string, level?: number): ChannelStatistics {
    let channel = this.#channels.get(id);
    if (!channel) {
      channel = new ChannelStatistics(id, this, level);
      this.#channels.set(id, channel);
    }
    return channel;
  }

  groupOf(ids: string[]): Group {
    const key = JSON.stringify(ids);
    let group = this.#groups.get(key);
    if (!group) {
      if (this.#groups.size >= MOST_GROUPS) this.#groups.clear();
      const members = ids.map((id) => this.channel(id));
      const known = members.reduce((most, one) => (one.outcomes > most.outcomes ? one : most));
      group = new PeerGroup(members, known.group.level);
      this.#groups.set(key, group);
    }
    return group;
  }

  /** Forgets every other channel. */
  keepOnly(ids: ReadonlySet<string>): void {
    this.#shares.keepOnly(ids);
    this.volumes.keepOnly(ids);
    const isKept = ({ id }: ChannelStatistics): boolean => ids.has(id);
    const gone = [...this.#channels.values()].filter((channel) => !isKept(channel));
    if (gone.length === 0) return;
    for (const channel of gone) {
      this.#channels.delete(channel.id);
      this.#reviews.delete(channel);
    }
    for (const [key, { members }] of this.#groups) if (!members.every(isKept)) this.#groups.delete(key);
    const replacementOf = memoized((group: Group) => {
      if (group.members.every(isKept)) return group;
      const rest = this.groupOf(group.members.filter(isKept).map(({ id }) => id));
      rest.seenAt = Math.max(rest.seenAt, group.seenAt);
      return rest;
    });
    for (const channel of this.#channels.values()) channel.regroup(replacementOf);
  }

  /** Takes in deltas, lets time pass, and gives the channels that it has looked at. */
  learn(deltas: StatsDelta[], now: number): ChannelStatistics[] {
    for (const { channels } of deltas) for (const delta of channels) this.channel(delta.id).count(delta);
    const wasSetBack = now < this.now;
    this.round++;
    this.#fitsLeft = FITS_PER_ROUND;
    this.now = now;
    for (const { at, channels, labels = {} } of deltas) {
      for (const [id, label] of Object.entries(labels)) this.#labels.set(id, label);
      for (const delta of channels) {
        const channel = this.channel(delta.id);
        if (delta.handedOut > 0) this.#shares.add(delta.id, delta.handedOut, at, now);
        for (const volume of delta.volumes) this.volumes.add(delta.id, volume, now);
        channel.learn(delta, now);
        if (delta.rows.length > 0) this.#reviews.set(channel, now);
      }
    }

    const reviewed: ChannelStatistics[] = [];
    for (const [channel, at] of this.#reviews) {
      if (at > now && !wasSetBack) continue;
      reviewed.push(channel);
      const waited = channel.review(now);
      if (waited === undefined) this.#reviews.delete(channel);
      else
        this.#reviews.set(
          channel,
          now + Math.min(REVIEW.mostMs, Math.max(REVIEW.leastMs, waited * REVIEW.ofAge)),
        );
    }
    return reviewed;
  }

  /** The names that this router knows and the fleet does not, of features that matter to these channels. */
  newLabels(ids: string[]): Record<string, string> | undefined {
    let labels: Record<string, string> | undefined;
    for (const feature of ids.flatMap((id) => this.channel(id).effects.found)) {
      const label = this.#labels.has(feature) ? undefined : this.features.labelOf(feature);
      if (label !== undefined) labels = { ...labels, [feature]: label };
    }
    return labels;
  }

  /** With a payment, only the findings that bear on it. */
  learned(channel: ChannelStatistics, payment?: PaymentTraits): Learned {
    const { found } = channel.effects;
    const ids =
      payment && found.length > 0 ? this.features.of(payment).filter((id) => found.includes(id)) : found;
    const findings = ids.flatMap((id): Finding | [] => {
      const feature = this.#labels.get(id) ?? this.features.labelOf(id);
      const rates = channel.findingOn(id);
      if (feature === undefined || !rates) return [];
      const { rate, elsewhere } = rates;
      const detail = `${feature}: ${Math.round(rate * 100)}% on this channel, ${Math.round(elsewhere * 100)}% elsewhere`;
      return { feature, rate, elsewhere, detail };
    });
    if (findings.length === 0) return channel.conversion;
    findings.sort((a, b) => Math.abs(b.rate - b.elsewhere) - Math.abs(a.rate - a.elsewhere));
    return { ...channel.conversion, findings };
  }

  measured(id: string, now: number): Measured {
    const measured: Measured = {};
    const actualShare = this.#shares.of(id, now);
    if (actualShare !== undefined) measured.actualShare = actualShare;
    const usedAt = this.#shares.lastUsedAt(id, now);
    if (usedAt !== undefined) measured.lastUsedAt = new Date(usedAt).toISOString();
    const channel = this.#channels.get(id);
    if (!channel) return measured;

    const { successes, failures, p95Ms } = channel.recent;
    if (successes + failures > 0) measured.successRate = successes / (successes + failures);
    if (p95Ms !== undefined) measured.p95LatencyMs = Math.round(p95Ms);
    return { ...measured, ...this.learned(channel) };
  }

  save(): SavedStatistics {
    const used = [...this.#channels.values()].filter(({ methods }) =>
      methods.some((cohorts) => cohorts.isInUse(this.now)),
    );
    const found = new Set(used.flatMap(({ effects }) => effects.found));
    const labels = [...this.#labels].filter(([id]) => found.has(id));
    // Another router may have named a feature that this one has yet to find, so some spare names are kept.
    if (this.#labels.size > labels.length + SPARE_LABELS) this.#labels = new Map(labels);
    return {
      shares: this.#shares.save(),
      volumes: this.volumes.save(),
      labels: Object.fromEntries(labels),
      channels: used.map((channel) => channel.save(found)),
    };
  }

  /** A channel is skipped if this router has already learned of it by itself, while the store was out of reach. */
  load({ shares, volumes, labels, channels }: SavedStatistics, now: number): void {
    this.#shares.load(shares, now);
    this.volumes.load(volumes);
    this.#labels = new Map(Object.entries(labels));
    for (const saved of channels) {
      const channel = this.channel(saved.id, saved.level);
      if (channel.methods.length > 0) continue;
      channel.load(saved);
      this.#reviews.set(channel, now);
    }
  }
}
