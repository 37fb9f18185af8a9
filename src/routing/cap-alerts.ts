import type { EventLog } from "../fleet/event-log.js";
import type { CapStatus, Notifier } from "../fleet/events.js";
import { MEANING } from "../payments/outcomes.js";
import { type Attempt, aboutPayment, attemptOf } from "../payments/record.js";
import type { PaymentChange, WaitFor } from "../payments/transition.js";
import { dayName, monthName } from "../table/calendar.js";
import { ownerOf } from "../table/merchants.js";
import { describeCap } from "./caps.js";
import type { SnapshotCache } from "./snapshot-cache.js";

/** A cap on amount is seldom filled to the cent, so it counts as reached if it is this full and refuses a payment. */
const NEARLY_FULL = 0.9;

/** Raises `capped` once for a cap and period, and `capExceeded` for each success that passes one. */
export class CapAlerts {
  readonly #snapshots: SnapshotCache;
  readonly #notifier: Notifier;
  readonly #eventLog: EventLog;
  /** For each cap, the period and limit last announced. */
  readonly #announced = new Map<string, string>();

  constructor(snapshots: SnapshotCache, notifier: Notifier, eventLog: EventLog) {
    this.#snapshots = snapshots;
    this.#notifier = notifier;
    this.#eventLog = eventLog;
  }

  /** Checks the caps of each channel whose counters a change has moved. */
  committed({ before, after, events }: PaymentChange, waitFor: WaitFor): void {
    for (const event of events) {
      // An attempt that stays open moves no counter.
      if (!("channel" in event) || (event.type === "answered" && MEANING[event.outcome].state === "open"))
        continue;
      const { channel, reference } = event;
      const caps = this.#snapshots.capsOf(channel);
      if (!caps) continue;
      const isSuccess = event.type === "answered" && event.outcome === "success";
      const exceeded = isSuccess ? caps.exceededBy(attemptOf(before, event) ?? attemptOf(after, event)!) : [];
      for (const cap of exceeded) {
        const alert = { channel, cap, ...aboutPayment(after) };
        this.#notifier.emit("capExceeded", alert);
        waitFor(this.#eventLog.logOnce(`${describeCap(cap)}:${reference}`, "capExceeded", alert));
      }
      const full = this.#snapshots.checkCaps(channel);
      if (full) waitFor(this.#announce(channel, full));
    }
  }

  /** The store had no room for this attempt. */
  async refused(attempt: Attempt): Promise<void> {
    const { channel } = attempt;
    const full = this.#snapshots.checkCaps(channel);
    const cap = full ?? this.#snapshots.capsOf(channel)?.blocking(attempt);
    if (cap && (full || cap.used >= NEARLY_FULL * cap.limit)) await this.#announce(channel, cap);
  }

  async #announce(channel: string, cap: CapStatus): Promise<void> {
    const { capDay, capHour, table } = this.#snapshots.current();
    const name = `${describeCap(cap)}:${channel}`;
    const periods = { hour: capHour, day: dayName(capDay), month: monthName(capDay) };
    const occasion = `${periods[cap.per]}:${cap.limit}`;
    if (this.#announced.get(name) === occasion) return;
    this.#announced.set(name, occasion);
    // The event outlives the table, in which the channel may pass to another merchant.
    const merchant = ownerOf(table.byId.get(channel)?.channel ?? {});
    const event = { channel, cap, ...(merchant !== undefined && { merchant }) };
    this.#notifier.emit("capped", event);
    await this.#eventLog.logOnce(`${occasion}:${name}`, "capped", event);
  }
}
