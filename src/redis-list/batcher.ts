/** Small enough that Redis works on one batch while Node resolves the one before. */
const BATCH_SIZE = 32;

interface Batch<T> {
  size: number;
  results: Promise<T[]>;
  start: () => void;
}

/** Gathers the calls made in one turn of the event loop, and serves many with one `fetch`. */
export class Batcher<T> {
  readonly #fetch: (count: number, since: number) => Promise<T[]>;
  #open: Batch<T> | undefined;

  /** `since` is the `performance.now()` of the batch's first call. */
  constructor(fetch: (count: number, since: number) => Promise<T[]>) {
    this.#fetch = fetch;
  }

  next(): Promise<T> {
    this.#open ??= this.#begin();
    const batch = this.#open;
    const place = batch.size++;
    if (batch.size === BATCH_SIZE) batch.start();
    return batch.results.then((results) => results[place]!);
  }

  #begin(): Batch<T> {
    const since = performance.now();
    let start!: () => void;
    const results = new Promise<T[]>((resolve) => {
      start = (): void => {
        clearImmediate(endOfTurn);
        this.#open = undefined;
        resolve(this.#fetch(batch.size, since));
      };
    });
    const endOfTurn = setImmediate(start);
    const batch = { size: 0, results, start };
    return batch;
  }
}
