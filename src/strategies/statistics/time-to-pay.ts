/** Ages are counted in steps that each end √2 times later than the one before, from 0.4 s to 19 days. */
const FIRST_STEP_MS = 400;
const STEPS = 45;
export const STEP_ENDS_MS = Array.from({ length: STEPS }, (_, step) => FIRST_STEP_MS * 2 ** (step / 2));

/** A step forgets over this many payments or this many cohorts, whichever is more. */
const MEMORY = { payments: 150, cohorts: 20 };
/** How many payments the expected growth of a step is worth: for a channel's competitors together, and for itself. */
const PRIOR_PAYMENTS = { competitors: 4, channel: 10 };
/** Where a step has seen few payments, it is worth this part of those before it, so one slow payer moves little. */
const PRIOR_PART = 0.25;
/** The tail factor: the part of one step's growth that is expected of the next. This fits a log-normal time to pay. */
const DECAY = { least: 0.45, perGrowth: 0.75, most: 0.9 };
/** By how many steps a channel's payers may be slower than its competitors', each with its prior odds. */
const SHIFTS = Array.from({ length: 15 }, (_, place) => place - 6).map((steps) => ({
  steps,
  odds: [15, 4][Math.abs(steps)] ?? 1,
}));
/** A shift is judged with growth kept within these bounds, so that no one payment rules it out. */
const GROWTH = { least: 0.005, most: 0.98 };

/** How many steps an age has passed, with the fraction of the present one. */
function stepsAt(ms: number): number {
  return ms <= FIRST_STEP_MS ? Math.max(0, ms) / FIRST_STEP_MS : 1 + 2 * Math.log2(ms / FIRST_STEP_MS);
}

/** Of the attempts that will be paid, the part that are paid by each age. */
export class TimeToPay {
  /** The part paid at the start of each step. */
  readonly #paid: number[];

  constructor(paid: number[]) {
    this.#paid = paid;
  }

  paidBy(ms: number): number {
    const steps = stepsAt(ms);
    const step = Math.floor(steps);
    const from = this.#paid[step] ?? 1;
    return from + (steps - step) * ((this.#paid[step + 1] ?? 1) - from);
  }

  /** The age by which this part is paid. */
  quantile(part: number): number {
    const step = this.#paid.findLastIndex((paid) => paid < part);
    const from = this.#paid[step]!;
    const steps = step + (part - from) / ((this.#paid[step + 1] ?? 1) - from);
    return FIRST_STEP_MS * (steps <= 1 ? steps : 2 ** ((steps - 1) / 2));
  }
}

/** For orders whose payments cannot be timed: none is expected for 50 s, and all by 72 s. */
export const ASSUMED_TIME_TO_PAY = new TimeToPay(new Array(16).fill(0));

/**
 * Learns the time to pay by the chain-ladder method: for each step, how many of a cohort's attempts had been
 * paid before it, and how many after. Those ratios are not skewed by attempts that are still young, nor by a
 * change in how many get paid at all.
 */
export class ChainLadder {
  before: number[] = [];
  after: number[] = [];

  /** A cohort has passed a step. */
  add(step: number, before: number, after: number): void {
    while (this.after.length <= step) {
      this.before.push(0);
      this.after.push(0);
    }
    const kept = 1 - Math.min(after / MEMORY.payments, 1 / MEMORY.cohorts);
    this.before[step] = this.before[step]! * kept + before;
    this.after[step] = this.after[step]! * kept + after;
  }

  /** Undefined until this channel or one of its competitors has been paid. */
  curve(competitors: ChainLadder[]): TimeToPay | undefined {
    const pool = new ChainLadder();
    // Its own slow payers stay out of the pool where they can, or a shift would make them slower still.
    const ladders = competitors.some(({ after }) => after.length > 0) ? competitors : [this];
    for (const { before, after } of ladders) {
      for (let step = 0; step < after.length; step++) {
        pool.before[step] = (pool.before[step] ?? 0) + before[step]!;
        pool.after[step] = (pool.after[step] ?? 0) + after[step]!;
      }
    }
    const first = pool.after.findIndex((paid) => paid > 0);
    if (first < 0) return undefined;
    const usual = pool.#growth(PRIOR_PAYMENTS.competitors, (step, last) =>
      step <= first ? 1 : last * decayOf(last),
    );
    const paid = this.#growth(PRIOR_PAYMENTS.channel, this.#shifted(usual)).map((growth) => 1 - growth);
    for (let step = STEPS - 2; step >= 0; step--) paid[step]! *= paid[step + 1]!;
    paid[0] = 0;
    return new TimeToPay(paid);
  }

  /** For each step, the part of the payments made by its end that came within it, drawn towards what is `expected`. */
  #growth(priorPayments: number, expected: (step: number, last: number) => number): number[] {
    const growth: number[] = [];
    let mostPaid = 0;
    for (let step = 0; step < STEPS; step++) {
      const after = this.after[step] ?? 0;
      const prior = priorPayments + Math.max(0, PRIOR_PART * mostPaid - after);
      mostPaid = Math.max(mostPaid, after);
      const came = after - (this.before[step] ?? 0) + prior * expected(step, growth.at(-1) ?? 1);
      growth.push(Math.max(0, came) / (after + prior));
    }
    return growth;
  }

  /**
   * The growth to expect here, if payers behave as is `usual` but may be slower or quicker. A few late payments thus
   * show that many more are to come, long before any order is old enough to show it.
   */
  #shifted(usual: number[]): (step: number) => number {
    const at = (step: number): number => usual[Math.min(STEPS - 1, Math.max(0, step))]!;
    const logs = SHIFTS.map(({ steps, odds }) =>
      this.after.reduce((log, after, step) => {
        if (after === 0) return log;
        const growth = Math.min(GROWTH.most, Math.max(GROWTH.least, at(step - steps)));
        const before = this.before[step]!;
        return log + (after - before) * Math.log(growth) + before * Math.log1p(-growth);
      }, Math.log(odds)),
    );
    const likeliest = SHIFTS[logs.indexOf(Math.max(...logs))]!.steps;
    return (step) => at(step - likeliest);
  }
}

function decayOf(growth: number): number {
  return Math.min(DECAY.most, DECAY.least + DECAY.perGrowth * growth);
}
