import { Average } from "./average.js";
import type { PoolPrior } from "./rate-estimator.js";

/** With so many seconds between attempts, a group's age grows as fast as the clock. */
const USUAL_GAP_S = 0.1;
const GAPS_AVERAGED = 200;
const LEAST_AGE_PER_ATTEMPT = 0.025;
/** However large a group is, no more of its channels are expected to improve than in a group of this size. */
const IMPROVING = 5;
/** A channel is compared with so many of its busiest competitors. They are chosen again after this much age. */
const COMPARED = { channels: 8, age: 30 };

interface Peer {
  /** All that it has ever had. */
  readonly attempts: number;
  readonly outcomes: number;
  readonly mean: number;
  /** The chance that it is in a bad spell. */
  readonly away: number;
}

/**
 * Channels that compete for the same payments. Nothing is averaged over a whole pool, since its channels may
 * belong to different methods or merchants.
 */
export class PeerGroup<Member extends Peer> implements PoolPrior {
  readonly members: readonly Member[];
  readonly improvementPrior: number;
  busiest: readonly Member[];
  /**
   * The time by which estimates go stale, in seconds. If it followed the clock, a small shop would forget everything
   * between two payments. If it counted attempts, a busy shop would forget in moments. So it is a blend of the two.
   */
  age = 0;
  agePerAttempt = USUAL_GAP_S;
  secondsPerAttempt = USUAL_GAP_S;
  outcomes = 0;
  /** When a payment last had these channels to choose from. */
  seenAt = Number.NEGATIVE_INFINITY;
  readonly #level: Average;
  readonly #away = new Average(100, 0, 0);
  /** By place among the members: their attempts as last counted, and their recent ones. */
  readonly #counted: number[];
  readonly #recent: number[];
  #refreshedAt = -1;
  #countedAt: number | undefined;
  #rankedAtAge = 0;
  #seconds = 0;
  #attempts = 0;

  constructor(members: readonly Member[], level: number) {
    this.members = members;
    this.busiest = members.slice(0, COMPARED.channels);
    this.improvementPrior = Math.min(1, IMPROVING / members.length);
    this.#level = new Average(2_000, level, 5);
    this.#counted = members.map(({ attempts }) => attempts);
    this.#recent = members.map(() => 0);
  }

  get level(): number {
    return this.#level.rate;
  }

  get commonSpell(): number {
    return this.#away.rate;
  }

  /** Catches up with its members, once for each `round` of learning. */
  refresh(round: number, now: number): void {
    if (round === this.#refreshedAt) return;
    this.#refreshedAt = round;
    let attempts = 0;
    let successes = 0;
    let away = 0;
    this.outcomes = 0;
    this.members.forEach((member, place) => {
      const made = member.attempts - this.#counted[place]!;
      this.#counted[place] = member.attempts;
      this.#recent[place]! += made;
      this.outcomes += member.outcomes;
      attempts += made;
      successes += made * member.mean;
      away += made * member.away;
    });
    if (attempts <= 0) return;
    this.#level.add(successes, attempts);
    this.#away.add(away, attempts);
    this.#growOlder(attempts, now);
    if (this.members.length > COMPARED.channels && this.age - this.#rankedAtAge > COMPARED.age) this.#rank();
  }

  #growOlder(attempts: number, now: number): void {
    const kept = GAPS_AVERAGED / (GAPS_AVERAGED + attempts);
    this.#seconds = this.#seconds * kept + Math.max(0, now - (this.#countedAt ?? now - 500)) / 1_000;
    this.#attempts = this.#attempts * kept + attempts;
    this.#countedAt = now;
    this.secondsPerAttempt = this.#seconds / this.#attempts;
    const slowness = (this.secondsPerAttempt / USUAL_GAP_S) ** 0.4;
    this.agePerAttempt = Math.max(LEAST_AGE_PER_ATTEMPT, USUAL_GAP_S * slowness);
    this.age += attempts * this.agePerAttempt;
  }

  #rank(): void {
    const recent = this.#recent;
    this.#rankedAtAge = this.age;
    const places = [...recent.keys()].sort((a, b) => recent[b]! - recent[a]!);
    const busiest = places.slice(0, COMPARED.channels).map((place) => this.members[place]!);
    // A new set of competitors means new estimates, so it is changed only for a newcomer among the busiest.
    if (busiest.slice(0, COMPARED.channels / 2).some((member) => !this.busiest.includes(member)))
      this.busiest = busiest;
    for (const place of places) recent[place]! *= 0.9;
  }
}
