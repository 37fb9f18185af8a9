import type { PaymentView } from "../payments/types.js";
import type { Router } from "../router/types.js";
import { deliveryTime, editNotes, LEASE_MS, notesOf, retryTime, unsettled } from "./notes.js";
import type { CheckoutOptions } from "./types.js";
import type { Warnings } from "./warnings.js";

/** Runs `onPaid` at least once for each paid payment, on one instance at a time. */
export class Delivery {
  readonly #router: Router;
  readonly #onPaid: CheckoutOptions["onPaid"];
  readonly #warnings: Warnings;

  constructor(router: Router, onPaid: CheckoutOptions["onPaid"], warnings: Warnings) {
    this.#router = router;
    this.#onPaid = onPaid;
    this.#warnings = warnings;
  }

  async deliverIfDue(payment: PaymentView): Promise<void> {
    const now = this.#router.clock.now();
    const claimed = deliveryTime(payment, now) <= now ? await this.claim(payment.attempts[0]!) : undefined;
    if (claimed) await this.deliver(claimed);
  }

  /** Takes the lease on a delivery that is due. If this instance then dies, another delivers when the lease ends. */
  async claim(attempt: { reference: string }): Promise<PaymentView | undefined> {
    const { payment, isEdited } = await editNotes(this.#router, attempt, (notes, payment, now) => {
      if (deliveryTime(payment, now) > now) return false;
      // Any other order of a paid payment is closed at once.
      if (notes.deliverAt === undefined && unsettled(payment).length > 0) notes.checkAt = now;
      notes.deliverAt = now + LEASE_MS;
    });
    return isEdited ? payment : undefined;
  }

  async deliver(claimed: PaymentView): Promise<void> {
    const paid = claimed.attempts.find(({ outcome }) => outcome === "success")!;
    const { deliverAt } = notesOf(claimed);
    const { reference, answeredAt } = paid;
    try {
      await this.#onPaid(claimed);
    } catch (error) {
      const cause = error instanceof Error ? error.message : error;
      this.#warnings.warn(
        "on_paid_failed",
        "onPaid threw, and will run again",
        `payment ${JSON.stringify(claimed.id)}: ${cause}`,
      );
      await editNotes(this.#router, { reference }, (notes, _payment, now) => {
        if (notes.deliverAt !== deliverAt) return false;
        notes.deliverAt = retryTime(Date.parse(answeredAt!), now);
      });
      return;
    }
    await editNotes(this.#router, { reference }, (notes) => {
      notes.delivered = true;
    });
  }
}
