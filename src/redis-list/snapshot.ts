import { AliasTable } from "../routing/draw/alias.js";
import { systemRandom } from "../routing/draw/random.js";
import { liveWeights, type PoolChannel } from "./channels.js";
import { refused } from "./refusal.js";

/** One revision of a pool. It can draw with the same chances as the List, for when the List cannot be used. */
export class Snapshot {
  /** Redis's time of the edit in µs, so revisions stay in order after Redis loses its data. */
  readonly revision: number;
  readonly channels: PoolChannel[];
  /** Of the channels that can be drawn. */
  readonly weights: ReadonlyMap<string, number>;
  readonly #ids: string[];
  #alias: AliasTable | undefined;

  constructor(revision: number, channels: PoolChannel[]) {
    this.revision = revision;
    this.channels = channels;
    this.weights = liveWeights(channels);
    this.#ids = [...this.weights.keys()];
  }

  /** None when no channel can be drawn. */
  draw(count: number): string[] {
    if (this.#ids.length === 0) return [];
    this.#alias ??= new AliasTable([...this.weights.values()]);
    return Array.from({ length: count }, () => this.#ids[this.#alias!.draw(systemRandom)]!);
  }
}

export function newest(a: Snapshot | undefined, b: Snapshot | undefined): Snapshot | undefined {
  return !a || (b && b.revision > a.revision) ? b : a;
}

/** What a script found in Redis. */
export interface Inspection {
  stored: Snapshot | undefined;
  /** The Lists have the length that `stored` calls for. */
  whole: boolean;
  drawn: string[];
}

/** Reads the reply of the scripts' `inspect`, which was told the revision of `known`. */
export function readInspection(reply: string[], known: Snapshot | undefined, key: string): Inspection {
  const [verdict, detail, channels] = reply;
  if (verdict === "refused") throw refused("key", key, detail!);
  if (verdict === "missing") return { stored: undefined, whole: false, drawn: [] };
  const stored = channels ? new Snapshot(Number(detail), JSON.parse(channels)) : known;
  return { stored, whole: verdict === "whole", drawn: reply.slice(3) };
}
