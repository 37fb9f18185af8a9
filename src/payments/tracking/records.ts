import { defaultAuthor } from "../../author.js";
import { invalid } from "../../errors.js";
import { limits } from "../../limits.js";
import { rerouteOf } from "../../routing/next-attempt.js";
import type { SnapshotCache } from "../../routing/snapshot-cache.js";
import { isAnotherMerchants, nameOf } from "../name.js";
import { attemptOf, type PaymentRecord, unknownPayment } from "../record.js";
import { checkDismissal, checkFollowUpTime, checkLocator, checkRefund, checkSettlement } from "../schema.js";
import { type Command, transition } from "../transition.js";
import type { Annotation, ByHand, PaymentLocator, PaymentView, RefundRequest, Settlement } from "../types.js";
import type { Backlog } from "./backlog.js";
import { viewOf } from "./lookup.js";
import type { PaymentRepository } from "./repository.js";

interface Needs {
  repository: PaymentRepository;
  backlog: Backlog;
  snapshots: SnapshotCache;
  maxChannels: number;
}

/** Looks up, refunds, settles, dismisses and annotates a payment that is on record. Every change needs the store. */
export class RecordHandler {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async lookUp(payment: string | PaymentLocator): Promise<PaymentView> {
    const { snapshots, backlog, repository, maxChannels } = this.#needs;
    const locator = locatorOf(payment);
    const name = nameOf(locator, snapshots.table, "invalid_payment");
    const record = located(backlog.recordOf(name.key) ?? (await repository.read(name)), locator);
    const view = viewOf(record);
    if (view.state === "free")
      view.reroute = rerouteOf(record, { snapshot: snapshots.current(), maxChannels });
    return view;
  }

  async refund(input: RefundRequest, { dryRun = false } = {}): Promise<PaymentView> {
    const refund = checkRefund(input);
    return this.#commit(refund, (record, day) => {
      const command: Command = { type: "refund", refund, day };
      if (!dryRun) return command;
      // A dry run throws what the refund would, and then commits a command that changes nothing.
      transition(record, command, 0);
      return { type: "annotate", annotation: undefined };
    });
  }

  async settle(input: Settlement): Promise<PaymentView> {
    const { by = defaultAuthor(), ...found } = checkSettlement(input);
    const settlement = { ...found, by };
    return this.#commit(settlement, (_, day) => ({ type: "settle", settlement, day }));
  }

  async dismiss(input: PaymentLocator & ByHand): Promise<PaymentView> {
    const { by = defaultAuthor(), note, ...locator } = checkDismissal(input);
    return this.#commit(locator, () => ({ type: "dismiss", by, note }));
  }

  async annotate(
    payment: string | PaymentLocator,
    change: (payment: PaymentView) => Annotation | undefined,
  ): Promise<PaymentView> {
    return this.#commit(locatorOf(payment), (record) => {
      const annotation = change(viewOf(record));
      return { type: "annotate", annotation: annotation && storable(annotation) };
    });
  }

  async #commit(
    locator: PaymentLocator,
    commandFor: (record: PaymentRecord, day: number) => Command,
  ): Promise<PaymentView> {
    const { snapshots, backlog, repository } = this.#needs;
    const name = nameOf(locator, snapshots.table, "invalid_payment");
    await backlog.replayOne(name.key);
    const { after } = await repository.commit(name, {
      commandFor: (record) => commandFor(located(record, locator), snapshots.current().day),
    });
    return viewOf(after);
  }
}

function locatorOf(payment: string | PaymentLocator): PaymentLocator {
  return checkLocator(typeof payment === "object" ? payment : { paymentId: payment });
}

function located(record: PaymentRecord, locator: PaymentLocator): PaymentRecord {
  const { paymentId, reference } = locator;
  const isFound = reference === undefined ? record.attempts.length > 0 : attemptOf(record, { reference });
  if (!isFound || isAnotherMerchants(record, locator)) throw unknownPayment(reference ?? paymentId!);
  return record;
}

/** The notes go through JSON, so that every store gives the same ones back. */
function storable({ notes, followUpAt }: Annotation): Annotation {
  const text = notes && JSON.stringify(notes);
  if (text && text.length > limits.notesLength)
    throw invalid("invalid_input", [
      { field: "notes", message: `must be at most ${limits.notesLength} characters as JSON` },
    ]);
  return { notes: text && JSON.parse(text), followUpAt: checkFollowUpTime(followUpAt) };
}
