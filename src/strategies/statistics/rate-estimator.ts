import { Average } from "./average.js";
import { BetaComponent, type BetaParameters, type Evidence, reduceMixture, writtenOff } from "./beta.js";

/** What a channel's competitors suggest of it. */
export interface PoolPrior {
  /** The success rate that they achieve together, which is where a channel that changes may well end up. */
  level: number;
  /** Scales the chance that a channel improves. It is under 1 in a large group. */
  improvementPrior: number;
  /** The chance that the channels now taking the payments are in a bad spell too: well below their usual rates. */
  commonSpell: number;
}

/** One Beta component of the predicted success rate. */
export interface Possibility {
  weight: number;
  mean: number;
  strength: number;
  /** How fast the weight grows with age. */
  growth: number;
}

export interface SavedEstimator {
  age: number;
  usual: { rate: number; outcomes: number };
  awayFor: number;
  components: BetaParameters[];
}

const USUAL = { outcomes: 100_000, age: 200_000 };
const COMPONENTS = { kept: 8, saved: 4 };
/** How often each kind of change comes, for each second of age. */
const HAZARD = { drop: 1 / 14_400, outage: 1 / 14_400, catchUp: 1 / 8_000, shift: 1 / 3_000 };
/** A channel that has always been far behind the others may have a fault, so it is the likelier to catch up. */
const MENDING = { fromGap: 0.08, mostGap: 0.15, perGap: 35 };
/** How many outcomes the prior is worth, for a new channel and after each kind of change. */
const STRENGTH = { new: 18, drop: 4, catchUp: 40, shift: 150, recovery: 1_200 };
/** The age that a bad spell is expected to last, before anything is seen of it. */
export const SPELL = 160;
/** The chance that channels which are all in a bad spell come out of it together. */
const SHARED_END = 0.9;

const inside = (rate: number): number => Math.min(0.995, Math.max(0.005, rate));

/**
 * A success rate, by Bayesian online change-point detection: a mixture of Beta distributions, each of which
 * stands for when the rate last changed, and to what.
 */
export class RateEstimator {
  /** What the rate has been for most of its traffic. */
  readonly usual = new Average(USUAL.outcomes, 0, 0);
  mean = 0;
  /** How many outcomes the mean is worth. */
  strength = 0;
  /** The channel's age at the last update. */
  age = 0;
  #components: BetaComponent[];
  #likeliest!: BetaComponent;
  /** The chance that the rate is now well below its usual one, and for how long it has been. */
  #away = 0;
  #awayFor = 0;

  constructor({ age, usual, awayFor, components }: SavedEstimator) {
    this.age = age;
    this.usual.rate = usual.rate;
    this.usual.outcomes = usual.outcomes;
    this.#awayFor = awayFor;
    this.#components = components.map((parameters) => new BetaComponent(parameters));
    // Rounding in a checkpoint may have made a mean exactly 0 or 1.
    for (const one of this.#components) one.mean = Math.min(1 - 1e-6, Math.max(1e-6, one.mean));
    this.#summarise();
  }

  static fresh(age: number, { level }: PoolPrior): RateEstimator {
    const components = [
      { weight: 0.9, mean: inside(level), strength: STRENGTH.new, declines: 0.5, faults: 0.5 },
      { weight: 0.1, mean: 0.5, strength: 2, declines: 0.5, faults: 0.5 },
    ];
    return new RateEstimator({ age, usual: { rate: 0, outcomes: 0 }, awayFor: 0, components });
  }

  get away(): number {
    return this.#away;
  }

  copy(): RateEstimator {
    const { age, usual } = this;
    return new RateEstimator({ age, usual, awayFor: this.#awayFor, components: this.#components });
  }

  /** Takes in what became of the attempts that were made at `age`. */
  update(evidence: Evidence, age: number, prior: PoolPrior): void {
    const elapsed = Math.max(0, age - this.age);
    this.#grow(prior, elapsed);

    const components = this.#components;
    const logs = components.map((one) => one.observe(evidence));
    const top = Math.max(...logs);
    let total = 0;
    components.forEach((one, place) => {
      one.weight *= Math.exp(logs[place]! - top);
      total += one.weight;
    });
    for (const one of components) one.weight = Math.max(1e-30, one.weight / total);
    this.#components = reduceMixture(components, COMPONENTS.kept);

    const wasAway = this.#away;
    this.#summarise();
    this.#awayFor = this.#away > 0.5 ? this.#awayFor + elapsed * wasAway : 0;
    // A bad spell counts for little, so that the usual rate is still known when it ends.
    const part = 1 - 0.99 * this.#away;
    const { successes, declines, faults } = evidence;
    const outcomes = successes + declines + faults + writtenOff(evidence, this.mean);
    this.usual.outcomes /= 1 + elapsed / USUAL.age;
    this.usual.add(part * successes, part * outcomes);
  }

  /** Takes back failures that proved to be none. */
  retract(failures: number): void {
    for (const one of this.#components) one.retract(failures);
    this.#summarise();
  }

  /** What the rate may be at `age`, with weights that sum to 1. */
  outlook(age: number, prior: PoolPrior): Possibility[] {
    const elapsed = Math.max(0, age - this.age) + 0.01;
    const outlook: Possibility[] = [];
    let stays = 1;
    for (const { weight, mean, strength } of this.#changes(prior, elapsed)) {
      stays -= weight;
      if (weight > 0) outlook.push({ weight, mean, strength, growth: weight / elapsed });
    }
    for (const one of this.#components) {
      const strength = one.strengthAfter(elapsed);
      outlook.push({ weight: stays * one.weight, mean: one.mean, strength, growth: 0 });
    }
    return outlook;
  }

  save(): SavedEstimator {
    const likely = this.#components
      .filter(({ weight }) => weight >= 1e-3)
      .map((one) => new BetaComponent(one));
    const components = reduceMixture(likely, COMPONENTS.saved);
    return { age: this.age, usual: this.usual, awayFor: this.#awayFor, components };
  }

  /** Ages the components, and adds one for each way in which the rate may have changed meanwhile. */
  #grow(prior: PoolPrior, elapsed: number): void {
    if (elapsed === 0) return;
    const changes = this.#changes(prior, elapsed);
    const stays = changes.reduce((left, { weight }) => left - weight, 1);
    for (const one of this.#components) {
      one.weight *= stays;
      one.drift(elapsed);
    }
    for (const change of changes) if (change.weight > 1e-12) this.#components.push(new BetaComponent(change));
    this.age += elapsed;
  }

  /** The ways in which the rate may change over `elapsed`, each with its chance. */
  #changes({ level, improvementPrior, commonSpell }: PoolPrior, elapsed: number): BetaParameters[] {
    // Bad spells end, so however long a channel goes unseen it is unlikely to be in one.
    const exposed = elapsed / (1 + elapsed / SPELL);
    const { mean, strength, declines, faults } = this.#likeliest;
    const kinds = Math.min(1, 20 / (declines + faults));
    const drop = {
      weight: HAZARD.drop * exposed,
      mean: inside(level * 0.65),
      strength: STRENGTH.drop,
      declines: 0.5,
      faults: 0.5,
    };
    const outage = { weight: HAZARD.outage * exposed, mean: 0.02, strength: 3, declines: 0.1, faults: 3 };
    const behind = Math.min(MENDING.mostGap, Math.max(0, level - mean - MENDING.fromGap)) * (1 - this.#away);
    const catchUp = {
      weight: HAZARD.catchUp * (1 + MENDING.perGap * behind) * improvementPrior * elapsed,
      mean: inside(level + 0.07 * Math.sqrt(level * (1 - level))),
      strength: STRENGTH.catchUp,
      declines: 1,
      faults: 0.5,
    };
    const shift = {
      weight: HAZARD.shift * improvementPrior * elapsed,
      mean: inside(mean),
      strength: 1 / (1 / STRENGTH.shift + 1 / strength),
      declines: declines * kinds,
      faults: faults * kinds,
    };
    const recovery = {
      // A long bad spell is likely to go on. One that all channels share is unlikely to end for this one alone.
      weight:
        this.#away < 0.01
          ? 0
          : this.#away * (1 - SHARED_END * commonSpell) * Math.log1p(elapsed / (this.#awayFor + SPELL)),
      mean: inside(this.usual.rate),
      strength: Math.min(STRENGTH.recovery, this.usual.outcomes + 2),
      declines: 1,
      faults: 0.5,
    };
    const changes = [drop, outage, catchUp, shift, recovery];
    const total = changes.reduce((sum, { weight }) => sum + weight, 1);
    for (const change of changes) change.weight /= total;
    return changes;
  }

  #summarise(): void {
    const { rate, error } = this.usual;
    // A rate below this line is further under the usual one than chance would put a sample of 500 outcomes.
    const line = rate - 2.2 * Math.sqrt((rate * (1 - rate)) / 500 + error * error);
    let total = 0;
    let mean = 0;
    let square = 0;
    let away = 0;
    this.#likeliest = this.#components[0]!;
    for (const one of this.#components) {
      total += one.weight;
      mean += one.weight * one.mean;
      square += one.weight * (one.variance + one.mean * one.mean);
      if (one.mean < line) away += one.weight;
      if (one.weight > this.#likeliest.weight) this.#likeliest = one;
    }
    this.mean = mean / total;
    this.strength = (this.mean * (1 - this.mean)) / (square / total - this.mean * this.mean);
    this.#away = away / total;
  }
}
