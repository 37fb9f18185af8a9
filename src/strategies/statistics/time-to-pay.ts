/** Ages are counted in steps that each end √2 times later than the one before, from 0.4 s to 19 days. */
const FIRST_STEP_MS = 400;
const STEPS = 45;
export const STEP_ENDS_MS = Array.from({ length: STEPS }, (_, step) => FIRST_STEP_MS * 2 ** (step / 2));

/** A step forgets over this many payments or this many cohorts, whichever is more. */
const MEMORY = { payments: 150, cohorts: 20 };
/** How many of a channel's own payments all those of its competitors are worth. */
const BORROWED_PAYMENTS = 4;
/**
 * The tail factor. A step with little data is taken to add `decay` times what the step before it added. That guess
 * has the `weight` of a part of the payments in earlier steps, so that one slow payment does not outweigh hundreds.
 */
const TAIL = { decay: 0.6, weight: 0.25 };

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
    const ratios: number[] = [];
    let growth = 1;
    let mostPaid = 0;
    for (let step = 0; step < STEPS; step++) {
      let borrowedBefore = 0;
      let borrowedAfter = 0;
      for (const { before, after } of competitors) {
        borrowedBefore += before[step] ?? 0;
        borrowedAfter += after[step] ?? 0;
      }
      const scale = BORROWED_PAYMENTS / Math.max(BORROWED_PAYMENTS, borrowedAfter);
      const before = (this.before[step] ?? 0) + scale * borrowedBefore;
      const after = (this.after[step] ?? 0) + scale * borrowedAfter;
      const guessed = 1 + Math.max(0, TAIL.weight * mostPaid - after);
      mostPaid = Math.max(mostPaid, after);
      if (mostPaid > 0)
        growth = Math.max(0, after - before + guessed * TAIL.decay * growth) / (after + guessed);
      ratios.push(1 - growth);
    }
    if (mostPaid === 0) return undefined;
    for (let step = STEPS - 2; step >= 0; step--) ratios[step]! *= ratios[step + 1]!;
    ratios[0] = 0;
    return new TimeToPay(ratios);
  }
}
