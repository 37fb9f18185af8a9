import type { EventEmitter } from "node:events";
import type { Outcome, PaymentEvent, PaymentView } from "../payments/types.js";
import type { CapPeriod } from "../table/types.js";

export interface CapStatus {
  per: CapPeriod;
  /** Set for a cap on amount, whose figures are minor units; left out for a cap on count. */
  currency?: string;
  limit: number;
  /** Spent and reserved. */
  used: number;
}

interface AboutPayment {
  paymentId: string;
  merchant?: string;
}

/** Events that concern the whole fleet. Each is also written once to the log that `events()` reads. */
export interface FleetEvents {
  ejected: { channel: string; reason: string };
  recovered: { channel: string };
  /** `merchant` is whose channel it was at the time, unless it was shared. */
  capped: { channel: string; cap: CapStatus; merchant?: string };
  capExceeded: AboutPayment & { channel: string; cap: CapStatus };
  doublePayment: AboutPayment & { channels: string[] };
  /** A success was not recorded, since it was for another amount than its attempt. Both read like "19.99 CNY". */
  wrongAmount: AboutPayment & { channel: string; expected: string; paid: string };
  /** A record was deleted at the end of its retention, with an attempt still open on `channel`. */
  abandoned: AboutPayment & { channel: string };
  /** An operator gave an open attempt its outcome. */
  settledByHand: AboutPayment & { channel: string; outcome: Outcome; by: string };
  storeReset: { version: number };
}

export type FleetEvent = {
  [Type in keyof FleetEvents]: { type: Type; number: number; at: string } & FleetEvents[Type];
}[keyof FleetEvents];

/** What a warning is about. Unlike its message, this stays the same from one release to the next. */
export type WarningCode =
  | "store_problem"
  | "started_degraded"
  | "seed_ignored"
  | "table_not_restored"
  | "snapshot_unusable"
  | "state_dir_unusable"
  | "clock_skew"
  | "no_created_at"
  | "payment_abandoned"
  | "routed_twice"
  | "reports_dropped"
  | "backlog_left"
  | "background_failed"
  | "gateway_failed"
  | "callback_refused"
  | "on_paid_failed";

export type RouterEvents = { [Type in keyof FleetEvents]: [FleetEvents[Type]] } & {
  /** This router has committed a change to a payment. A deleted payment is shown as it last stood. */
  payment: [{ payment: PaymentView; events: PaymentEvent[] }];
  /** This router now draws from another table. */
  change: [{ version: number }];
  /** This router lost the store, or has it again. */
  degraded: [{ degraded: boolean; reason?: string }];
  /** With no listener, it goes to `process.emitWarning`. */
  warning: [{ code: WarningCode; message: string }];
};

/** Tells the caller's listeners what happens. */
export class Notifier {
  readonly counts: Record<keyof FleetEvents, number> = {
    ejected: 0,
    recovered: 0,
    capped: 0,
    capExceeded: 0,
    doublePayment: 0,
    wrongAmount: 0,
    abandoned: 0,
    settledByHand: 0,
    storeReset: 0,
  };
  #emitter: EventEmitter | undefined;
  /** Warnings and events from the start-up, which are held until the caller has had the chance to add listeners. */
  #early: (() => void)[] | undefined = [];

  connect(emitter: EventEmitter): void {
    const early = this.#early!;
    this.#emitter = emitter;
    this.#early = undefined;
    setImmediate(() => {
      for (const emit of early) emit();
    });
  }

  hasListener(type: keyof RouterEvents): boolean {
    return this.#emitter !== undefined && this.#emitter.listenerCount(type) > 0;
  }

  /** A listener that throws must not undo or hide a payment that is already recorded. */
  emit<Type extends keyof RouterEvents>(type: Type, ...event: RouterEvents[Type]): void {
    if (this.#early) {
      if (type === "storeReset") this.#early.push(() => this.emit(type, ...event));
      return;
    }
    if (type in this.counts) this.counts[type as keyof FleetEvents]++;
    try {
      this.#emitter!.emit(type, ...event);
    } catch (error) {
      process.emitWarning(`A listener for "${type}" threw: ${error}`, "PaydrawWarning");
    }
  }

  warn(code: WarningCode, message: string): void {
    if (this.#early) this.#early.push(() => this.warn(code, message));
    else if (this.hasListener("warning")) this.emit("warning", { code, message });
    else process.emitWarning(message, "PaydrawWarning", code);
  }
}
