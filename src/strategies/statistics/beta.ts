/** No parameter of a Beta distribution goes below this, so that no outcome ever counts as impossible. */
const LEAST_COUNT = 0.05;
/** What a second of age adds to 1 / strength: for the rate, and for the split of failures into their kinds. */
const DRIFT = { rate: 5e-8, kinds: 5e-6 };

/** What became of some attempts. Counts may be fractions. */
export interface Evidence {
  successes: number;
  declines: number;
  faults: number;
  /** Attempts with no final answer. */
  unpaid: number;
  /** How many of those would have been paid by now, if every one were to be paid in the end. */
  due: number;
}

/** The rate whose odds are `ratio` times those of `rate`. */
export function scaleOdds(rate: number, ratio: number): number {
  return (rate * ratio) / (1 - rate + rate * ratio);
}

export function oddsRatio(rate: number, other: number): number {
  return (rate * (1 - other)) / (other * (1 - rate));
}

/** How many of the unpaid attempts can be written off by now, on a channel with this rate. */
export function writtenOff({ unpaid, due }: Pick<Evidence, "unpaid" | "due">, rate: number): number {
  return due > 0 ? (due * (1 - rate)) / (1 - (rate * due) / unpaid) : 0;
}

export interface BetaParameters {
  /** The chance that this component is the true one. */
  weight: number;
  mean: number;
  /** How many outcomes the mean is worth. */
  strength: number;
  declines: number;
  faults: number;
}

/** One component of a mixture: a Beta distribution over a success rate, and another over how attempts fail. */
export class BetaComponent implements BetaParameters {
  declare weight: number;
  declare mean: number;
  declare strength: number;
  declare declines: number;
  declare faults: number;

  constructor({ weight, mean, strength, declines, faults }: BetaParameters) {
    this.weight = weight;
    this.mean = mean;
    this.strength = strength;
    this.declines = declines;
    this.faults = faults;
  }

  get variance(): number {
    return (this.mean * (1 - this.mean)) / (this.strength + 1);
  }

  /**
   * Applies Bayes' rule, and gives the logarithm of how likely it had thought the evidence. An unpaid attempt
   * has the likelihood 1 − rate × due / unpaid, which expectation–maximisation turns into part of a failure.
   */
  observe(evidence: Evidence): number {
    const { successes, declines, faults, unpaid, due } = evidence;
    const alpha = this.mean * this.strength;
    const beta = this.strength - alpha;
    const answers = successes + declines + faults;
    const meanWith = (lost: number): number => (alpha + successes) / (this.strength + answers + lost);

    let lost = unpaid > 0 ? Math.max(0, (due / unpaid) * (successes + unpaid) - successes) : 0;
    for (let round = 0; unpaid > 0 && round < 2; round++) lost = writtenOff(evidence, meanWith(lost));
    const mean = meanWith(lost);

    // The marginal likelihood is likelihood × prior / posterior at any one point, here the new mean.
    let log = logBetaRatio(alpha, beta, successes, declines + faults + lost);
    if (unpaid > 0) log += unpaid * Math.log1p((-mean * due) / unpaid) - lost * Math.log1p(-mean);
    log += logBetaRatio(this.declines, this.faults, declines, faults);

    this.mean = mean;
    this.strength += answers + lost;
    this.declines += declines;
    this.faults += faults;
    return log;
  }

  /** Takes back failures that it observed earlier. */
  retract(failures: number): void {
    const alpha = this.mean * this.strength;
    this.strength = alpha + Math.max(LEAST_COUNT, this.strength - alpha - failures);
    this.mean = alpha / this.strength;
  }

  /** The rate wanders a little, so that no number of outcomes makes it certain. */
  strengthAfter(age: number): number {
    return this.strength / (1 + DRIFT.rate * age * this.strength);
  }

  drift(age: number): void {
    this.strength = this.strengthAfter(age);
    const kept = 1 / (1 + DRIFT.kinds * age * (this.declines + this.faults));
    this.declines = Math.max(LEAST_COUNT, this.declines * kept);
    this.faults = Math.max(LEAST_COUNT, this.faults * kept);
  }

  /** Merges another component into this one by moment matching. */
  absorb(other: BetaComponent): void {
    const part = other.weight / (this.weight + other.weight);
    const gap = other.mean - this.mean;
    const variance = (1 - part) * this.variance + part * other.variance + part * (1 - part) * gap * gap;
    this.weight += other.weight;
    this.mean += part * gap;
    this.strength = Math.max(LEAST_COUNT, (this.mean * (1 - this.mean)) / variance - 1);
    const own = this.declines + this.faults;
    const others = other.declines + other.faults;
    const faulty = ((1 - part) * this.faults) / own + (part * other.faults) / others;
    const failures = 1 / ((1 - part) / own + part / others);
    this.faults = faulty * failures;
    this.declines = failures - this.faults;
  }
}

/** Merges components until `most` are left, each time the two of least Jeffreys divergence for their weight. */
export function reduceMixture(components: BetaComponent[], most: number): BetaComponent[] {
  if (components.length <= most) return components;
  const shapeOf = (component: BetaComponent) => {
    const { mean, variance, weight } = component;
    // The square root spares a distinct component of low weight, which is the first to notice a change.
    return { component, mean, variance, precision: 1 / variance, importance: Math.sqrt(weight) };
  };
  const shapes = components.map(shapeOf);
  while (shapes.length > most) {
    let keep = 0;
    let drop = 1;
    let least = Number.POSITIVE_INFINITY;
    for (let first = 0; first < shapes.length; first++) {
      const a = shapes[first]!;
      for (let second = first + 1; second < shapes.length; second++) {
        const b = shapes[second]!;
        const gap = (a.mean - b.mean) * (a.mean - b.mean);
        const divergence = (a.variance + gap) * b.precision + (b.variance + gap) * a.precision - 2;
        const cost = divergence * Math.min(a.importance, b.importance);
        if (cost >= least) continue;
        least = cost;
        keep = first;
        drop = second;
      }
    }
    const { component } = shapes[keep]!;
    component.absorb(shapes[drop]!.component);
    shapes[keep] = shapeOf(component);
    shapes[drop] = shapes.at(-1)!;
    shapes.pop();
  }
  return shapes.map(({ component }) => component);
}

/** The logarithm of B(alpha + up, beta + down) / B(alpha, beta). */
function logBetaRatio(alpha: number, beta: number, up: number, down: number): number {
  return logRising(alpha, up) + logRising(beta, down) - logRising(alpha + beta, up + down);
}

/** The logarithm of Γ(start + count) / Γ(start), by Stirling's series. */
function logRising(start: number, count: number): number {
  if (count === 0) return 0;
  let from = start;
  let shifted = 1;
  for (; from < 4; from++) shifted *= from / (from + count);
  const to = from + count;
  const series = (to - 0.5) * Math.log(to) - (from - 0.5) * Math.log(from) - count + (1 / to - 1 / from) / 12;
  return shifted === 1 ? series : series + Math.log(shifted);
}
