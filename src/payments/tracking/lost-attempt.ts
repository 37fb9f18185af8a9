import type { RoutingSnapshot } from "../../routing/snapshot.js";
import { ownerOf, serves } from "../../table/merchants.js";
import { isCurrency } from "../../table/money.js";
import type { Channel } from "../../table/types.js";
import { type ReportCommand, reportedAttempt } from "../apply-report.js";
import { isAnotherMerchants } from "../name.js";
import type { Attempt, PaymentRecord } from "../record.js";
import { parseReference, referenceOf } from "../reference.js";
import type { Report } from "../types.js";

// A success means that money has moved, so it is recorded even if the store lacks its attempt. That happens after a
// loss of data, and while the attempt is still in another router's backlog.

/** What this router knows of the payment. */
interface Evidence {
  key: string;
  /** The record as this router last saw it. */
  remembered: PaymentRecord | undefined;
  /** The store's record. Undefined if the store cannot be asked. */
  stored: PaymentRecord | undefined;
  snapshot: RoutingSnapshot;
  now: number;
}

/** The attempt to record a success on, if the store turns out to lack it. */
export function lostAttemptOf(
  report: Report,
  evidence: Evidence,
): Pick<ReportCommand, "lostAttempt" | "owner"> {
  const { remembered, snapshot } = evidence;
  if (report.outcome !== "success" || (remembered && isAnotherMerchants(remembered, report))) return {};
  const lostAttempt =
    (remembered && reportedAttempt(remembered, report)) ?? unroutedAttempt(report, evidence);
  const channel = lostAttempt && snapshot.table.byId.get(lostAttempt.channel)?.channel;
  return { lostAttempt, owner: channel && ownerOf(channel) };
}

/** An attempt made from the report alone. Undefined if the store has it, or if it cannot have been this pool's. */
function unroutedAttempt(report: Report, { key, stored, snapshot, now }: Evidence): Attempt | undefined {
  if (stored && reportedAttempt(stored, report)) return undefined;
  const { signer, table, capDay } = snapshot;
  const { paymentId, merchant, reference, amount, currency } = report;
  const number = reference === undefined ? report.attempt : parseReference(reference).number;
  const referenceOn = (channel: string): string => referenceOf(signer, key, number ?? 1, channel);

  let channel = String(report.channel ?? "");
  if (reference !== undefined) {
    // A reference's signature covers its channel, so it shows both that the reference is ours and where it went.
    const { channels } = merchant === undefined ? table : table.forMerchant(merchant);
    channel = channels.find(({ id }) => referenceOn(id) === reference)?.id ?? "";
    // A router that started in an outage may sign with another secret, so without the store any signature is accepted.
    const needsSignature = stored !== undefined || (merchant !== undefined && paymentId === undefined);
    if (channel === "" && needsSignature) return undefined;
  }
  if (!couldHaveUsed(report, table.byId.get(channel)?.channel)) return undefined;
  return {
    channel,
    reference: reference ?? referenceOn(channel),
    at: now,
    day: capDay,
    expiresAt: now,
    ...(isCurrency(currency ?? "") && { amount, currency }),
    reported: [],
    unrouted: { reference, number, amount, currency },
  };
}

/** With no record and no id, a reference is known to be a merchant's only if its channel is that merchant's alone. */
function couldHaveUsed({ paymentId, merchant }: Report, channel: Channel | undefined): boolean {
  if (merchant === undefined || channel === undefined) return true;
  return paymentId === undefined ? ownerOf(channel) === merchant : serves(channel, merchant);
}
