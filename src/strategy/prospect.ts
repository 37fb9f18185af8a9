import type { Outlook } from "../measurement/belief.js";
import type { ChannelRecord } from "../measurement/channel.js";
import type { Measurements } from "../measurement/measurements.js";
import type { Segment } from "../measurement/segments.js";
import { meanOf, trialOdds } from "./odds.js";

const STALE_AGE = 4;
/** Only an answer can clear a channel that seems to hang, so it gets a few payments. */
const LEAST_ODDS = { any: 1e-5, hanging: 0.002 };

/** One channel's prospects in one segment. They are worked out again only once they are out of date. */
export class Prospect {
  /** The chance that a payment sent now succeeds. */
  chance = 0;
  #record: ChannelRecord | undefined;
  #revision = 0;
  #age = 0;
  #outlook: Outlook = [];
  #mean = 0;
  #bar = 0;
  #odds = 0;

  refresh(record: ChannelRecord, segment: Segment | undefined, { setting }: Measurements): void {
    const isCurrent = record === this.#record && record.revision === this.#revision;
    if (isCurrent && setting.age - this.#age < STALE_AGE) return;
    this.#record = record;
    this.#revision = record.revision;
    this.#age = setting.age;
    this.#outlook = record.outlook(segment, setting);
    this.#mean = meanOf(this.#outlook);
    this.#bar = -1;
    this.chance = this.#mean * (1 - record.swallowed);
  }

  /** Against a leader that it would match at this chance of success. */
  odds(chanceToMatch: number, agePerPayment: number): number {
    const bar = chanceToMatch / (1 - this.#record!.swallowed);
    if (Math.abs(bar - this.#bar) > 0.05 * (bar - this.#mean)) {
      this.#bar = bar;
      const least = this.#record!.swallowed > 0.02 ? LEAST_ODDS.hanging : LEAST_ODDS.any;
      this.#odds = Math.max(least, trialOdds(this.#outlook, this.#mean, bar, agePerPayment));
    }
    return this.#odds;
  }
}
