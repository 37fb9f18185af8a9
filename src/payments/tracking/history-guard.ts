import type { Clock } from "../../clock.js";
import { invalid, PaydrawError } from "../../errors.js";
import type { StoreAvailability } from "../../fleet/availability.js";
import type { Notifier } from "../../fleet/events.js";
import type { LossDetector } from "../../fleet/loss-detector.js";
import type { Membership } from "../../fleet/membership.js";
import { type PaymentRecord, stateOf } from "../record.js";
import type { CheckedPayment } from "../types.js";
import type { PaymentRepository, Retention } from "./repository.js";

const ACCEPT = "once you have checked the orders from before the loss, accept it (`paydraw accept-loss`)";

/** A shop's clock and the store's may differ by this much. A `createdAt` that is further ahead is wrong. */
const CLOCK_SKEW_MS = 60_000;
/** A time before 1973, on a clock that is past it, was given in seconds. */
const SECONDS_BELOW = 1e11;

interface Needs {
  clock: Clock;
  losses: LossDetector;
  availability: StoreAvailability;
  members: Membership;
  repository: PaymentRepository;
  notifier: Notifier;
  retention: Retention;
  /** The store can lose acknowledged writes in ordinary use. */
  isVolatile: boolean;
}

/** Refuses a new attempt unless the store would have a record of every earlier one. */
export class HistoryGuard {
  readonly #needs: Needs;
  #hasWarned = false;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Every payment routed from this time on is still on record. Undefined until this router has met the store. */
  trustedSince(): number | undefined {
    const { losses, members } = this.#needs;
    return losses.watermark && Math.max(losses.watermark.epoch.trustedSince, members.keptSince());
  }

  /** Whether a record that the store should still have may be missing. */
  mayHaveLostRecords(): boolean {
    const { clock, losses, retention } = this.#needs;
    const epoch = losses.watermark?.epoch;
    return epoch !== undefined && epoch.number > 0 && clock.now() - epoch.trustedSince < retention.openMs;
  }

  /** Whether a payment that the store lacks may have been routed in an outage, by a router that has yet to store it. */
  mayBeInBacklog({ createdAt }: Pick<CheckedPayment, "createdAt"> = {}): boolean {
    const { availability, members } = this.#needs;
    if (availability.degraded) return true;
    if (members.backlogUntil === undefined) return false;
    return createdAt === undefined || createdAt <= members.backlogUntil;
  }

  vouchFor(payment: CheckedPayment, record: PaymentRecord): void {
    const why = record.attempts.length === 0 ? this.#whyNotNew(payment, record) : this.#whyNotWhole(record);
    if (why !== undefined)
      throw new PaydrawError("history_lost", `Payment ${JSON.stringify(payment.id)} ${why}.`);
  }

  #whyNotNew({ first, createdAt }: CheckedPayment, { key }: PaymentRecord): string | undefined {
    const { clock, losses, repository } = this.#needs;
    // This router's own memory outweighs the caller's word.
    if (losses.isHistoryLost && (repository.remembered(key)?.keepUntil ?? 0) > clock.now())
      return `was routed before the store lost its record, and may have been paid. Use the decision saved on its order or, ${ACCEPT}`;
    if (first) return undefined;
    // A time in the future would pass for new whatever had been lost.
    if (createdAt === undefined || createdAt > clock.now() + CLOCK_SKEW_MS) {
      this.#warnOnce(
        createdAt === undefined ? "has neither `createdAt` nor `first`" : "has a `createdAt` in the future",
      );
      if (!losses.isHistoryLost) return undefined;
      return `has no record, but the store has lost data, so it may have been paid. Give its true \`createdAt\` or, ${ACCEPT}`;
    }
    const trusted = this.trustedSince()!;
    if (createdAt >= trusted) return undefined;
    if (createdAt < SECONDS_BELOW && trusted >= SECONDS_BELOW) {
      const message = `is ${new Date(createdAt).toISOString()}; give milliseconds since 1970`;
      throw invalid("invalid_payment", [{ field: "createdAt", message }]);
    }
    return (
      `has no record, but its createdAt, ${new Date(createdAt).toISOString()}, is before ${new Date(trusted).toISOString()}, ` +
      "and paydraw cannot tell whether older orders were paid. Use the decision saved on its order, or mark it `first: true` if it has never been routed"
    );
  }

  #whyNotWhole(record: PaymentRecord): string | undefined {
    const { losses } = this.#needs;
    if (!losses.isHistoryLost || (record.epoch ?? 0) >= losses.watermark!.epoch.number) return undefined;
    const state = stateOf(record);
    if (state === "paid" || state === "open") return undefined;
    return `is from before the store lost data, and a later attempt may be what was lost. Ask the providers whether it was paid and, ${ACCEPT}`;
  }

  #warnOnce(what: string): void {
    if (this.#hasWarned || !this.#needs.isVolatile) return;
    this.#hasWarned = true;
    this.#needs.notifier.warn(
      "no_created_at",
      `A payment ${what}. If the store ever loses data, such payments are refused until an operator accepts the loss. Pass the time at which the order was made.`,
    );
  }
}
