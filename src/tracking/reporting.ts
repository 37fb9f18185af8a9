import type { Planner } from "../choice/planner.js";
import type { Clock } from "../clock.js";
import { hasCode, invalid, PaydrawError } from "../errors.js";
import type { Journal } from "../fleet/journal.js";
import type { Link } from "../fleet/link.js";
import { type Health, type Signal, signalOf } from "../health/health.js";
import type { OutcomeCounts } from "../metrics/outcomes.js";
import { checkReport } from "../payment/check.js";
import { type Attempts, attemptOn, doubt, isPaid, stateOf, withOutcome } from "../payment/life.js";
import type { Action, Advice, Outcome, Report } from "../payment/types.js";
import type { Learning } from "../strategy/strategy.js";
import type { Backlog } from "./backlog.js";
import type { CapAlerts } from "./cap-alerts.js";
import { type Ledger, storedOf, UNSTORED } from "./ledger.js";
import { canRetry } from "./next-attempt.js";
import type { UnderWay } from "./under-way.js";

/** For a payment whose record is out of reach. Another router may have handed the attempt out too. */
export const BLIND_ACTION: Record<Outcome, Action> = {
  success: "done",
  payer_error: "stop",
  declined: "stop",
  failed: "query",
  pending: "query",
  unknown: "query",
  voided: "retry",
};

/** An attempt this old, if it has been answered before, tells nothing of its channel's health now. */
const STALE_AFTER_MS = 60_000;

interface Needs {
  clock: Clock;
  link: Link;
  planner: Planner;
  ledger: Ledger;
  backlog: Backlog;
  health: Health;
  capAlerts: CapAlerts;
  learning: Learning;
  journal: Journal;
  maxChannels: number;
  underWay: UnderWay;
  outcomes: OutcomeCounts;
}

/** `report`: whoever's write changes the record also counts the outcome, so it counts once. */
export class Reporting {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async report(input: Report): Promise<Advice> {
    const { link, backlog, underWay } = this.#needs;
    const report = checkReport(input);
    underWay.admit("finishing");
    underWay.enter();
    try {
      if (link.state === "down" || backlog.attemptsOf(report.paymentId)) return this.#reportOffline(report);
      const attempts = await this.record(report, false).catch(this.#ifOutOfReach);
      return attempts
        ? { action: this.#advise(attempts, false), degraded: false }
        : this.#reportOffline(report);
    } finally {
      underWay.leave();
    }
  }

  /** `isLate`: the caller was answered long ago, and told to query, so `failed` frees nothing. */
  async record(report: Report, isLate: boolean): Promise<Attempts> {
    const { ledger, health, capAlerts, planner } = this.#needs;
    const { paymentId: id, outcome } = report;
    for (let stored = await ledger.read(id); ; ) {
      if (stored === UNSTORED) throw unknownPayment(id);
      const before = stored.attempts;
      const index = attemptFor(report, before);
      const after = withOutcome(
        isLate && outcome === "failed" ? doubt(before, index) : before,
        index,
        outcome,
      );
      if (after !== before) {
        const attempt = before[index]!;
        const { channel } = attempt;
        const isNews = after[index]!.outcome !== attempt.outcome;
        const signal = isNews ? signalIn(before, index, outcome, this.#needs.clock) : undefined;
        const counts = signal !== undefined && health.isCurrent(channel, attempt.at);
        const saved = await ledger.save(
          id,
          stored,
          after,
          counts ? health.addsFor(channel, signal) : undefined,
        );
        if (saved.kind === "conflict") {
          stored = storedOf(saved.current);
          continue;
        }
        if (isNews) this.#learn(report, before, index);
        const judged = counts ? health.judge(channel, signal === "pass" ? 1 : 0, "reports") : undefined;
        if (judged) await judged;
        if (signal === "pass" && attempt.probe) await health.restore(channel);
        if (planner.capsOf(channel)) {
          if (isNews && outcome === "success") await capAlerts.paid(id, index, attempt);
          await capAlerts.counted(channel);
        }
      }
      // Also on a duplicate: the first report's process may have died between its write and the alarm.
      if (outcome === "success" && after.length > 1) await this.alertIfPaidTwice(id, after);
      return after;
    }
  }

  async alertIfPaidTwice(paymentId: string, attempts: Attempts): Promise<void> {
    const { journal } = this.#needs;
    const event = { paymentId, channels: attempts.filter(isPaid).map(({ channel }) => channel) };
    if (event.channels.length < 2) return;
    if (await journal.logOnce(`${event.channels.length}:${paymentId}`, "doublePayment", event)) {
      journal.emit("doublePayment", event);
    }
  }

  /** Just after an outage, an unknown payment may still be in another router's backlog. */
  readonly #ifOutOfReach = (error: unknown): undefined => {
    const mayYetCome = this.#needs.link.degraded && hasCode(error, "unknown_payment");
    if (!mayYetCome && !hasCode(error, "store_unavailable")) throw error;
  };

  #reportOffline(report: Report): Advice {
    const { backlog } = this.#needs;
    const before = backlog.attemptsOf(report.paymentId);
    if (!before) {
      backlog.keepReport(report);
      return { action: BLIND_ACTION[report.outcome], degraded: true };
    }
    const index = attemptFor(report, before);
    const after = withOutcome(before, index, report.outcome);
    backlog.keepAttempts(report.paymentId, after);
    if (after[index]!.outcome !== before[index]!.outcome) this.#learn(report, before, index);
    return { action: this.#advise(after, true), degraded: true };
  }

  #learn({ outcome, latencyMs }: Report, before: Attempts, index: number): void {
    const { channel, terms: payment, outcome: previous, at: startedAt } = before[index]!;
    this.#needs.outcomes.add(channel, outcome);
    this.#needs.learning.answered(
      { channel, payment, outcome, previous, latencyMs, startedAt },
      this.#needs.clock.now(),
    );
  }

  /** By the whole payment's state: a late report on an earlier attempt must not invite a retry. */
  #advise(attempts: Attempts, offline: boolean): Action {
    const state = stateOf(attempts);
    if (state !== "free") return state === "paid" ? "done" : state === "open" ? "query" : "stop";
    const { planner, maxChannels } = this.#needs;
    return canRetry(attempts.at(-1)!.terms, { plan: planner.plan(), attempts, maxChannels, offline })
      ? "retry"
      : "stop";
  }
}

export function unknownPayment(id: string): PaydrawError {
  return new PaydrawError("unknown_payment", `There is no record of payment ${JSON.stringify(id)}.`);
}

function attemptFor({ paymentId, attempt, channel, outcome }: Report, attempts: Attempts): number {
  const numbered = attempt === undefined ? undefined : attempts[attempt - 1];
  if (numbered && (channel === undefined || numbered.channel === String(channel))) return attempt! - 1;
  // An attempt made in an outage is renumbered if another took its number, so the channel is the surer name.
  const index =
    channel === undefined || (attempt !== undefined && !numbered)
      ? -1
      : attemptOn(attempts, String(channel), outcome);
  if (index >= 0) return index;
  const which = [
    attempt,
    channel === undefined ? undefined : `on channel ${JSON.stringify(String(channel))}`,
  ];
  const message = `payment ${JSON.stringify(paymentId)} has no attempt ${which.filter(Boolean).join(" ")}`;
  throw invalid("invalid_report", [
    { field: numbered || attempt === undefined ? "channel" : "attempt", message },
  ]);
}

/**
 * One payment faults a channel once, however often it is sent. Only an attempt's first answer is a pass:
 * a callback for an old order says nothing of whether the channel takes new ones.
 */
function signalIn(before: Attempts, index: number, outcome: Outcome, clock: Clock): Signal | undefined {
  const signal = signalOf(outcome);
  const { channel, at, outcome: previous } = before[index]!;
  if (previous !== undefined && (signal === "pass" || clock.now() - at > STALE_AFTER_MS)) return undefined;
  return signal === "fault" && before.some((attempt) => attempt.channel === channel && attempt.fault)
    ? undefined
    : signal;
}
