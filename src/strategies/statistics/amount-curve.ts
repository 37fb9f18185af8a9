import { dot, GRID, NONE, type OnGrid, type Prior, UNKNOWN } from "./spike-and-slab.js";

// Large amounts are too few and too dear to learn band by band. So the effect of the amount is a Markov chain along
// the bands. It is nothing at an ordinary amount, may begin at any band further out, and then lasts or grows.

/** The chance that an effect begins, or jumps, from one band to the next. */
const BEGINS = { larger: 0.12, smaller: 0.015 };
/** The chance that an effect which has begun moves a little, and the usual size of such a move in log odds. */
const MOVES = { chance: 0.4, size: 0.5 };
/** How much rarer it is for an effect to be a gain, and to shrink, than the opposite. */
const RARER = { gain: 0.2, shrinking: 0.25 };
/** The chance that a channel's curve is not that of its competitors. */
const DIFFERS = 0.5;
/** Bands further than this from the ordinary one count as the furthest. */
export const REACH = 9;

function normalised(weights: OnGrid): number[] {
  const total = dot(weights, UNKNOWN);
  return weights.map((weight) => weight / total);
}

/** For each effect, the chances of the next band's. */
function transitions(begins: number): OnGrid[] {
  const jump = normalised(GRID.map(({ log, slab }) => (log > 0 ? RARER.gain * slab : slab)));
  return GRID.map(({ log: from }, start) => {
    const size = MOVES.size * Math.max(1, Math.abs(from) / 2);
    const move = normalised(
      GRID.map(
        ({ log }) => Math.exp(-Math.abs(log - from) / size) * ((log - from) * from < 0 ? RARER.shrinking : 1),
      ),
    );
    const moves = start === NONE ? 0 : MOVES.chance;
    return GRID.map(
      (_, at) => begins * jump[at]! + moves * move[at]! + (at === start ? 1 - begins - moves : 0),
    );
  });
}

/** The bands on one side of the ordinary amount, nearest first. */
export class Side {
  readonly priors: Prior[] = [];
  readonly #from: OnGrid[];
  readonly #into: OnGrid[];

  constructor(begins: number) {
    this.#from = transitions(begins);
    this.#into = GRID.map((_, at) => this.#from.map((row) => row[at]!));
    for (let chances = this.#from[NONE]!; this.priors.length < REACH; chances = this.#next(chances))
      this.priors.push({ shared: chances, own: chances, differs: DIFFERS });
  }

  /** Turns each band's own likelihood into that of all the side's outcomes, by the forward–backward algorithm. */
  pooled(bands: OnGrid[]): OnGrid[] {
    const last = bands.findLastIndex((band) => band !== UNKNOWN);
    if (last < 0) return bands;
    const further = [...bands];
    for (let place = last - 1; place >= 0; place--) {
      const heard = normalised(further[place + 1]!);
      further[place] = this.#from.map((row, at) => dot(row, heard) * bands[place]![at]!);
    }
    let chances = this.#from[NONE]!;
    return bands.map((band, place) => {
      const posterior = normalised(chances.map((chance, at) => chance * further[place]![at]!));
      chances = this.#next(normalised(chances.map((chance, at) => chance * band[at]!)));
      return posterior.map((chance, at) => chance / this.priors[place]!.own[at]!);
    });
  }

  #next(chances: OnGrid): OnGrid {
    return this.#into.map((column) => dot(column, chances));
  }
}

export const LARGER = new Side(BEGINS.larger);
export const SMALLER = new Side(BEGINS.smaller);
