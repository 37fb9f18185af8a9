import { EventEmitter } from "node:events";
import type { Clock } from "../clock.js";
import { PaydrawError } from "../errors.js";
import type { EventLog } from "../fleet/event-log.js";
import { readHistory, tableAt } from "../fleet/history.js";
import type { SharedTable } from "../fleet/shared-table.js";
import type { FaultMonitor } from "../health/fault-monitor.js";
import { renderMetrics } from "../metrics/prometheus.js";
import { readHoldout } from "../payments/reporting/holdout.js";
import type { Reasons } from "../payments/reporting/reasons.js";
import { searchPayments } from "../payments/reporting/search.js";
import { readTotals, type Source } from "../payments/reporting/totals.js";
import type {
  DayRange,
  DayTotals,
  HoldoutResult,
  HourTotals,
  MonthTotals,
  TotalsQuery,
} from "../payments/reporting/types.js";
import { checkObservation, checkStatusOptions, checkTraits } from "../payments/schema.js";
import { execute } from "../payments/tracking/execute.js";
import { listPayments } from "../payments/tracking/lookup.js";
import type { RecordHandler } from "../payments/tracking/records.js";
import type { ReportHandler } from "../payments/tracking/report.js";
import type { PaymentRepository } from "../payments/tracking/repository.js";
import type {
  Advice,
  Annotation,
  ByHand,
  CallResult,
  Choice,
  Decision,
  Execution,
  Observation,
  Payment,
  PaymentLocator,
  PaymentPage,
  PaymentSearch,
  PaymentTraits,
  PaymentView,
  RefundRequest,
  Report,
  RouteOptions,
  Settlement,
} from "../payments/types.js";
import { type Chance, chancesOf, explain } from "../routing/explain.js";
import type { Mirror } from "../routing/mirror.js";
import type { Picker } from "../routing/picker.js";
import { liveShares } from "../routing/shares.js";
import type { PoolStore } from "../stores/store.js";
import { serves } from "../table/merchants.js";
import { patchChannel, withChannels, withoutChannel } from "../table/patch.js";
import { type ChannelInput, type ChannelPatch, parseEdit, type TableInput } from "../table/schema.js";
import type { Table } from "../table/types.js";
import { InFlightCalls } from "./in-flight.js";
import { type MetricSources, routerSeries } from "./metrics.js";
import { offlineOf, preview, type StatusSources, statusOf } from "./status.js";
import type {
  EditOptions,
  EditResult,
  Explanation,
  FleetEvent,
  HistoryEntry,
  HistoryPage,
  PageOptions,
  Preview,
  Router,
  RouterEvents,
  Status,
} from "./types.js";

interface Needs extends StatusSources, MetricSources {
  clock: Clock;
  store: PoolStore;
  reports: ReportHandler;
  records: RecordHandler;
  repository: PaymentRepository;
  reasons: Reasons;
  faults: FaultMonitor;
  mirror: Mirror;
  eventLog: EventLog;
  maxChannels: number;
  close(): Promise<void>;
}

/** The public face of a router: each method hands over to the part whose job it is. */
export class LiveRouter extends EventEmitter<RouterEvents> implements Router {
  readonly clock: Clock;
  readonly #needs: Needs;
  readonly #picker: Picker;
  readonly #calls = new InFlightCalls();
  #closed: Promise<void> | undefined;

  constructor(needs: Needs) {
    super();
    this.clock = needs.clock;
    this.#needs = needs;
    this.#picker = needs.picker;
    needs.notifier.connect(this as EventEmitter);
  }

  pick(payment?: PaymentTraits): Choice {
    return this.#picker.pick(payment);
  }

  route(payment: Payment, options?: RouteOptions): Promise<Decision> {
    return this.#calls.start(() => this.#needs.routes.route(payment, options));
  }

  report(report: Report): Promise<Advice> {
    return this.#calls.finish(() => this.#needs.reports.report(report));
  }

  execute<T>(
    payment: Payment,
    call: (decision: Decision) => CallResult<T> | Promise<CallResult<T>>,
  ): Promise<Execution<T>> {
    const { clock, maxChannels, reports } = this.#needs;
    // A provider's answer is never turned away for load, since only this call knows it.
    const needs = { clock, maxChannels, route: this.route.bind(this), report: reports.report.bind(reports) };
    return this.#calls.track(() => execute(needs, payment, call));
  }

  refund(refund: RefundRequest, options?: { dryRun?: boolean }): Promise<PaymentView> {
    return this.#calls.finish(() => this.#needs.records.refund(refund, options));
  }

  settle(settlement: Settlement): Promise<PaymentView> {
    return this.#calls.finish(() => this.#needs.records.settle(settlement));
  }

  dismiss(payment: PaymentLocator & ByHand): Promise<PaymentView> {
    return this.#calls.finish(() => this.#needs.records.dismiss(payment));
  }

  annotate(
    payment: string | PaymentLocator,
    change: (payment: PaymentView) => Annotation | undefined,
  ): Promise<PaymentView> {
    return this.#calls.finish(() => this.#needs.records.annotate(payment, change));
  }

  observe(observation: Observation): void {
    const { snapshots, learning, clock, outcomes, faults } = this.#needs;
    const { channel: given, outcome, latencyMs, ...payment } = checkObservation(observation);
    const channel = String(given);
    const now = clock.now();
    const known = snapshots.current(now).table.byId.get(channel);
    if (!known || (payment.merchant !== undefined && !serves(known.channel, payment.merchant))) {
      throw new PaydrawError("unknown_channel", `The table has no channel ${JSON.stringify(channel)}.`);
    }
    outcomes.add(channel, outcome);
    // The statistics learn which channels compete only from a draw being weighed, so one is weighed here.
    if (known.channel.merchant) liveShares(snapshots.current(now), payment.merchant)(known);
    else snapshots.pickWeights();
    learning.observe(channel, payment, outcome, latencyMs);
    faults.observe(channel, outcome);
  }

  explain(payment?: PaymentTraits): Explanation {
    return this.#lookAhead(explain, payment);
  }

  chances(payment?: PaymentTraits): Chance[] {
    return this.#lookAhead(chancesOf, payment);
  }

  status(options?: { merchant?: string }): Status {
    return statusOf(this.#needs, options && checkStatusOptions(options).merchant);
  }

  async metrics(): Promise<string> {
    return renderMetrics(routerSeries(this.#needs, statusOf(this.#needs, undefined, { byMethod: false })));
  }

  async payment(payment: string | PaymentLocator): Promise<PaymentView> {
    const { records, reasons, table } = this.#needs;
    return reasons.addTo(await records.lookUp(payment), table.held);
  }

  payments(search: PaymentSearch = {}): Promise<PaymentPage> {
    const { store, repository, table, clock } = this.#needs;
    return searchPayments(
      { store, repository, now: clock.now(), timezone: table.held.table.timezone },
      search,
    );
  }

  openPayments({ after, limit, overdue }: PageOptions & { overdue?: boolean } = {}): Promise<PaymentPage> {
    return this.payments({ after, limit, overdue, open: true });
  }

  followUps(page: PageOptions = {}): Promise<PaymentPage> {
    return listPayments(this.#needs.store, { order: "followUpAt", to: Math.floor(this.clock.now()) }, page);
  }

  totals(query?: TotalsQuery & { per?: "day" }): Promise<DayTotals[]>;
  totals(query: TotalsQuery & { per: "month" }): Promise<MonthTotals[]>;
  totals(query: TotalsQuery & { per: "hour" }): Promise<HourTotals[]>;
  totals(query: TotalsQuery): Promise<DayTotals[] | MonthTotals[] | HourTotals[]>;
  totals(query: TotalsQuery = {}): Promise<DayTotals[] | MonthTotals[] | HourTotals[]> {
    return readTotals(this.#reportSource(), query);
  }

  holdout(range: DayRange = {}): Promise<HoldoutResult> {
    return readHoldout(this.#reportSource(), range);
  }

  events(after = 0): Promise<FleetEvent[]> {
    return this.#needs.eventLog.read(after);
  }

  table(): Table {
    return copyOf(this.#needs.table.held.table);
  }

  async apply(table: TableInput, options?: EditOptions): Promise<EditResult> {
    const checked = parseEdit(table, this.#needs.table.held.table);
    return this.#edit({ action: "apply" }, () => checked, options);
  }

  updateChannel(id: string | number, patch: ChannelPatch, options?: EditOptions): Promise<EditResult> {
    return this.#edit({ action: "update" }, ({ table }) => patchChannel(table, id, patch), options);
  }

  addChannels(channels: ChannelInput | readonly ChannelInput[], options?: EditOptions): Promise<EditResult> {
    return this.#edit({ action: "update" }, ({ table }) => withChannels(table, channels), options);
  }

  removeChannel(id: string | number, options?: EditOptions): Promise<EditResult> {
    return this.#edit({ action: "update" }, ({ table }) => withoutChannel(table, id), options);
  }

  rollback(version: number, options?: EditOptions): Promise<EditResult> {
    return this.#edit(
      { action: "rollback", rolledBackTo: version },
      (live) => tableAt(this.#needs.store, live, version),
      options,
    );
  }

  history(page: HistoryPage = {}): Promise<HistoryEntry[]> {
    return readHistory(this.#needs.store, page);
  }

  async tableAt(version: number): Promise<Table> {
    const { store, table } = this.#needs;
    await table.refresh();
    return copyOf(await tableAt(store, table.held, version));
  }

  preview(table: TableInput): Preview {
    return preview(this.#needs, parseEdit(table, this.#needs.table.held.table));
  }

  acceptLoss(): Promise<void> {
    return this.#needs.losses.acceptLoss();
  }

  close(): Promise<void> {
    this.#closed ??= this.#calls.close().then(this.#needs.close);
    return this.#closed;
  }

  #lookAhead<T>(look: (...draw: Parameters<typeof explain>) => T, payment: PaymentTraits | undefined): T {
    const { snapshots } = this.#needs;
    if (payment === undefined) return look(snapshots.current(), undefined);
    const offline = offlineOf(this.#needs);
    return look(snapshots.current(), checkTraits(payment), { offline, now: this.clock.now() });
  }

  #reportSource(): Source {
    const { store, table, snapshots } = this.#needs;
    return { store, live: table.held, today: snapshots.current().day };
  }

  /** Once an edit is acknowledged, the Redis List shows it too. */
  async #edit(...edit: Parameters<SharedTable["edit"]>): Promise<EditResult> {
    const result = await this.#needs.table.edit(...edit);
    await this.#needs.mirror.show();
    return result;
  }
}

/** A table is plain JSON, and this is several times quicker on it than `structuredClone`. */
function copyOf(table: Table): Table {
  return JSON.parse(JSON.stringify(table));
}
