import { Worker } from "node:worker_threads";
import type { Outcome } from "../../payments/types.js";
import type { Table } from "../../table/types.js";
import type { Estimate } from "./doubly-robust.js";
import type { Attempt, Segment } from "./log.js";
import type { Traffic } from "./run-strategy.js";
import type { Stratum } from "./strata.js";

// Copying a long list of objects to a thread takes longer than the thread saves, so the log is sent as typed arrays.

/** A dictionary-encoded column: value `i` is `distinct[places[i]]`. */
interface DictionaryColumn<T> {
  distinct: T[];
  places: Uint32Array;
}

const FIGURES = ["time", "amount", "latencyMs", "payerMs", "chance"] as const;

export interface PackedTraffic extends Pick<Traffic, "onlyLoggedChannels"> {
  /** NaN is a missing figure. */
  figures: Record<(typeof FIGURES)[number], Float64Array>;
  channels: DictionaryColumn<string>;
  outcomes: DictionaryColumn<Outcome>;
  segments: DictionaryColumn<Segment>;
  strata: DictionaryColumn<Stratum>;
}

export interface Job {
  table: Table;
  traffic: PackedTraffic;
  seed: number;
}

export type Message = { done: number } | { estimate: Estimate };

/** As `runStrategy`, on a thread of its own. */
export function runOnThread(job: Job, onProgress: (done: number) => void): Promise<Estimate> {
  return new Promise((resolve, reject) => {
    new Worker(new URL("./worker.js", import.meta.url), { workerData: job })
      .on("message", (message: Message) =>
        "done" in message ? onProgress(message.done) : resolve(message.estimate),
      )
      .on("error", reject)
      .on("exit", () => reject(new Error("A thread of the replay ended without a result.")));
  });
}

export function pack({ payments, strata, onlyLoggedChannels }: Traffic): PackedTraffic {
  const figures = FIGURES.map((name) => [
    name,
    new Float64Array(payments.map((it) => it[name] ?? Number.NaN)),
  ]);
  return {
    figures: Object.fromEntries(figures),
    channels: dictionaryEncode(payments.map(({ channel }) => channel)),
    outcomes: dictionaryEncode(payments.map(({ outcome }) => outcome)),
    segments: dictionaryEncode(payments.map(({ segment }) => segment)),
    strata: dictionaryEncode(strata),
    onlyLoggedChannels,
  };
}

export function unpack({
  figures,
  channels,
  outcomes,
  segments,
  strata,
  onlyLoggedChannels,
}: PackedTraffic): Traffic {
  const known = (figure: number | undefined): number | undefined =>
    Number.isNaN(figure) ? undefined : figure;
  const payments = Array.from(
    figures.time,
    (time, index): Attempt => ({
      time,
      channel: valueAt(channels, index),
      outcome: valueAt(outcomes, index),
      segment: valueAt(segments, index),
      amount: known(figures.amount[index]),
      latencyMs: known(figures.latencyMs[index]),
      payerMs: known(figures.payerMs[index]),
      chance: known(figures.chance[index]),
    }),
  );
  return { payments, strata: payments.map((_, index) => valueAt(strata, index)), onlyLoggedChannels };
}

function dictionaryEncode<T>(values: T[]): DictionaryColumn<T> {
  const placeOf = new Map<T, number>();
  const places = values.map((value) => placeOf.get(value) ?? placeOf.set(value, placeOf.size).size - 1);
  return { distinct: [...placeOf.keys()], places: new Uint32Array(places) };
}

function valueAt<T>({ distinct, places }: DictionaryColumn<T>, index: number): T {
  return distinct[places[index]!]!;
}
