import type { CohortCounts } from "./tally.js";
import { P } from "./tune.js";

/** An attempt not answered by now is taken never to be. */
const GIVE_UP_MS = 120_000;
/** Waits are counted in buckets that each end √2 times later than the one before, the first at this. */
const FIRST_BUCKET_MS = 400;
const BUCKETS = 2 + Math.ceil(2 * Math.log2(GIVE_UP_MS / FIRST_BUCKET_MS));
const USUAL_ANSWERS = 200;
/** An attempt is overdue once no more than this part of answers usually take so long. */
const OVERDUE = 0.1;
/** The parts of its attempts that a hanging channel may be swallowing. */
const SWALLOWED = [0.99, 0.4];

interface Cohort {
  slot: number;
  /** When this router last heard of an attempt in it starting. Its own clock alone measures waits. */
  heardAt: number;
  started: number;
  answered: number;
}

const bucketOf = (ms: number): number =>
  ms < FIRST_BUCKET_MS ? 0 : Math.min(BUCKETS - 1, 1 + Math.floor(2 * Math.log2(ms / FIRST_BUCKET_MS)));

/** Sees a channel hang from the answers that do not come, long before their timeouts do. */
export class Silence {
  /** Oldest first. */
  #cohorts: Cohort[] = [];
  /** Of recent answers other than faults, how many were still awaited at the start of each bucket. */
  readonly #awaited = new Float64Array(BUCKETS);

  get waiting(): boolean {
    return this.#cohorts.length > 0;
  }

  add([slot, started, answered, faulted]: CohortCounts, now: number): void {
    let cohort = this.#cohorts.findLast((known) => known.slot === slot);
    if (!cohort) {
      cohort = { slot, heardAt: now, started: 0, answered: 0 };
      this.#cohorts.push(cohort);
    }
    if (started > 0) cohort.heardAt = now;
    cohort.started += started;
    cohort.answered += answered + faulted;
    if (answered > 0 && cohort.started > 0) this.#count(answered, now - cohort.heardAt);
  }

  /** The part of new attempts that the channel is expected to swallow, beyond its usual `faultRate`. */
  swallowed(now: number, faultRate: number): number {
    this.#settle(now);
    const cohorts = this.#cohorts;
    const answers = this.#awaited[0]!;
    let [odds, expected] = [0, 0];
    if (answers < 1 / OVERDUE) return 0;
    for (const part of SWALLOWED) {
      // The likelihood of a hang that began with each cohort, against none, summed.
      let ratio = 0;
      let overdueFirst = false;
      for (const { heardAt, started, answered } of cohorts) {
        const slow = (this.#awaited[bucketOf(now - heardAt)]! + 1) / (answers + 1);
        if (started <= answered && !overdueFirst) continue;
        if (slow > OVERDUE && started > answered) continue;
        overdueFirst = true;
        const usual = Math.min(0.5, slow + faultRate);
        const silent = Math.max(0, started - answered);
        const evidence =
          silent * Math.log(1 + (part * (1 - usual)) / usual) +
          Math.min(answered, started) * Math.log(1 - part);
        ratio = Math.min(1e9, (ratio + 1) * Math.exp(evidence));
      }
      odds += ratio * P.hang!;
      expected += ratio * P.hang! * part;
    }
    return expected / (1 + odds);
  }

  #settle(now: number): void {
    const cohorts = this.#cohorts;
    let settled = 0;
    for (; settled < cohorts.length; settled++) {
      const { heardAt, started, answered } = cohorts[settled]!;
      if (started === answered) continue;
      if (now - heardAt < GIVE_UP_MS) break;
      if (started > answered) this.#count(started - answered, GIVE_UP_MS * 2);
    }
    if (settled > 0) cohorts.splice(0, settled);
  }

  #count(answers: number, waitedMs: number): void {
    const awaited = this.#awaited;
    for (let bucket = bucketOf(waitedMs); bucket >= 0; bucket--) awaited[bucket]! += answers;
    const kept = USUAL_ANSWERS / awaited[0]!;
    if (kept < 0.8) for (let bucket = 0; bucket < BUCKETS; bucket++) awaited[bucket]! *= kept;
  }
}
