import type { Clock } from "../../clock.js";
import { hasCode } from "../../errors.js";
import type { StoreAvailability } from "../../fleet/availability.js";
import { rerouteOf } from "../../routing/next-attempt.js";
import type { SnapshotCache } from "../../routing/snapshot-cache.js";
import { ownerOf, serves } from "../../table/merchants.js";
import { isCurrency } from "../../table/money.js";
import type { Channel } from "../../table/types.js";
import { isWrongAmount, type ReportCommand, reportedAttempt } from "../apply-report.js";
import { isAnotherMerchants, nameOf } from "../name.js";
import { ACTION, stateAfter } from "../outcomes.js";
import { type Attempt, type PaymentName, type PaymentRecord, stateOf } from "../record.js";
import { parseReference, referenceOf } from "../reference.js";
import { checkReport } from "../schema.js";
import type { Advice, Report } from "../types.js";
import type { Backlog } from "./backlog.js";
import type { HistoryGuard } from "./history-guard.js";
import type { PaymentRepository } from "./repository.js";

interface Needs {
  clock: Clock;
  availability: StoreAvailability;
  snapshots: SnapshotCache;
  repository: PaymentRepository;
  backlog: Backlog;
  guard: HistoryGuard;
  maxChannels: number;
}

/** `report`: records an outcome, and says what to do next with the payment as a whole. */
export class ReportHandler {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async report(input: Report): Promise<Advice> {
    const { availability, backlog, snapshots, repository, guard } = this.#needs;
    const report = checkReport(input);
    const name = nameOf(report, snapshots.table, "invalid_report");
    const command: ReportCommand = { type: "report", report, day: snapshots.current().day };
    if (availability.state === "down") return this.#reportOffline(name, command);
    try {
      if (backlog.has(name.key)) await backlog.replayOne(name.key);
      const { after } = await repository.commit(name, {
        commandFor: (record) =>
          guard.mayHaveLostRecords() ? { ...command, ...this.#lost(name, report, record) } : command,
      });
      return this.#advise(after, false);
    } catch (error) {
      // Just after an outage, an unknown payment may still be in another router's backlog.
      const mayYetCome = guard.mayBeInBacklog() && hasCode(error, "unknown_payment");
      if (!mayYetCome && !hasCode(error, "store_unavailable")) throw error;
      return this.#reportOffline(name, command);
    }
  }

  async #reportOffline(name: PaymentName, command: ReportCommand): Promise<Advice> {
    const { backlog } = this.#needs;
    const { report } = command;
    const known = backlog.recordOf(name.key);
    // Another router's attempts may join the record before this is replayed, so the attempt is named exactly.
    const reference = known && reportedAttempt(known, report)?.reference;
    const lost = reference ? undefined : this.#lost(name, report);
    const named = reference ? { ...report, reference } : report;
    const record = await backlog.add(name, { ...command, report: named, isLate: true, ...lost });
    if (record) return this.#advise(record, true);

    // The shop must not deliver on an amount that is wrong, or that cannot be checked yet.
    const attempt = lost?.lostAttempt;
    const isUnchecked = !attempt || attempt.unrouted || isWrongAmount(attempt, report);
    if (report.outcome === "success" && (report.amount ?? report.currency) !== undefined && isUnchecked)
      return { action: "query", degraded: true };
    // Another router may have handed the attempt out too.
    return { action: ACTION[stateAfter(report.outcome, true)], degraded: true };
  }

  #lost(
    name: PaymentName,
    report: Report,
    stored?: PaymentRecord,
  ): Pick<ReportCommand, "lostAttempt" | "owner"> {
    const lostAttempt = this.#lostAttempt(name, report, stored);
    const channel = lostAttempt && this.#needs.snapshots.current().table.byId.get(lostAttempt.channel);
    return { lostAttempt, owner: channel && ownerOf(channel.channel) };
  }

  /** Money has moved, so a success is recorded even if its attempt is not. This is all that is known of that attempt. */
  #lostAttempt({ key }: PaymentName, report: Report, stored?: PaymentRecord): Attempt | undefined {
    if (report.outcome !== "success") return undefined;
    const remembered = this.#needs.repository.remembered(key);
    if (remembered && isAnotherMerchants(remembered, report)) return undefined;
    const known = remembered && reportedAttempt(remembered, report);
    if (known) return known;
    if (stored && reportedAttempt(stored, report)) return undefined;

    const { signer, table, capDay } = this.#needs.snapshots.current();
    const { reference, amount, currency } = report;
    const number = reference === undefined ? report.attempt : parseReference(reference).number;
    const referenceOn = (channel: string): string => referenceOf(signer, key, number ?? 1, channel);
    const { channels } = report.merchant === undefined ? table : table.forMerchant(report.merchant);
    // A reference is signed with its channel, so it shows both that it is ours and where it went.
    const signed = reference && channels.find(({ id }) => referenceOn(id) === reference)?.id;
    // One that was made in an outage may be signed with another secret. Without the store it has to be believed.
    const isBelieved = !stored && (report.merchant === undefined || report.paymentId !== undefined);
    const channel =
      reference === undefined ? String(report.channel ?? "") : (signed ?? (isBelieved ? "" : undefined));
    if (channel === undefined || !couldHaveUsed(report, table.byId.get(channel)?.channel)) return undefined;
    const at = Math.floor(this.#needs.clock.now());
    return {
      channel,
      reference: reference ?? referenceOn(channel),
      at,
      day: capDay,
      expiresAt: at,
      ...(isCurrency(currency ?? "") && { amount, currency }),
      reported: [],
      unrouted: { reference, number, amount, currency },
    };
  }

  #advise(record: PaymentRecord, degraded: boolean): Advice {
    const { snapshots, backlog, maxChannels } = this.#needs;
    const action = ACTION[stateOf(record)];
    if (action !== "retry") return { action, degraded };
    const context = {
      snapshot: snapshots.current(),
      maxChannels,
      offline: degraded ? backlog.offline : undefined,
    };
    return { action: rerouteOf(record, context) === "possible" ? "retry" : "stop", degraded };
  }
}

/** With the record gone, only a channel that is the merchant's alone shows that a bare reference is that merchant's. */
function couldHaveUsed({ paymentId, merchant }: Report, channel: Channel | undefined): boolean {
  if (merchant === undefined || channel === undefined) return true;
  return paymentId === undefined ? ownerOf(channel) === merchant : serves(channel, merchant);
}
