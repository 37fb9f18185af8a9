import type { EventEmitter } from "node:events";
import type { Clock } from "../clock.js";
import type { CapStatus, FleetEvent, FleetEvents, RouterEvents, WarningCode } from "../fleet/events.js";
import type { HistoryEntry, HistoryPage } from "../fleet/history.js";
import type { EditOptions, EditResult } from "../fleet/shared-table.js";
import type { HealthCheck } from "../health/active-checks.js";
import type {
  DayRange,
  DayTotals,
  HoldoutResult,
  HourTotals,
  MonthTotals,
  TotalsQuery,
} from "../payments/reporting/types.js";
import type { PageOptions } from "../payments/tracking/lookup.js";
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
import type { ChannelState } from "../routing/channel-state.js";
import type { Chance, ChannelExplanation, Explanation } from "../routing/explain.js";
import type { Store } from "../stores/store.js";
import type { Measured } from "../strategies/statistics/statistics.js";
import type { RebateStatus } from "../strategies/strategy.js";
import type { TableChange } from "../table/changes.js";
import type { ChannelInput, ChannelPatch, TableInput } from "../table/schema.js";
import type { StrategyName, Table } from "../table/types.js";

export type {
  CapStatus,
  Chance,
  ChannelExplanation,
  ChannelState,
  EditOptions,
  EditResult,
  Explanation,
  FleetEvent,
  FleetEvents,
  HistoryEntry,
  HistoryPage,
  PageOptions,
  RouterEvents,
  WarningCode,
};

export interface RouterOptions {
  /** Used only if the store has no table yet. To change the live table, call `apply`. */
  table?: TableInput;
  /** Where the table and the payments are kept. Default: this process's memory. */
  store?: Store;
  pool?: string;
  /** Default: the store's clock if it has one, and otherwise the system's. */
  clock?: Clock;
  /** The folder where decisions and reports wait while the store is down. Default: the user's state folder. */
  stateDir?: string;
  /** Keeps the last table seen, to start from while the store is down. */
  snapshotFile?: string;
  /** `route` draws from a hash of the payment's id and this. Default: `PAYDRAW_SECRET`, or one that the store keeps. */
  secret?: string;
  /** Checks each channel every 5 s in place of its `healthCheck` URL. False: this router checks nothing. */
  healthCheck?: false | HealthCheck;
  /** How many channels may fail one payment before it stops. Default 3. */
  maxChannels?: number;
  /** How long records are kept. Default: 4 days once settled (400 on disk and in SQL), and 16 past `expiresAt` while open. */
  retention?: { settledMs?: number; openMs?: number };
}

export interface Router extends EventEmitter<RouterEvents> {
  /** This router's source of time and timers. */
  readonly clock: Clock;

  /** Draws a channel by weight. It records nothing, and reserves nothing against a cap. */
  pick(payment?: PaymentTraits): Choice;
  /** Chooses a payment's channel, records it, and reserves it against caps. An open attempt is given again. */
  route(payment: Payment, options?: RouteOptions): Promise<Decision>;
  report(report: Report): Promise<Advice>;
  /** Routes, calls and reports, moving on to the next channel only while that is safe. */
  execute<T>(
    payment: Payment,
    call: (decision: Decision) => CallResult<T> | Promise<CallResult<T>>,
  ): Promise<Execution<T>>;
  /** Records a refund that the shop has made, once for each id. `dryRun` only checks that it could be recorded. */
  refund(refund: RefundRequest, options?: { dryRun?: boolean }): Promise<PaymentView>;
  /** Gives an open attempt the outcome that an operator has found at the provider, and records who did. */
  settle(settlement: Settlement): Promise<PaymentView>;
  /** Marks what needs attention in a payment as dealt with, and records who did. */
  dismiss(payment: PaymentLocator & ByHand): Promise<PaymentView>;
  /** Keeps the caller's own notes with a payment. `change` runs again if the payment changes first, and may give undefined to change nothing. */
  annotate(
    payment: string | PaymentLocator,
    change: (payment: PaymentView) => Annotation | undefined,
  ): Promise<PaymentView>;
  observe(observation: Observation): void;
  explain(payment?: PaymentTraits): Explanation;
  /** The channels that such a payment could go to first, each with its chance. */
  chances(payment?: PaymentTraits): Chance[];

  /** With a merchant: only the channels that it may use, with their shares of its payments. */
  status(options?: { merchant?: string }): Status;
  /** Prometheus text. */
  metrics(): Promise<string>;
  /** Fails with `unknown_payment`. */
  payment(payment: string | PaymentLocator): Promise<PaymentView>;
  /** A page of the payments that pass every filter, oldest first. */
  payments(search?: PaymentSearch): Promise<PaymentPage>;
  /** Those with an open attempt, oldest first. `overdue`: only where that attempt has expired. */
  openPayments(page?: PageOptions & { overdue?: boolean }): Promise<PaymentPage>;
  /** Those whose `followUpAt` has come, earliest first. */
  followUps(page?: PageOptions): Promise<PaymentPage>;
  /** What each channel took, gave back and cost. Left out, the range is this month. */
  totals(query?: TotalsQuery & { per?: "day" }): Promise<DayTotals[]>;
  totals(query: TotalsQuery & { per: "month" }): Promise<MonthTotals[]>;
  totals(query: TotalsQuery & { per: "hour" }): Promise<HourTotals[]>;
  totals(query: TotalsQuery): Promise<DayTotals[] | MonthTotals[] | HourTotals[]>;
  /** What the strategy gained over the table's weights, on the orders first routed in these days. */
  holdout(range?: DayRange): Promise<HoldoutResult>;
  /** What happened anywhere in the fleet, oldest first, starting after the event numbered `after`. */
  events(after?: number): Promise<FleetEvent[]>;

  /** The table that this router draws from now. */
  table(): Table;
  apply(table: TableInput, options?: EditOptions): Promise<EditResult>;
  /** `null` removes a key. A weight set among weights derived from fees fixes the others at their derived values. */
  updateChannel(id: string | number, patch: ChannelPatch, options?: EditOptions): Promise<EditResult>;
  /** Adds one channel or several, as one version. It fails if an id is taken. */
  addChannels(channels: ChannelInput | readonly ChannelInput[], options?: EditOptions): Promise<EditResult>;
  /** It fails while a rule or the fallback names the channel. Its open attempts can still be reported. */
  removeChannel(id: string | number, options?: EditOptions): Promise<EditResult>;
  /** Makes an earlier table live again, as a new version. */
  rollback(version: number, options?: EditOptions): Promise<EditResult>;
  /** Newest first. */
  history(page?: HistoryPage): Promise<HistoryEntry[]>;
  /** The table as it was at a version that the history still has. */
  tableAt(version: number): Promise<Table>;
  /** What `apply` would do now, without doing it. */
  preview(table: TableInput): Preview;

  /** After the store has lost data, lets payments be routed again although their records may be missing. */
  acceptLoss(): Promise<void>;

  close(): Promise<void>;
}

export interface Status {
  pool: string;
  version: number;
  strategy: StrategyName;
  degraded: boolean;
  /** The `table` option differs from the store's table, and was ignored. */
  seedIgnored: boolean;
  /** Decisions and reports that wait for the store. */
  backlog: number;
  /** Payments that this router has refused in the present outage of the store. */
  refused: number;
  /** Every payment routed from this time on is on record. ISO 8601; left out until the store has been reached. */
  trustedSince?: string;
  /** The store has lost data, and nobody has accepted the loss. */
  historyLost: boolean;
  channels: ChannelReport[];
}

export interface ChannelReport extends Measured {
  id: string;
  name: string;
  merchant?: string[];
  provider?: string;
  fee?: string;
  state: ChannelState;
  /** In a few English words, for any state but `active`. */
  reason?: string;
  /** From the table, or derived from the fee. */
  weight: number;
  /** What `pick()` uses now, after strategy and health. */
  liveWeight: number;
  /**
   * The chance of `pick()` now, 0 to 1. For a channel that names merchants: in a draw for the first of them.
   * While the store is down, it and `liveWeight` are by the table's weights alone, as `route` then draws.
   */
  share: number;
  /** Where some channel's `accepts` names methods: this channel's share of each of those that it accepts. */
  methods?: MethodShare[];
  caps: CapStatus[];
  /** This month's successful volume, in minor units by currency. */
  volume: Record<string, number>;
  rebate?: RebateStatus;
}

export interface MethodShare {
  method: string;
  /** Its chance among the channels that accept the method, 0 to 1. Rules and the rest of `accepts` are left aside. */
  share: number;
  /** Its part of the method's traffic in the last minute. Left out if any of those channels takes another method too. */
  actualShare?: number;
}

export interface ShareChange {
  id: string;
  name: string;
  before: number;
  after: number;
  /** As in a channel's status: its chance among the channels that accept each method. */
  methods?: { method: string; before: number; after: number }[];
}

export interface Preview {
  /** The live version that this was worked out against. */
  version: number;
  changes: TableChange[];
  /** The chances in `pick()`, for the channels of either table. */
  shares: ShareChange[];
  /** Channels now in maintenance or disabled that would be active. */
  reopens: string[];
  /** Weights derived from fees would become fixed numbers. */
  fixesWeights: boolean;
}
