import type { Cancel } from "../clock.js";
import type { PaymentView } from "../payments/types.js";
import type { Router } from "../router/types.js";
import type { Accounts } from "./accounts.js";
import type { Delivery } from "./delivery.js";
import type { Gateway } from "./gateway.js";
import {
  checkTime,
  deliveryTime,
  editNotes,
  isOurs,
  LEASE_MS,
  LONGEST_QUERY_WAIT_MS,
  nextCheckTime,
  unsettled,
} from "./notes.js";
import type { Orders } from "./orders.js";

const POLL_MS = 1_000;
const PAYMENTS_PER_POLL = 500;
/** A close, a cancel and a query. */
const CALLS_PER_CHECK = 3;

interface Needs {
  router: Router;
  accounts: Accounts;
  orders: Orders;
  delivery: Delivery;
  ordersPerSecond: number;
  /** Runs work that no caller waits for. It never rejects. */
  inBackground(work: Promise<unknown>): Promise<void>;
}

/** The channels of one account share its gateway. */
type Account = Gateway | undefined;

/**
 * Queries, closes and delivers the payments whose follow-up is due, once a second. All instances poll on the whole
 * second, so they choose the same orders of an account, and together stay within `ordersPerSecond`.
 */
export class FollowUps {
  readonly #needs: Needs;
  /** For each account, the latest time to which a check has been postponed. */
  readonly #lastTurns = new Map<Account, number>();
  #cancelTimer: Cancel | undefined;
  #isListing = false;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#schedule();
  }

  stop(): void {
    this.#cancelTimer?.();
  }

  /** The next poll does not wait for this one, so a slow account holds up no other. */
  #schedule(): void {
    const { clock } = this.#needs.router;
    const second = (Math.floor(clock.now() / POLL_MS) + 1) * POLL_MS;
    this.#cancelTimer = clock.after(second - clock.now(), () => {
      this.#schedule();
      // A timer that fires a moment early has just been set again for the same second.
      const mustWait = this.#isListing || clock.now() < second;
      return mustWait ? undefined : this.#needs.inBackground(this.#poll(second));
    });
  }

  async #poll(second: number): Promise<void> {
    this.#isListing = true;
    const due = await this.#listDue(second).finally(() => {
      this.#isListing = false;
    });
    const checks = new Map<Account, number>();
    await Promise.all(due.map((payment) => this.#needs.inBackground(this.#followUp(payment, checks))));
  }

  /** Leaves out the follow-ups that the shop's own code has set with `annotate`. */
  async #listDue(second: number): Promise<PaymentView[]> {
    const due: PaymentView[] = [];
    let after: string | undefined;
    do {
      const page = await this.#needs.router.followUps({ after, limit: PAYMENTS_PER_POLL });
      due.push(...page.payments.filter((it) => it.notes?.checkout || it.attempts.some(isOurs)));
      after = page.next;
    } while (after !== undefined && due.length < PAYMENTS_PER_POLL);
    return due.filter(({ followUpAt }) => Date.parse(followUpAt!) <= second);
  }

  async #followUp(listed: PaymentView, checks: Map<Account, number>): Promise<void> {
    const { router, accounts, delivery, ordersPerSecond } = this.#needs;
    const now = router.clock.now();
    let payment = listed;
    if (checkTime(listed, now) <= now) {
      const account = accounts.gateway(unsettled(listed)[0]!.channel);
      const count = (checks.get(account) ?? 0) + 1;
      checks.set(account, count);
      payment = await (count <= ordersPerSecond ? this.#check(listed) : this.#postpone(listed, account));
    } else if (deliveryTime(listed, now) > now) {
      // Nothing is due. Saving the notes unchanged sets the time of the next follow-up.
      ({ payment } = await editNotes(router, listed.attempts[0]!, () => true));
    }
    await delivery.deliverIfDue(payment);
  }

  async #check({ attempts: [first] }: PaymentView): Promise<PaymentView> {
    const { router, accounts, orders } = this.#needs;
    let leaseEnd: number | undefined;
    const claim = await editNotes(router, first!, (notes, payment, now) => {
      if (checkTime(payment, now) > now) return false;
      leaseEnd = now + LEASE_MS + CALLS_PER_CHECK * accounts.timeoutMs;
      notes.leaseEnd = leaseEnd;
    });
    if (!claim.isEdited) return claim.payment;
    await orders.check(claim.payment);
    const { payment } = await editNotes(router, first!, (notes, payment, now) => {
      if (notes.leaseEnd === leaseEnd) notes.leaseEnd = undefined;
      notes.checkAt = nextCheckTime(payment, now);
    });
    return payment;
  }

  /** Moves a check to a later time, so that one account's backlog does not crowd out the other accounts' orders. */
  async #postpone(listed: PaymentView, account: Account): Promise<PaymentView> {
    const { router, ordersPerSecond } = this.#needs;
    const now = router.clock.now();
    const last = this.#lastTurns.get(account) ?? now;
    // Most orders are paid before their postponed check, so the queue starts again rather than run hours ahead.
    const turn = (last > now && last < now + LONGEST_QUERY_WAIT_MS ? last : now) + POLL_MS / ordersPerSecond;
    this.#lastTurns.set(account, turn);
    const { payment } = await editNotes(router, listed.attempts[0]!, (notes, payment, now) => {
      if (checkTime(payment, now) > now) return false;
      notes.checkAt = turn;
    });
    return payment;
  }
}
