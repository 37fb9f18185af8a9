import type { PaymentTraits } from "../../payments/types.js";
import { addCounts, type Counts } from "./counts.js";
import { type LatencyBucket, LONGEST_LATENCY_MS, latencyBucket } from "./recent.js";

/** Attempts that were made at about one time, for payments that are alike. */
export interface Row extends Partial<Counts> {
  method?: string;
  /** When they were made, by the clock of the router that made them. `observe` cannot say. */
  slot?: number;
  features: string;
}

export interface Volume {
  currency: string;
  amount: number;
  payments: number;
}

export interface ChannelDelta {
  id: string;
  /** Picks and routes. */
  handedOut: number;
  rows: Row[];
  latencies: LatencyBucket[];
  volumes: Volume[];
}

/** What one router has seen since it last told the fleet. */
export interface StatsDelta {
  at: number;
  channels: ChannelDelta[];
  /** The names of features that were found to matter, by their ids. */
  labels?: Record<string, string>;
}

const SLOT_MS = 250;
/** A burst is learned from at once, since a busy loop may never let a timer run. Later bursts may be longer. */
const BURST = { least: 32, most: 2_048 };
/** So many failures beyond the usual are learned from at once, since thousands of payments may go out in half a second. */
const ALARMING_FAILURES = 5;

export const slotOf = (at: number): number => at - (at % SLOT_MS);

interface ChannelBuffer extends Omit<ChannelDelta, "rows"> {
  /** By slot, and then by features, which include the method. */
  rows: Map<number | undefined, Map<string, Row & Counts>>;
}

/** Counts what happens in this process, until it is taken as a delta. */
export class StatsBuffer {
  #channels = new Map<string, ChannelBuffer>();
  #answers = 0;
  #burstEndsAt = BURST.least;
  /** A cumulative sum (CUSUM) of failures, less an allowance on each answer. */
  #excessFailures = 0;
  #failureRate = 0.1;

  /** Whether the counts should be learned from now, and not at their usual time. */
  get isUrgent(): boolean {
    return this.#answers >= this.#burstEndsAt || this.#excessFailures > ALARMING_FAILURES;
  }

  handedOut(channel: string, count: number): void {
    this.#bufferOf(channel).handedOut += count;
  }

  /** `at` is when the attempt was made, which an observation does not say. */
  add(
    channel: string,
    payment: PaymentTraits,
    features: string,
    at: number | undefined,
    counts: Counts,
  ): void {
    const { sent, paid, declined, faults, opened } = counts;
    if (!(sent || paid || declined || faults || opened)) return;
    const buffer = this.#bufferOf(channel);
    addCounts(rowOf(buffer, payment.method, features, at), counts);
    if (paid > 0) addVolume(buffer, payment);
    if (paid > 0 || declined + faults > 0) this.#countAnswer(paid <= 0);
  }

  timed(channel: string, latencyMs: number | undefined): void {
    if (latencyMs === undefined) return;
    const { latencies } = this.#bufferOf(channel);
    const ms = Math.min(LONGEST_LATENCY_MS, latencyMs);
    const bucket = latencyBucket(ms);
    const known = latencies.find((one) => one.bucket === bucket);
    if (!known) latencies.push({ bucket, count: 1, totalMs: Math.round(ms) });
    else {
      known.count++;
      known.totalMs += Math.round(ms);
    }
  }

  /** Everything since the last call, or undefined if nothing happened. */
  take(now: number): StatsDelta | undefined {
    if (this.#channels.size === 0) return undefined;
    const channels: ChannelDelta[] = [];
    for (const { id, handedOut, rows: slots, latencies, volumes } of this.#channels.values()) {
      const rows: Row[] = [];
      for (const alike of slots.values()) for (const row of alike.values()) rows.push(withoutZeros(row));
      channels.push({ id, handedOut, rows, latencies, volumes });
    }
    this.#channels = new Map();
    this.#burstEndsAt = this.#answers + Math.min(BURST.most, BURST.least + this.#answers / 4);
    this.#excessFailures = 0;
    return { at: now, channels };
  }

  #countAnswer(failed: boolean): void {
    const rate = this.#failureRate;
    const allowance = rate + 0.02 + Math.sqrt(rate * (1 - rate)) / 4;
    this.#excessFailures = Math.max(0, this.#excessFailures + Number(failed) - allowance);
    this.#failureRate += (Number(failed) - rate) / Math.min(2_000, ++this.#answers + 5);
  }

  #bufferOf(id: string): ChannelBuffer {
    let buffer = this.#channels.get(id);
    if (!buffer) {
      buffer = { id, handedOut: 0, rows: new Map(), latencies: [], volumes: [] };
      this.#channels.set(id, buffer);
    }
    return buffer;
  }
}

function addVolume({ volumes }: ChannelBuffer, { amount, currency }: PaymentTraits): void {
  if (amount === undefined || currency === undefined) return;
  const known = volumes.find((volume) => volume.currency === currency);
  if (!known) volumes.push({ currency, amount, payments: 1 });
  else {
    known.amount += amount;
    known.payments++;
  }
}

function rowOf(
  { rows }: ChannelBuffer,
  method: string | undefined,
  features: string,
  at: number | undefined,
): Counts {
  const slot = at === undefined ? undefined : slotOf(at);
  let alike = rows.get(slot);
  if (!alike) {
    alike = new Map();
    rows.set(slot, alike);
  }
  let row = alike.get(features);
  if (!row) {
    row = { method, slot, features, sent: 0, paid: 0, declined: 0, faults: 0, opened: 0, converted: 0 };
    alike.set(features, row);
  }
  return row;
}

/** JSON leaves out what is undefined, which keeps the fleet's log short. */
function withoutZeros({ method, slot, features, sent, paid, declined, faults, opened, converted }: Row): Row {
  return {
    method,
    slot,
    features,
    sent: sent || undefined,
    paid: paid || undefined,
    declined: declined || undefined,
    faults: faults || undefined,
    opened: opened || undefined,
    converted: converted || undefined,
  };
}
