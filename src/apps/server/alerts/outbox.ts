import { limits } from "../../../limits.js";
import type { FleetEvent } from "../../../router/types.js";

const FIRST_WAIT_MS = 1_000;
const LONGEST_WAIT_MS = 5 * 60_000;
/** With the growing waits between them, these tries span about a day. */
const MOST_TRIES = 300;

export const OUTBOX_FORMAT = 1;

export interface Delivery {
  event: FleetEvent;
  tries: number;
  dueAt: number;
}

/** The fleet's unsent alerts, as stored. Each keeps its own event, so it outlasts the event log. */
export interface Outbox {
  format: number;
  /**
   * The newest event that was queued. Its time tells it apart from an event with the same number in a log that
   * was reset.
   */
  seen?: { number: number; at: string };
  pending: Delivery[];
  /** No instance posts before this time, so that the fleet as a whole keeps to the receiver's rate limit. */
  quietUntil?: number;
}

/** Queues events to be sent now. If the queue passes its limit, the oldest are dropped. */
export function withEvents(outbox: Outbox, events: FleetEvent[]): Outbox {
  const fresh = events.map((event) => ({ event, tries: 0, dueAt: 0 }));
  return { ...outbox, pending: [...outbox.pending, ...fresh].slice(-limits.events) };
}

/**
 * What the next message may hold, from the alert that has waited longest. One that was refused goes alone,
 * so that it holds up no other.
 */
export function nextDue({ pending, quietUntil = 0 }: Outbox, now: number): Delivery[] {
  if (now < quietUntil) return [];
  const due = pending.filter(({ dueAt }) => dueAt <= now).sort((a, b) => a.dueAt - b.dueAt);
  return due[0]?.tries === 0 ? due.filter(({ tries }) => tries === 0) : due.slice(0, 1);
}

/** The delivery's next try, or none when it has had its last. */
export function retried({ event, tries }: Delivery, now: number): Delivery[] {
  if (tries + 1 >= MOST_TRIES) return [];
  return [{ event, tries: tries + 1, dueAt: now + Math.min(FIRST_WAIT_MS * 2 ** tries, LONGEST_WAIT_MS) }];
}

export function replacing(outbox: Outbox, sent: Delivery[], next: Delivery[]): Outbox {
  return { ...outbox, pending: [...next, ...outbox.pending.filter((other) => !sent.includes(other))] };
}
