import type { Planner } from "../choice/planner.js";
import { Probes } from "../choice/probes.js";
import type { Selections } from "../choice/selections.js";
import type { Clock } from "../clock.js";
import type { Entry } from "../eligibility/rulebook.js";
import { hasCode, PaydrawError } from "../errors.js";
import type { Link } from "../fleet/link.js";
import type { Health } from "../health/health.js";
import { Timings } from "../metrics/selection.js";
import { checkPayment } from "../payment/check.js";
import { doubt } from "../payment/life.js";
import { encodeRecord } from "../payment/record.js";
import type { Decision, Payment } from "../payment/types.js";
import type { Learning } from "../strategy/strategy.js";
import type { Backlog } from "./backlog.js";
import type { CapAlerts } from "./cap-alerts.js";
import { type Ledger, storedOf, UNSTORED } from "./ledger.js";
import { type Case, decide, decisionOf } from "./next-attempt.js";
import { openAttempt } from "./open-attempt.js";
import { RecentIds } from "./recent-ids.js";

const ROUTES_PER_TIMING = 16;

interface Needs {
  clock: Clock;
  link: Link;
  planner: Planner;
  ledger: Ledger;
  backlog: Backlog;
  health: Health;
  capAlerts: CapAlerts;
  learning: Learning;
  selections: Selections;
  maxChannels: number;
}

/** `route`: decides from the payment's record, and writes the decision only if that record still stands. */
export class Routing {
  readonly timings = new Timings();
  readonly #needs: Needs;
  readonly #probes = new Probes();
  /** Callers send one object again for a retry, `first` and all. That must not pass for new in an outage. */
  readonly #routedAsFirst = new RecentIds();
  #calls = 0;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async route(input: Payment): Promise<Decision> {
    const { clock, link, planner, ledger, backlog, capAlerts, maxChannels } = this.#needs;
    const payment = checkPayment(input);
    const { id } = payment;
    if (link.state === "down" || backlog.has(id)) return this.#routeOffline(payment);

    const start = this.#calls++ % ROUTES_PER_TIMING === 0 ? performance.now() : undefined;
    // Most payments are new, so the first write assumes it, and is told the record if there is one.
    let stored = UNSTORED;
    let isAssumed = true;
    let refused: Set<number> | undefined;
    let attempts = stored.attempts;
    try {
      let now = clock.now();
      let probe = this.#probes.find(planner.plan(now), payment);
      if (probe !== undefined || (link.state === "settling" && !payment.first)) {
        stored = await ledger.read(id);
        isAssumed = false;
        if (stored === UNSTORED && link.degraded && !payment.first) throw pastUnknown(id);
        if (probe && !(stored === UNSTORED && (await this.#needs.health.claimProbe(probe.id))))
          probe = undefined;
      }

      for (; ; now = clock.now()) {
        const plan = planner.plan(now);
        const known: Case = { plan, attempts: stored.attempts, maxChannels, refused };
        let chosen: ReturnType<typeof decide>;
        try {
          chosen = decide(payment, known, probe);
        } catch (error) {
          // An open attempt is handed out again even when no channel is left for a new one.
          if (!isAssumed) throw error;
          stored = await ledger.read(id);
          isAssumed = false;
          continue;
        }

        const index = "repeat" in chosen ? chosen.repeat : stored.attempts.length;
        attempts =
          "repeat" in chosen
            ? doubt(stored.attempts, index)
            : [...stored.attempts, openAttempt(payment, chosen, plan, now)];
        const saved = attempts === stored.attempts ? undefined : await ledger.save(id, stored, attempts);
        isAssumed = false;
        probe = undefined;
        if (saved?.kind === "conflict") stored = storedOf(saved.current);
        else if (saved?.kind === "refused") {
          refused = (refused ?? new Set<number>()).add((chosen as Entry).index);
          await capAlerts.refused((chosen as Entry).id, payment);
        } else {
          if (!("repeat" in chosen)) this.#opened(payment, chosen, now);
          if (attempts[index]!.held !== 0) await capAlerts.counted(attempts[index]!.channel);
          if (start !== undefined) this.timings.add(performance.now() - start);
          return decisionOf(plan, id, attempts, index, "repeat" in chosen, false);
        }
      }
    } catch (error) {
      if (!hasCode(error, "store_unavailable") || stored !== UNSTORED) throw error;
      return this.#routeOffline(payment, error, encodeRecord(attempts));
    }
  }

  /** Without the store, a payment's past is known only if it has none, or if it is all in the backlog. */
  #routeOffline(payment: Payment, cause?: unknown, unanswered?: string): Decision {
    const { clock, planner, backlog, maxChannels } = this.#needs;
    const { id } = payment;
    const isNew = payment.first === true && !backlog.has(id) && !this.#routedAsFirst.has(id);
    const before = backlog.attemptsOf(id) ?? (isNew ? [] : undefined);
    if (!before) throw pastUnknown(id, cause);

    const now = clock.now();
    const plan = planner.plan(now);
    const chosen = decide(payment, { plan, attempts: before, maxChannels, offline: true });
    if ("repeat" in chosen) return decisionOf(plan, id, before, chosen.repeat, true, true);
    // Another router may be handing out the same attempt, so `failed` can never free it.
    const attempts = [...before, { ...openAttempt(payment, chosen, plan, now), unsure: true }];
    backlog.keepAttempts(id, attempts, unanswered);
    this.#opened(payment, chosen, now);
    return decisionOf(plan, id, attempts, before.length, false, true);
  }

  #opened(payment: Payment, { id: channel }: Entry, now: number): void {
    if (payment.first) this.#routedAsFirst.add(payment.id);
    this.#needs.selections.add(channel, 1);
    this.#needs.learning.started(channel, payment, now);
  }
}

function pastUnknown(id: string, cause?: unknown): PaydrawError {
  const message =
    `Payment ${JSON.stringify(id)} may have been routed before, and the store cannot say. ` +
    "Use the decision saved on its order, or mark it `first: true` if it has never been routed.";
  return new PaydrawError("store_unavailable", message, { cause });
}
