import { limits } from "../../limits.js";
import { LARGER, REACH, type Side, SMALLER } from "./amount-curve.js";
import type { Batch } from "./batch.js";
import { oddsRatio, scaleOdds } from "./beta.js";
import { contrastsOf, type Earlier, periodsOf, stretchesOf } from "./contrast.js";
import { bandIn, isAmount, nameIn, withBand } from "./features.js";
import {
  GRID,
  hazardOf,
  IF_RELEVANT,
  type Likelihood,
  likelihoodAt,
  NO_OUTCOMES,
  NONE,
  type OnGrid,
  type Posterior,
  posteriorOf,
  priorOfValue,
  relevanceOf,
  type Stretch,
  UNKNOWN,
  withStretch,
} from "./spike-and-slab.js";

// A logistic model with a spike-and-slab prior. A payment's odds on a channel are the channel's own, times an
// effect for each of its features. An effect is mostly none at all; otherwise it is shared by the channels that
// compete, or is one channel's own.

/** The age over which a feature's share of the traffic is averaged, and the steps in which that is done. */
const TRAFFIC_AGE = { memory: 600, step: 60 };
/** A feature that nearly every payment has cannot be told apart from the channel itself. */
const UNIVERSAL = 0.95;
/** A channel's own rate is its rate on an ordinary amount: one that this part of the payments are under. */
const ORDINARY_AMOUNT = 0.35;
/** Estimates are worked out again once they are this old, both in age and by the clock. */
const STALE = { age: 60, ms: 2_000 };
/** By its posterior chance, an effect begins to count, then counts fully, and then is reported as a finding. */
const CHANCE = { heeded: 0.15, believed: 0.45, found: 0.95 };
/** A smaller change of an effect, in log odds, is not worth counting outcomes again for. */
const MOVED = 0.1;
/** After a change this large, the competitors' effects are fitted again too. */
const NEWS = 0.3;
/** A CUSUM calls for a fit at this log-likelihood ratio. It looks for odds that have changed by this factor. */
const ALARM = { evidence: 4, ratio: 8 };
/** Until the competing channels have had so many outcomes, no effect is worth working out. */
const LEAST_OUTCOMES = 30;
/** About how many effects a whole pool keeps. */
const EFFECTS_IN_POOL = 65_536;

/** What effects need of their channel. */
export interface Host {
  readonly age: number;
  readonly now: number;
  /** Its success rate on an ordinary payment. */
  readonly mean: number;
  readonly effects: FeatureEffects;
  readonly competitors: readonly Host[];
}

/** What is believed of one feature on one channel. */
export interface EffectEstimate extends Posterior {
  oddsRatio: number;
  /** The feature's part of the traffic of the channel and its competitors. */
  share: number;
  /** How fast the effect is forgotten. */
  hazard: number;
}

export const NO_EFFECT: EffectEstimate = {
  oddsRatio: 1,
  share: 1,
  hazard: 0,
  own: 0,
  weights: [],
  priors: IF_RELEVANT,
};

export type SavedEffect = Likelihood & { id: string; payments?: number };

class Effect {
  /** What is known from the outcomes that are no longer kept, and from all outcomes. */
  past = NO_OUTCOMES;
  likelihood = NO_OUTCOMES;
  priors = IF_RELEVANT;
  /** Recent payments with the feature. */
  payments = 0;
  /** The logarithm of its Bayes factor for the attribute's mattering. */
  support = 0;
  isFound = false;
  /** Its odds ratio when that last moved. */
  fitted = 1;
  /** Cumulative sums (CUSUM) of the evidence since the last fit that it has become much worse, or much better. */
  worse = 0;
  better = 0;
}

/** How each feature of a payment changes its chance on one channel. */
export class FeatureEffects {
  /** Rises when a fit has moved an effect. */
  revision = 0;
  /** The features whose effects have moved from nothing. It is another set whenever one moves. */
  acting: ReadonlySet<string> = new Set();
  /** Whether the latest outcomes call for a fit. */
  needsFit = false;
  readonly #host: Host;
  readonly #poolSize: () => number;
  readonly #effects = new Map<string, Effect>();
  /** The sum of the effects' support, by attribute. */
  readonly #support = new Map<string, number>();
  #outcomes = 0;
  #payments = 0;
  #fadedAt = 0;
  readonly #estimates = new Map<string, EffectEstimate>();
  #renewed = { age: 0, at: 0 };
  #estimatedFor = { revision: 0, competitors: [] as readonly Host[] };
  /** The likelihoods of the bands of amount, by the ordinary band and the side of it. */
  readonly #curves = new Map<string, OnGrid[]>();
  /** By the id of a currency's band 0. */
  readonly #ranges = new Map<string, BandRange>();

  constructor(host: Host, poolSize: () => number) {
    this.#host = host;
    this.#poolSize = poolSize;
  }

  /** Rises when an effect of this channel or of a competitor has moved. */
  get sharedRevision(): number {
    let sum = this.revision;
    for (const { effects } of this.#host.competitors) sum += effects.revision;
    return sum;
  }

  /** The features that are known to have an effect. */
  get found(): string[] {
    const found: string[] = [];
    if (this.revision > 0) for (const [id, { isFound }] of this.#effects) if (isFound) found.push(id);
    return found;
  }

  paymentsWith(id: string): number {
    return this.#effects.get(id)?.payments ?? 0;
  }

  /** Drops the estimates that are out of date. Gives a token that changes whenever they are dropped. */
  refresh(): object {
    const { age, now, competitors } = this.#host;
    const isStale = age - this.#renewed.age > STALE.age && Math.abs(now - this.#renewed.at) >= STALE.ms;
    if (isStale) {
      this.#renewed = { age, at: now };
      this.#curves.clear();
    }
    const last = this.#estimatedFor;
    if (isStale || last.revision !== this.sharedRevision || last.competitors !== competitors)
      this.#dropEstimates();
    return this.#estimatedFor;
  }

  estimate(id: string): EffectEstimate {
    let estimate = this.#estimates.get(id);
    if (!estimate) {
      if (this.#estimates.size >= limits.featuresPerChannel) this.#estimates.clear();
      estimate = this.#workOut(id);
      this.#estimates.set(id, estimate);
    }
    return estimate;
  }

  /** Notes outcomes of payments with these features, which were expected to succeed at `rate`. */
  note(ids: string[], successes: number, outcomes: number, rate: number): void {
    this.#fadeTraffic();
    this.#payments += outcomes;
    this.#outcomes += outcomes;
    const evidenceOf = (ratio: number): number =>
      successes * Math.log(ratio) - outcomes * Math.log(1 - rate + rate * ratio);
    const worse = evidenceOf(1 / ALARM.ratio);
    const better = evidenceOf(ALARM.ratio);
    for (const id of ids) {
      const effect = this.#effectOf(id);
      if (!effect) continue;
      effect.payments += outcomes;
      if (effect.payments > UNIVERSAL * this.#payments && this.#shareOf(id) > UNIVERSAL) continue;
      effect.worse = Math.max(0, effect.worse + worse);
      effect.better = Math.max(0, effect.better + better);
      if (Math.max(effect.worse, effect.better) > ALARM.evidence) this.needsFit = true;
    }
  }

  /**
   * Fits each effect in turn to the batches, given the others, and has the batches allow for it. `earlier` is the
   * channel's rate before them. Gives the place of the first batch that now counts differently, or -1.
   */
  fit(batches: Batch[], earlier: Earlier): number {
    const { revision } = this;
    this.needsFit = false;
    this.#dropEstimates();
    let periods = periodsOf(batches, earlier);
    const suspects = [];
    for (const [id, { fitted }] of this.#effects) {
      if (fitted === 1 && this.#shareOf(id) > UNIVERSAL) continue;
      const stretches = stretchesOf(contrastsOf(id, periods));
      suspects.push({ id, stretches, surprise: surpriseOf(stretches.at(-1), fitted) });
    }
    // Features overlap, so the one that explains most is given the first chance. Bands of amount are fitted as one.
    suspects.sort((a, b) => b.surprise - a.surprise);
    const bands = suspects.filter(({ id }) => isAmount(id));
    const changed = new Set<Batch>();
    for (const suspect of suspects) {
      if (isAmount(suspect.id) && suspect !== bands[0]) continue;
      const together = suspect === bands[0] ? bands : [suspect];
      const formerly = together.map(({ id, stretches }) =>
        this.#learn(id, changed.size === 0 ? stretches : stretchesOf(contrastsOf(id, periods))),
      );
      const moved = new Set(together.flatMap(({ id }, place) => this.#apply(id, batches, formerly[place]!)));
      for (const batch of moved) {
        batch.recount();
        changed.add(batch);
      }
      if (moved.size > 0) periods = periodsOf(batches, earlier);
    }
    if (this.revision !== revision)
      this.acting = new Set([...this.#effects].flatMap(([id, { fitted }]) => (fitted === 1 ? [] : id)));
    return batches.findIndex((batch) => changed.has(batch));
  }

  /** Keeps for good what the oldest batch says of each feature. Call it after `fit`, before dropping that batch. */
  retire(batches: Batch[], earlier: Earlier): void {
    const periods = periodsOf(batches, earlier);
    for (const id of batches[0]!.tallies.keys()) {
      const effect = this.#effects.get(id);
      const [contrast] = effect && effect.likelihood !== NO_OUTCOMES ? contrastsOf(id, periods) : [];
      if (effect && contrast) effect.past = withStretch(effect.past, contrast, effect.priors);
    }
  }

  /**
   * Only the features that are `found` to matter on some channel are worth the room. The bands of amount are one
   * curve, so they are kept together, with the traffic that says which of them is the ordinary one.
   */
  save(found: ReadonlySet<string>): SavedEffect[] {
    const hasCurve = [...found].some(isAmount);
    return [...this.#effects].flatMap(([id, { likelihood, payments }]): SavedEffect | [] => {
      if (isAmount(id)) return hasCurve ? { id, payments, ...likelihood } : [];
      return found.has(id) ? { id, ...likelihood } : [];
    });
  }

  load(saved: SavedEffect[]): void {
    this.#fadedAt = this.#host.age;
    for (const { id, payments = 0, ...likelihood } of saved) {
      const effect = new Effect();
      effect.past = likelihood;
      effect.payments = payments;
      this.#payments += payments;
      // This stands only until the next fit.
      effect.isFound = relevanceOf(likelihood.values) > 0;
      this.#effects.set(id, effect);
      this.#learn(id, []);
      this.revision++;
    }
  }

  /** Updates an effect's likelihood from the stretches. Gives the odds ratios that it had before each change in them. */
  #learn(id: string, stretches: Stretch[]): Former[] {
    const effect = this.#effects.get(id)!;
    const formerly: Former[] = [];
    effect.likelihood = effect.past;
    for (const stretch of stretches) {
      const before = effect.likelihood;
      effect.likelihood = withStretch(before, stretch, effect.priors);
      if (effect.likelihood.since === before.since) continue;
      const weights = before.values.map((value, at) => value * IF_RELEVANT[at]!);
      formerly.push({ until: before.age, oddsRatio: ratioOf(weights, this.#host.mean) });
    }
    effect.worse = effect.better = 0;
    this.#estimates.delete(id);
    if (isAmount(id)) this.#curves.clear();
    else {
      const support = relevanceOf(effect.likelihood.values);
      this.#support.set(nameIn(id), (this.#support.get(nameIn(id)) ?? 0) + support - effect.support);
      effect.support = support;
    }
    return formerly;
  }

  /** Puts an effect's new odds ratio into the batches, and gives those that must be counted again. */
  #apply(id: string, batches: Batch[], formerly: Former[]): Batch[] {
    const effect = this.#effects.get(id)!;
    const { oddsRatio, priors, weights } = this.estimate(id);
    effect.priors = priors;
    effect.isFound = 1 - (weights[NONE] ?? 1) > (effect.isFound ? 0.5 : CHANCE.found);
    if (Math.abs(Math.log(effect.fitted / oddsRatio)) > NEWS || (oddsRatio === 1 && effect.fitted !== 1)) {
      effect.fitted = oddsRatio;
      this.revision++;
    }
    return batches.filter(({ tallies, to }) => {
      const tally = tallies.get(id);
      const ratio = formerly.find(({ until }) => to <= until)?.oddsRatio ?? oddsRatio;
      if (!tally || !hasMoved(tally.oddsRatio, ratio)) return false;
      tally.oddsRatio = ratio;
      return true;
    });
  }

  #dropEstimates(): void {
    this.#estimatedFor = { revision: this.sharedRevision, competitors: this.#host.competitors };
    this.#estimates.clear();
    this.#ranges.clear();
  }

  /** The channel's own effects, and then each competitor's. */
  get #peers(): FeatureEffects[] {
    return [this, ...this.#host.competitors.map(({ effects }) => effects)];
  }

  #workOut(id: string): EffectEstimate {
    const peers = this.#peers;
    const share = this.#shareOf(id);
    const outcomes = peers.reduce((sum, peer) => sum + peer.#outcomes, 0);
    if (share > UNIVERSAL || (outcomes < LEAST_OUTCOMES && this.sharedRevision === 0)) return NO_EFFECT;
    const posterior = isAmount(id) ? this.#posteriorOfBand(id, peers) : this.#posteriorOfValue(id, peers);
    if (!posterior) return NO_EFFECT;
    const { weights, priors, own } = posterior;
    const { age, mean } = this.#host;
    const hazard = hazardOf(this.#effects.get(id)?.likelihood ?? NO_OUTCOMES, age);
    return { oddsRatio: ratioOf(weights, mean), share, hazard, own, weights, priors };
  }

  /** The attribute's other values, here and on the competitors, say how likely it is to matter. */
  #posteriorOfValue(id: string, peers: FeatureEffects[]): Posterior {
    const name = nameIn(id);
    const relevance = peers.reduce((sum, peer) => sum + (peer.#support.get(name) ?? 0), 0);
    const [own, ...others] = peers.map((peer) => peer.#likelihoodOf(id));
    return posteriorOf(own!, others, priorOfValue(relevance - (this.#effects.get(id)?.support ?? 0)));
  }

  #posteriorOfBand(id: string, peers: FeatureEffects[]): Posterior | undefined {
    const { lowest, ordinary, highest } = this.#rangeOf(withBand(id, 0), peers);
    // An amount beyond any that was seen is taken to be like the nearest that was.
    const distance = Math.max(lowest, Math.min(highest, bandIn(id))) - ordinary;
    if (distance === 0) return undefined;
    const direction = Math.sign(distance);
    const side = direction > 0 ? LARGER : SMALLER;
    const place = Math.min(REACH, Math.abs(distance)) - 1;
    const [own, ...others] = peers.map(
      (peer) => peer.#curve(withBand(id, ordinary), direction, side)[place]!,
    );
    return posteriorOf(own!, others, side.priors[place]!);
  }

  #curve(ordinary: string, direction: number, side: Side): OnGrid[] {
    const key = `${ordinary}${direction}`;
    let curve = this.#curves.get(key);
    if (!curve) {
      const band = (place: number): string => withBand(ordinary, bandIn(ordinary) + direction * (place + 1));
      curve = side.pooled(Array.from({ length: REACH }, (_, place) => this.#likelihoodOf(band(place))));
      this.#curves.set(key, curve);
    }
    return curve;
  }

  /** `first` is the id of a currency's band 0. */
  #rangeOf(first: string, peers: FeatureEffects[]): BandRange {
    let range = this.#ranges.get(first);
    if (range) return range;
    const bands: number[] = [];
    for (const peer of peers)
      for (const [id, { payments }] of peer.#effects)
        if (isAmount(id) && withBand(id, 0) === first)
          bands[bandIn(id)] = (bands[bandIn(id)] ?? 0) + payments;
    let left = ORDINARY_AMOUNT * bands.reduce((sum, payments) => sum + payments, 0);
    let ordinary = 0;
    for (; left > (bands[ordinary] ?? 0); ordinary++) left -= bands[ordinary] ?? 0;
    range = { lowest: Math.max(0, bands.findIndex(Boolean)), ordinary, highest: bands.length - 1 };
    this.#ranges.set(first, range);
    return range;
  }

  #likelihoodOf(id: string): OnGrid {
    const effect = this.#effects.get(id);
    return effect ? likelihoodAt(effect.likelihood, this.#host.age) : UNKNOWN;
  }

  #shareOf(id: string): number {
    let having = this.paymentsWith(id);
    let all = this.#payments;
    for (const { effects } of this.#host.competitors) {
      having += effects.paymentsWith(id);
      all += effects.#payments;
    }
    return all > 0 ? having / all : 0;
  }

  get #room(): number {
    return Math.min(limits.featuresPerChannel, Math.max(16, EFFECTS_IN_POOL / this.#poolSize()));
  }

  /** Undefined where there is no room for another. */
  #effectOf(id: string): Effect | undefined {
    const known = this.#effects.get(id);
    if (known || this.#effects.size >= this.#room) return known;
    const effect = new Effect();
    this.#effects.set(id, effect);
    return effect;
  }

  /** Ages the counts of traffic. If no room is left, it also drops the rarest quarter of the features. */
  #fadeTraffic(): void {
    const elapsed = this.#host.age - this.#fadedAt;
    if (elapsed < TRAFFIC_AGE.step) return;
    this.#fadedAt += elapsed;
    const kept = Math.exp(-elapsed / TRAFFIC_AGE.memory);
    this.#payments *= kept;
    for (const effect of this.#effects.values()) effect.payments *= kept;
    if (this.#effects.size < this.#room) return;
    const worth = ({ payments, isFound }: Effect): number => payments + (isFound ? 10 : 0);
    const rarest = [...this.#effects].sort(([, a], [, b]) => worth(a) - worth(b));
    for (const [id] of rarest.slice(0, this.#effects.size / 4)) this.#effects.delete(id);
    this.#support.clear();
    for (const [id, { support }] of this.#effects)
      this.#support.set(nameIn(id), (this.#support.get(nameIn(id)) ?? 0) + support);
  }
}

/** The bands of one currency that payments have come in. */
interface BandRange {
  lowest: number;
  ordinary: number;
  highest: number;
}

/** An effect's odds ratio until some age. */
interface Former {
  until: number;
  oddsRatio: number;
}

const hasMoved = (ratio: number, other: number): boolean =>
  ratio !== other && Math.abs(Math.log(ratio / other)) > (other === 1 ? MOVED / 4 : MOVED);

/** An effect that is merely possible counts for nothing, so that features which do not matter add no noise. */
function ratioOf(weights: OnGrid, mean: number): number {
  let total = 0;
  let rate = 0;
  GRID.forEach(({ ratio }, at) => {
    total += weights[at]!;
    rate += weights[at]! * scaleOdds(mean, ratio);
  });
  const belief = (1 - weights[NONE]! / total - CHANCE.heeded) / (CHANCE.believed - CHANCE.heeded);
  return belief > 0 ? oddsRatio(rate / total, mean) ** Math.min(1, belief) : 1;
}

/** The squared standard score of a stretch against an odds ratio. A fall counts for more, as it is likelier than a rise. */
function surpriseOf(stretch: Stretch | undefined, ratio: number): number {
  if (!stretch) return 0;
  const { outcomes, successes, expected } = stretch;
  const excess = successes - outcomes * scaleOdds(expected / outcomes, ratio);
  return ((excess < 0 ? 1.5 : 1) * excess * excess) / outcomes;
}
