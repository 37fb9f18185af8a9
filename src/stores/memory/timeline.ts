import { precedes } from "../listing.js";
import type { Position } from "../store.js";

const RUN_LENGTH = 32;

/** A sorted set of positions. It is held as short sorted runs, so no change moves many of them. */
export class Timeline {
  /** Only a lone run may be empty. */
  readonly #runs: Position[][] = [[]];

  first(): Position | undefined {
    return this.#runs[0]![0];
  }

  /** Moves a key from one time to another. Undefined means that it is not in the timeline. */
  move(key: string, from: number | undefined, to: number | undefined): void {
    if (from === to) return;
    if (from !== undefined) this.#remove({ at: from, key });
    if (to !== undefined) this.#add({ at: to, key });
  }

  *after(position: Position): Generator<Position> {
    const start = this.#runOf(position);
    yield* this.#runs[start]!.filter((item) => precedes(position, item));
    for (let index = start + 1; index < this.#runs.length; index++) yield* this.#runs[index]!;
  }

  /** Latest first. */
  *before(position: Position): Generator<Position> {
    const start = this.#runOf(position);
    yield* this.#runs[start]!.filter((item) => precedes(item, position)).reverse();
    for (let index = start - 1; index >= 0; index--) yield* this.#runs[index]!.toReversed();
  }

  #add(item: Position): void {
    const index = this.#runOf(item);
    const run = this.#runs[index]!;
    run.splice(placeBehind(run, item), 0, item);
    if (run.length >= 2 * RUN_LENGTH) this.#runs.splice(index + 1, 0, run.splice(RUN_LENGTH));
  }

  #remove(item: Position): void {
    const index = this.#runOf(item);
    const run = this.#runs[index]!;
    run.splice(placeBehind(run, item) - 1, 1);
    if (run.length === 0 && this.#runs.length > 1) this.#runs.splice(index, 1);
  }

  /** The last run that starts at or before `position`, else the first. */
  #runOf(position: Position): number {
    let low = 0;
    let high = this.#runs.length - 1;
    // The last run is tried first, since most items are the newest.
    for (let middle = high; low < high; middle = (low + high + 1) >> 1) {
      if (precedes(position, this.#runs[middle]![0]!)) high = middle - 1;
      else low = middle;
    }
    return low;
  }
}

function placeBehind(run: Position[], position: Position): number {
  let low = 0;
  let high = run.length;
  for (let middle = high - 1; low < high; middle = (low + high) >> 1) {
    if (precedes(position, run[middle]!)) high = middle;
    else low = middle + 1;
  }
  return low;
}
