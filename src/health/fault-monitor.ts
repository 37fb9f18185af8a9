import { Alarm, type Clock, DAY_MS } from "../clock.js";
import { ifUnavailable } from "../errors.js";
import { MEANING, type Outcome } from "../payments/outcomes.js";
import { type Attempt, attemptOf, hasFault, type PaymentRecord } from "../payments/record.js";
import type { PaymentChange, WaitFor } from "../payments/transition.js";
import type { Counter, PoolStore } from "../stores/store.js";
import { type Cause, type Ejected, isDown, LONGEST_PROBE_MS } from "./breaker.js";
import type { HealthRegistry } from "./registry.js";

const GROUP = { group: "health", keepMs: 100 * DAY_MS };

/** A later first answer is a callback or a query's result, which does not show that the channel takes payments now. */
const PROMPT_MS = 5_000;
/** A fault on an attempt this old, which has been answered before, comes from querying or closing it, and is not counted. */
const STALE_AFTER_MS = 60_000;
/** Good answers are written in a batch after this long, so that they cost a payment no round trip. */
const SEND_PASSES_AFTER_MS = 500;
/** The usual rate is judged on the last 500 to 1,000 passes and the faults among them. */
const PASSES_FORGOTTEN = 500;

/** The fleet's counts for one channel, or what this router has yet to add to them. */
interface HealthCounts {
  /** Faults since the last prompt pass. */
  run: number;
  /** Attempts routed since the last prompt pass. */
  routed: number;
  /** These include the present run. */
  faults: number;
  passes: number;
}

const COUNTS = ["run", "routed", "faults", "passes"] as const;

interface CountsChange extends Partial<HealthCounts> {
  channel: string;
  /** `run` and `routed` go back to 0 first. */
  endsRun?: boolean;
}

interface Unsent extends HealthCounts, Pick<CountsChange, "channel" | "endsRun"> {
  hasLatePass: boolean;
  cause: Cause;
}

/** Counts each channel's faults for the whole fleet, ejects it after too long a run, and restores it on a good probe. */
export class FaultMonitor {
  readonly #registry: HealthRegistry;
  readonly #store: PoolStore;
  readonly #clock: Clock;
  readonly #alarm: Alarm;
  #unsent = new Map<string, Unsent>();
  #sending: Promise<void> = Promise.resolve();
  #nextSending: Promise<void> | undefined;
  #lastRoutedAt = Number.NEGATIVE_INFINITY;

  constructor(registry: HealthRegistry, store: PoolStore, clock: Clock) {
    this.#registry = registry;
    this.#store = store;
    this.#clock = clock;
    this.#alarm = new Alarm(clock, () => this.send());
  }

  /** Called for each committed change to a payment. A report that ejects or restores a channel is answered only when that is done. */
  committed({ before, after, events }: PaymentChange, waitFor: WaitFor): void {
    for (const event of events) {
      if (event.type === "routed") this.#routed(attemptOf(after, event)!);
      if (event.type === "answered")
        this.#answered(
          attemptOf(after, event)!,
          event.outcome,
          event.previous === undefined,
          before,
          waitFor,
        );
    }
  }

  /** An outcome of a channel that `pick` or the Redis List chose. */
  observe(channel: string, outcome: Outcome): void {
    const { health } = MEANING[outcome];
    if (!health) return;
    const ejection = this.#registry.ejection(channel);
    this.#count(channel, ejection && !restores(ejection, outcome, true) ? "fault" : health, "observations");
    if (health === "fault" || ejection) this.#alarm.ringBy(this.#clock.now());
  }

  /** A passing check restores a channel that payments failed on only once, and only if no payment comes to probe it. */
  async checkPassed(channel: string): Promise<void> {
    const ejection = this.#registry.ejection(channel);
    if (ejection?.cause === "check") return this.#restore(channel);
    if (ejection?.isUnpaid) return;
    const idleMs = this.#clock.now() - Math.max(this.#registry.probeAt(channel), this.#lastRoutedAt);
    // The run of faults is left standing, so one more ejects the channel again.
    if (!ejection?.distrustsCheck && idleMs >= LONGEST_PROBE_MS) await this.#registry.restore(channel, true);
  }

  /** Counts that come while one write is under way go together in the next. */
  send(): Promise<void> {
    const sendAll = async (): Promise<void> => {
      const batch = this.#unsent;
      this.#unsent = new Map();
      this.#nextSending = undefined;
      await this.#send([...batch.values()]).catch(ifUnavailable(undefined));
    };
    this.#nextSending ??= this.#sending.then(sendAll, sendAll);
    this.#sending = this.#nextSending;
    return this.#sending;
  }

  close(): Promise<void> {
    this.#alarm.stop();
    return this.send();
  }

  #routed({ channel, at }: Attempt): void {
    this.#lastRoutedAt = at;
    if (!this.#registry.ejection(channel)) this.#unsentOf(channel).routed++;
  }

  #answered(
    attempt: Attempt,
    outcome: Outcome,
    isFirst: boolean,
    before: PaymentRecord,
    waitFor: WaitFor,
  ): void {
    const { channel, at, probe, unrouted } = attempt;
    const { health } = MEANING[outcome];
    if (!health || unrouted) return;

    const breaker = this.#registry.breakers.get(channel);
    if (breaker?.state.state === "ejected") {
      const isOfThisOutage = at >= Math.floor(breaker.state.ejectedAt ?? breaker.state.at);
      if (probe && isOfThisOutage && restores(breaker.state, outcome, isFirst))
        waitFor(this.#restore(channel));
      return;
    }
    if (health === "pass" && !isFirst) return;
    // An attempt from before the recovery says nothing about the channel as it is now.
    if (breaker && at < Math.floor(breaker.since)) return;

    const ageMs = this.#clock.now() - at;
    if (health === "pass" && ageMs <= PROMPT_MS) {
      this.#count(channel, "pass", "reports");
      return;
    }
    // One payment faults a channel once, however often it is sent.
    const hasCounted = before.attempts.some((other) => other.channel === channel && hasFault(other));
    if (health === "fault" && (hasCounted || (!isFirst && ageMs > STALE_AFTER_MS))) return;
    this.#count(channel, health === "pass" ? "latePass" : "fault", "reports");
    waitFor(this.send());
  }

  #count(channel: string, answer: "pass" | "latePass" | "fault", cause: Cause): void {
    const unsent = this.#unsentOf(channel);
    unsent.cause = cause;
    if (answer === "fault") {
      unsent.faults++;
      unsent.run++;
      return;
    }
    unsent.passes++;
    if (answer === "latePass") unsent.hasLatePass = true;
    else Object.assign(unsent, { endsRun: true, run: 0, routed: 0 });
  }

  #unsentOf(channel: string): Unsent {
    let unsent = this.#unsent.get(channel);
    if (!unsent) {
      unsent = { channel, run: 0, routed: 0, faults: 0, passes: 0, hasLatePass: false, cause: "reports" };
      this.#unsent.set(channel, unsent);
      this.#alarm.ringBy(this.#clock.now() + SEND_PASSES_AFTER_MS);
    }
    return unsent;
  }

  async #send(batch: Unsent[]): Promise<void> {
    const ejected = batch.filter(
      ({ channel, cause }) => cause === "observations" && this.#registry.ejection(channel),
    );
    const active = batch.filter(({ channel }) => !this.#registry.ejection(channel));
    const counts = await this.#add(...active);
    await Promise.all([
      ...active.map((unsent, place) => this.#judge(unsent, counts[place]!)),
      ...ejected.map(({ channel, passes }) => this.#observedWhileEjected(channel, passes > 0)),
    ]);
  }

  async #judge(unsent: Unsent, { run, routed, faults, passes }: HealthCounts): Promise<void> {
    const { channel } = unsent;
    const usualFaults = Math.max(0, faults - run);
    // A late pass ends the run only if some attempt routed meanwhile has not failed, as where all answers are slow.
    if (unsent.hasLatePass && routed > run) await this.#add({ channel, endsRun: true });
    else if (unsent.faults > 0 && run > 0 && isDown(run, usualFaults, passes))
      await this.#registry.eject(channel, { reason: `${run} faults in a row`, cause: unsent.cause });

    // Only one write in the fleet takes the count past each threshold, so only that router scales the old counts down.
    const rounds = (count: number): number => Math.max(1, Math.floor(count / PASSES_FORGOTTEN));
    const forgotten = PASSES_FORGOTTEN * (rounds(passes) - rounds(passes - unsent.passes));
    if (forgotten > 0)
      await this.#add({
        channel,
        passes: -forgotten,
        faults: -Math.round((usualFaults * forgotten) / passes),
      });
  }

  /**
   * An observation does not say when its payment was sent. One that comes before the first probe is due
   * is taken for a straggler from before the ejection, and any later one for a probe's answer.
   */
  async #observedWhileEjected(channel: string, hasPassed: boolean): Promise<void> {
    if (this.#registry.ejection(channel)?.probes === 0 && this.#clock.now() < this.#registry.probeAt(channel))
      return;
    await (hasPassed ? this.#restore(channel) : this.#registry.claimProbe(channel));
  }

  /** The run that ejected the channel was an outage, and is no part of its usual rate. */
  async #restore(channel: string): Promise<void> {
    const [counts] = await this.#add({ channel });
    await this.#add({ channel, faults: -counts!.run, endsRun: true });
    await this.#registry.restore(channel);
  }

  /** Gives the fleet's counts as they then stand, with 0 for those that `countsOf` leaves out. */
  async #add(...changes: CountsChange[]): Promise<HealthCounts[]> {
    if (changes.length === 0) return [];
    const counter = (count: string, channel: string): Counter => ({ ...GROUP, name: `${count}:${channel}` });
    const values = await this.#store.change({
      reset: changes.flatMap(({ channel, endsRun }) =>
        endsRun ? [counter("run", channel), counter("routed", channel)] : [],
      ),
      adds: changes.flatMap((change) =>
        countsOf(change).map((count) => ({
          counter: counter(count, change.channel),
          amount: change[count] ?? 0,
        })),
      ),
    });
    let place = 0;
    return changes.map((change) => {
      const counts = { run: 0, routed: 0, faults: 0, passes: 0 };
      for (const count of countsOf(change)) counts[count] = values![place++]!;
      return counts;
    });
  }
}

/** A channel that has only been routed to gives nothing to judge, so its other counts need not be read. */
function countsOf({ routed, faults, passes }: CountsChange): readonly (keyof HealthCounts)[] {
  return routed && !faults && !passes ? ["routed"] : COUNTS;
}

/** Whether this answer to a probe shows that the channel is back. */
function restores({ isUnpaid }: Ejected, outcome: Outcome, isFirst: boolean): boolean {
  const { health, state } = MEANING[outcome];
  return isUnpaid ? state === "paid" : health === "pass" && isFirst;
}
