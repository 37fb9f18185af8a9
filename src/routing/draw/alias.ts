import type { Random } from "./random.js";

/**
 * Walker's alias method, with Vose's set-up: every column holds at most two outcomes, so a draw takes constant time.
 *
 * The number of columns is a power of two, so choosing one has no modulo bias. One 16-bit word gives the
 * column and the leading bits of the coin; only when those tie with the threshold are 53 more bits drawn.
 */
export class AliasTable {
  readonly #coinBits: number;
  /** For each column: the leading bits of its threshold, then its alias. */
  readonly #cells: Int32Array;
  readonly #remainders: Float64Array;

  /** At most 32,768 weights, none negative and at least one positive. */
  constructor(weights: ArrayLike<number> & Iterable<number>) {
    const columnBits = 32 - Math.clz32(weights.length - 1);
    const columns = 2 ** columnBits;
    this.#coinBits = 16 - columnBits;
    this.#cells = new Int32Array(2 * columns);
    this.#remainders = new Float64Array(columns);

    let total = 0;
    for (const weight of weights) total += weight;
    const heights = new Float64Array(columns);
    const short: number[] = [];
    const tall: number[] = [];
    for (let column = 0; column < columns; column++) {
      heights[column] = column < weights.length ? (weights[column]! / total) * columns : 0;
      (heights[column]! < 1 ? short : tall).push(column);
    }
    while (short.length > 0 && tall.length > 0) {
      const taker = short.pop()!;
      const giver = tall[tall.length - 1]!;
      this.#setColumn(taker, heights[taker]!, giver);
      heights[giver]! -= 1 - heights[taker]!;
      if (heights[giver]! < 1) short.push(tall.pop()!);
    }
    for (const full of [...short, ...tall]) this.#setColumn(full, 1, full);
  }

  /** The place of one weight, with a chance in proportion to it. */
  draw(random: Random): number {
    const word = random.word();
    const column = word >>> this.#coinBits;
    const margin = (word & ((1 << this.#coinBits) - 1)) - this.#cells[2 * column]!;
    const alias = this.#cells[2 * column + 1]!;
    if (margin === 0) return random.fraction() < this.#remainders[column]! ? column : alias;
    // A branch on a coin is mispredicted half the time, so select by the sign bit.
    return alias ^ ((alias ^ column) & (margin >> 31));
  }

  #setColumn(column: number, height: number, alias: number): void {
    const threshold = height * 2 ** this.#coinBits;
    this.#cells[2 * column] = Math.floor(threshold);
    this.#cells[2 * column + 1] = alias;
    this.#remainders[column] = threshold % 1;
  }
}
