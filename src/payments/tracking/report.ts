import type { Clock } from "../../clock.js";
import { hasCode } from "../../errors.js";
import type { StoreAvailability } from "../../fleet/availability.js";
import { rerouteOf } from "../../routing/next-attempt.js";
import type { SnapshotCache } from "../../routing/snapshot-cache.js";
import { isWrongAmount, type ReportCommand, reportedAttempt } from "../apply-report.js";
import { nameOf } from "../name.js";
import { ACTION, stateAfter } from "../outcomes.js";
import { type PaymentName, type PaymentRecord, stateOf } from "../record.js";
import { checkReport } from "../schema.js";
import type { Advice, Report } from "../types.js";
import type { Backlog } from "./backlog.js";
import type { HistoryGuard } from "./history-guard.js";
import { lostAttemptOf } from "./lost-attempt.js";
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

/** Carries out `report`: it records an outcome, and says what to do next with the payment as a whole. */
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
          guard.mayHaveLostRecords() ? { ...command, ...this.#lostAttempt(name, report, record) } : command,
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
    const lost = reference ? undefined : this.#lostAttempt(name, report);
    const named = reference ? { ...report, reference } : report;
    const record = await backlog.add(name, { ...command, report: named, isFromBacklog: true, ...lost });
    if (record) return this.#advise(record, true);

    // The shop must not deliver on money that went back, or on an amount that is wrong or cannot be checked yet.
    const attempt = lost?.lostAttempt;
    if (attempt?.reversed) return { action: "query", degraded: true };
    const isUnchecked = !attempt || attempt.unrouted || isWrongAmount(attempt, report);
    if (report.outcome === "success" && (report.amount ?? report.currency) !== undefined && isUnchecked)
      return { action: "query", degraded: true };
    // Another router may have handed the attempt out too, so it counts as in doubt.
    return { action: ACTION[stateAfter(report.outcome, true)], degraded: true };
  }

  #lostAttempt(
    { key }: PaymentName,
    report: Report,
    stored?: PaymentRecord,
  ): ReturnType<typeof lostAttemptOf> {
    const { repository, snapshots, clock } = this.#needs;
    const remembered = repository.remembered(key);
    const now = Math.floor(clock.now());
    return lostAttemptOf(report, { key, remembered, stored, snapshot: snapshots.current(), now });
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
