import { DAY_MS } from "../../clock.js";
import type { Outcome } from "../../payments/outcomes.js";
import { type Attempt, type CapKind, isOpen, isPaid, type PaymentRecord } from "../../payments/record.js";
import { keyOf, referenceOf, type Signer } from "../../payments/reference.js";
import type { OldPayment } from "./old-pool.js";

// A record of format 1 is "1", then a row for each attempt, with ";" between rows and "|" between fields.
// Texts are percent-encoded, and times are in base 36. So is one field of bits, which holds, from the lowest:
// the outcome (3), the fault (2), whether it is in doubt, whether it is a probe, and a bit for each reservation.

const OUTCOMES = [
  undefined,
  "pending",
  "unknown",
  "failed",
  "payer_error",
  "declined",
  "voided",
  "success",
] as const;
const FAULTS = [undefined, "unknown", "failed"] as const;
const CAP_KINDS: CapKind[] = ["day:count", "day:amount", "month:count", "month:amount"];

/** How long format 1 kept an open payment by default. */
export const OPEN_MS = 16 * DAY_MS;

export function recordOf({ id, text, until }: OldPayment, signer: Signer, settledMs: number): PaymentRecord {
  const key = keyOf(id);
  const [, ...rows] = text.split(";");
  const attempts = rows.map((row, place) =>
    attemptOf(row, (channel) => referenceOf(signer, key, place + 1, channel)),
  );

  // An order within the retention that has no record counts as new. The disk's retention is now longer, so records must
  // be too.
  const lastAt = Math.max(...attempts.map(({ at }) => at));
  const keepMs = attempts.some(isOpen) ? Math.max(OPEN_MS, attempts.some(isPaid) ? settledMs : 0) : settledMs;
  const keepUntil = Math.max(until, lastAt + keepMs, ...attempts.map(({ expiresAt }) => expiresAt));

  // Format 1 stored an expiry only with a reservation. Any other open order counts as payable for as long as it is
  // kept.
  const withExpiry = (attempt: Attempt): Attempt =>
    isOpen(attempt) && !attempt.reserved ? { ...attempt, expiresAt: keepUntil } : attempt;
  return { key, id, attempts: attempts.map(withExpiry), revision: 1, keepUntil };
}

function attemptOf(row: string, referenceFor: (channel: string) => string): Attempt {
  const [channel, day, timeOfDay, packed, heldFor, amount, currency, method, country, lists] = row
    .split("|")
    .map((field) => decodeURIComponent(field) || undefined);
  const at = base36(day) * DAY_MS + base36(timeOfDay);
  const bits = base36(packed);
  const reported = new Set<Outcome | undefined>([FAULTS[(bits >> 3) & 3], OUTCOMES[bits & 7]]);
  const reserved = CAP_KINDS.filter((_, place) => (bits >> (7 + place)) & 1);
  const [attributes, channels] = JSON.parse(lists ?? "[]");
  return {
    channel: channel!,
    reference: referenceFor(channel!),
    at,
    day: base36(day),
    expiresAt: at + base36(heldFor),
    reserved: reserved.length > 0 ? reserved : undefined,
    reported: [...reported].filter((outcome) => outcome !== undefined),
    inDoubt: (bits & 32) !== 0 || undefined,
    probe: (bits & 64) !== 0 || undefined,
    amount: amount === undefined ? undefined : Number(amount),
    currency,
    method,
    country,
    attributes: attributes ?? undefined,
    channels: channels ?? undefined,
  };
}

function base36(field = "0"): number {
  return Number.parseInt(field, 36);
}
