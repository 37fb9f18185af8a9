import type { Clock } from "../../clock.js";
import { hasCode, PaydrawError } from "../../errors.js";
import type { StoreAvailability } from "../../fleet/availability.js";
import type { HealthRegistry } from "../../health/registry.js";
import { Timings } from "../../metrics/selection.js";
import type { CapAlerts } from "../../routing/cap-alerts.js";
import { decisionOf, nextAttempt, type RouteCommand, type RouteContext } from "../../routing/next-attempt.js";
import { ProbeFinder } from "../../routing/probe-finder.js";
import type { SelectionCounts } from "../../routing/selection-counts.js";
import type { SnapshotCache } from "../../routing/snapshot-cache.js";
import type { PoolStore } from "../../stores/store.js";
import { nameOf } from "../name.js";
import { isRateWindow } from "../rate-windows.js";
import { emptyRecord, type PaymentName } from "../record.js";
import { checkFollowUpTime, checkPayment } from "../schema.js";
import type { PaymentChange } from "../transition.js";
import type { CheckedPayment, Decision, Payment, RouteOptions } from "../types.js";
import type { Backlog } from "./backlog.js";
import type { HistoryGuard } from "./history-guard.js";
import type { PaymentRepository } from "./repository.js";

const ROUTES_PER_TIMING = 16;

interface Needs {
  clock: Clock;
  store: PoolStore;
  availability: StoreAvailability;
  snapshots: SnapshotCache;
  repository: PaymentRepository;
  backlog: Backlog;
  guard: HistoryGuard;
  health: HealthRegistry;
  capAlerts: CapAlerts;
  selections: SelectionCounts;
  maxChannels: number;
}

/** Carries out `route`: it decides from the payment's record, and hands the decision out once that is stored. */
export class RouteHandler {
  readonly timings = new Timings();
  readonly #needs: Needs;
  readonly #probes = new ProbeFinder();
  #calls = 0;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async route(input: Payment, { followUpAt }: RouteOptions = {}): Promise<Decision> {
    const { availability, backlog, snapshots, repository, guard, capAlerts } = this.#needs;
    const payment = checkPayment(input);
    const name = nameOf(
      { paymentId: payment.id, merchant: payment.merchant },
      snapshots.table,
      "invalid_payment",
    );
    followUpAt = checkFollowUpTime(followUpAt);
    if (availability.state === "down") return this.#routeOffline(name, payment, followUpAt);

    const start = this.#calls++ % ROUTES_PER_TIMING === 0 ? performance.now() : undefined;
    let context!: RouteContext;
    let command!: RouteCommand;
    // The channels that the store has refused for this payment, by a cap and by a rate limit.
    let refused: Set<string> | undefined;
    let throttled: Set<string> | undefined;
    let unanswered: PaymentChange | undefined;
    try {
      if (backlog.has(name.key)) await backlog.replayOne(name.key);
      const probe = snapshots.current().hasEjected ? await this.#claimProbe(name, payment) : undefined;
      await repository.commit(name, {
        guess: emptyRecord(name),
        commandFor: (record) => {
          if (record.attempts.length === 0 && !payment.first && guard.mayBeInBacklog(payment))
            throw unknownPast(payment);
          guard.vouchFor(payment, record);
          context = this.#context({ refused, throttled, probe, followUpAt });
          command = nextAttempt(payment, record, context);
          return command;
        },
        refused: (counter) => {
          const { channel, at } = command.attempt;
          if (isRateWindow(counter)) {
            throttled = new Set(throttled).add(channel);
            return snapshots.rateLimitOf(channel)?.windows.read(this.#readGroups, at);
          }
          refused = new Set(refused).add(channel);
          return capAlerts.refused(command.attempt);
        },
        unanswered: (change) => {
          unanswered = change;
        },
      });
    } catch (error) {
      if (!hasCode(error, "store_unavailable")) throw error;
      return this.#routeOffline(name, payment, followUpAt, error, unanswered);
    }
    if (start !== undefined) this.timings.add(performance.now() - start);
    return this.#handOut(payment, command, context);
  }

  /** The ejected channel that this payment is to probe. A probe is not spent on a repeat, so the record is read first. */
  async #claimProbe(name: PaymentName, payment: Payment): Promise<string | undefined> {
    const { snapshots, repository, health } = this.#needs;
    const snapshot = snapshots.current();
    const due = this.#probes.find(snapshot, snapshot.probes, payment);
    if (!due || (await repository.read(name)).attempts.length > 0) return undefined;
    return (await health.claimProbe(due.id)) ? due.id : undefined;
  }

  /** Without the store, a payment's past is known only if it has none, or if all of it is in the backlog. */
  async #routeOffline(
    name: PaymentName,
    payment: CheckedPayment,
    followUpAt: number | undefined,
    cause?: unknown,
    unanswered?: PaymentChange,
  ): Promise<Decision> {
    const { availability, backlog, repository, snapshots } = this.#needs;
    // A caller may retry with `first` still set, so what this router knows of the payment overrides it.
    const isNew =
      payment.first && !backlog.has(name.key) && !repository.remembered(name.key)?.attempts.length;
    const record = backlog.recordOf(name.key) ?? (isNew ? emptyRecord(name) : undefined);
    const tried = unanswered?.command.type === "open" ? unanswered.command.attempt : undefined;
    const context = this.#context({ offline: backlog.offline, followUpAt });
    // The write that timed out may have been made, so its attempt is either handed out or withdrawn.
    const isKept =
      tried && isNew && !snapshots.capsOf(tried.channel)?.blocking(tried, backlog.offline.capShare);
    if (tried && !isKept) backlog.withdrawLater(name, unanswered!.after.revision);
    if (!record) {
      availability.refused++;
      throw unknownPast(payment, cause);
    }

    const command: RouteCommand = isKept
      ? { type: "open", attempt: { ...tried, inDoubt: true } }
      : nextAttempt(payment, record, context);
    try {
      await backlog.add(name, command, payment.createdAt);
    } catch (error) {
      availability.refused++;
      if (isKept) backlog.withdrawLater(name, unanswered!.after.revision);
      throw error;
    }
    return this.#handOut(payment, command, context);
  }

  #context({ refused, throttled, probe, offline, followUpAt }: Partial<RouteContext>): RouteContext {
    const { clock, snapshots, maxChannels } = this.#needs;
    const now = clock.now();
    return {
      snapshot: snapshots.current(now),
      now: Math.floor(now),
      maxChannels,
      refused,
      throttled,
      probe,
      offline,
      followUpAt,
    };
  }

  readonly #readGroups = async (groups: string[]): Promise<Map<string, number>[]> =>
    (await this.#needs.store.read({ documents: [], groups })).groups;

  #handOut(payment: Payment, { type, attempt }: RouteCommand, context: RouteContext): Decision {
    if (type === "open") this.#needs.selections.add(attempt.channel, 1);
    return decisionOf(payment, attempt, type === "repeat", context);
  }
}

function unknownPast({ id }: Payment, cause?: unknown): PaydrawError {
  const message =
    `Payment ${JSON.stringify(id)} may have been routed before, and the store cannot say. ` +
    "Use the decision saved on its order, or mark it `first: true` if it has never been routed.";
  return new PaydrawError("store_unavailable", message, { cause });
}
