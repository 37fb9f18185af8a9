import type { Clock } from "../clock.js";
import type { EventLog } from "../fleet/event-log.js";
import type { Notifier } from "../fleet/events.js";
import type { OutcomeCounts } from "../metrics/outcomes.js";
import { aboutPayment, attemptOf } from "../payments/record.js";
import { viewOf } from "../payments/tracking/lookup.js";
import type { Subscriber } from "../payments/transition.js";
import { HOUR_MS } from "../table/calendar.js";
import { formatMoney, isCurrency } from "../table/money.js";

export function countOutcomes(counts: OutcomeCounts): Subscriber {
  return ({ events }) => {
    for (const event of events) if (event.type === "answered") counts.add(event.channel, event.outcome);
  };
}

/** Tells operators of what may have cost somebody money, and of what was done about it by hand. */
export function alertOperators(notifier: Notifier, eventLog: EventLog, clock: Clock): Subscriber {
  let abandonedHour: number | undefined;

  return ({ before, after, events }, waitFor) => {
    for (const event of events) {
      if (event.type === "doublePayment") {
        const alert = { ...aboutPayment(after), channels: [...event.channels] };
        const logged = eventLog.logOnce(`${event.channels.length}:${after.key}`, "doublePayment", alert);
        waitFor(logged.then((isFirst) => isFirst && notifier.emit("doublePayment", alert)));
      } else if (event.type === "wrongAmount") {
        const { amount, currency } = attemptOf(after, event)!;
        const alert = {
          ...aboutPayment(after),
          channel: event.channel,
          expected: formatMoney({ amount: amount!, currency: currency! }),
          paid: isCurrency(event.currency) ? formatMoney(event) : `${event.amount} ${event.currency}`,
        };
        const logged = eventLog.logOnce(event.reference, "wrongAmount", alert);
        waitFor(logged.then((isFirst) => isFirst && notifier.emit("wrongAmount", alert)));
      } else if (event.type === "settledByHand") {
        const { channel, outcome, by, reference } = event;
        const entry = { ...aboutPayment(after), channel, outcome, by };
        notifier.emit("settledByHand", entry);
        waitFor(eventLog.logOnce(`${reference}:${outcome}`, "settledByHand", entry));
      } else if (event.type === "abandoned" && event === events.at(-1)) {
        const alert = { ...aboutPayment(before), channel: event.channel };
        notifier.emit("abandoned", alert);
        // A shop that never voids its unpaid orders abandons thousands, so the log and the warning get one an hour.
        const hour = Math.floor(clock.now() / HOUR_MS);
        if (hour === abandonedHour) return;
        abandonedHour = hour;
        notifier.warn(
          "payment_abandoned",
          `Payment ${JSON.stringify(alert.paymentId)} was still open at the end of its retention, and is forgotten. Report \`voided\` for orders that expire unpaid.`,
        );
        waitFor(eventLog.logOnce(`${hour}`, "abandoned", alert));
      }
    }
  };
}

/** Emits the router's `payment` event. */
export function tellCaller(notifier: Notifier): Subscriber {
  return ({ before, after, events }) => {
    if (after === before || !notifier.hasListener("payment")) return;
    const payment = viewOf(after.attempts.length > 0 ? after : before);
    notifier.emit("payment", { payment, events: events.map((event) => structuredClone(event)) });
  };
}
