import type { Point } from "../../src/apps/server/series.js";
import type { DayRange, HoldoutResult, TotalsQuery } from "../../src/payments/reporting/types.js";
import type {
  PaymentLocator,
  PaymentPage,
  PaymentSearch,
  PaymentTraits,
  PaymentView,
  Settlement,
} from "../../src/payments/types.js";
import type {
  EditResult,
  Explanation,
  FleetEvent,
  HistoryEntry,
  Preview,
  Status,
} from "../../src/router/types.js";
import type { ChannelStatus, Table } from "../../src/table/types.js";
import { request, send } from "./request.js";

export interface Session {
  role: "read" | "route" | "admin";
  /** Set for a token that sees one merchant alone. */
  merchant?: string;
  timezone?: string;
  demo: boolean;
}

export interface AttentionCount {
  count: number;
  /** The service stopped counting. */
  more: boolean;
}

/** What a visitor of the demo can do to a channel. */
export type Trouble = "broken" | "blocked";

export type Metric = "actualShare" | "target" | "successRate" | "p95LatencyMs";

export interface VersionedTable {
  table: Table;
  version: number;
}

const paymentsPerPage = 25;

const query = (values: object): URLSearchParams =>
  new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );

const file = async (path: string): Promise<Blob> => (await send("GET", path, { isDownload: true })).blob();

export const api = {
  session: (): Promise<Session> => request("GET", "session"),
  status: (merchant?: string): Promise<Status> => request("GET", `status?${query({ merchant })}`),
  acceptLoss: (): Promise<Status> => request("POST", "accept-loss"),
  history: (before?: number): Promise<{ history: HistoryEntry[]; next?: number }> =>
    request("GET", `history?${query({ before })}`),
  events: (after: number): Promise<{ events: FleetEvent[] }> => request("GET", `events?after=${after}`),
  series: (after: number): Promise<{ points: Point[] }> => request("GET", `series?after=${after}`),

  async table(): Promise<VersionedTable> {
    const response = await send("GET", "table");
    // A proxy that compresses may have made the tag weak: W/"7".
    return { table: await response.json(), version: Number(response.headers.get("ETag")?.match(/\d+/)) };
  },
  tableAt: (version: number): Promise<Table> => request("GET", `table?version=${version}`),
  readSheet: (file: File, options: { encoding: string; keep: boolean; version: number }): Promise<Table> =>
    request("POST", `sheet?${query({ name: file.name, ...options })}`, { file }),
  preview: (table: Table): Promise<Preview> => request("POST", "preview", { json: table }),
  apply: (table: Table, ifVersion: number): Promise<EditResult> =>
    request("PUT", "table", { json: table, ifVersion }),
  setStatus: (id: string, status: ChannelStatus, ifVersion?: number): Promise<EditResult> =>
    request("PATCH", `channels/${encodeURIComponent(id)}`, { json: { status }, ifVersion }),
  rollback: (version: number, ifVersion: number): Promise<EditResult> =>
    request("POST", "rollback", { json: { version }, ifVersion }),

  explain: (payment: PaymentTraits): Promise<Explanation> => request("POST", "explain", { json: payment }),
  payment: (id: string, merchant: string | undefined): Promise<PaymentView> =>
    request("GET", `payment?${query({ id, merchant })}`),
  payments: (search: PaymentSearch): Promise<PaymentPage> =>
    request("GET", `payments?${query({ limit: paymentsPerPage, ...search })}`),
  paymentsCsv: (search: PaymentSearch): Promise<Blob> => file(`export?${query(search)}`),
  attention: (merchant: string | undefined): Promise<AttentionCount> =>
    request("GET", `attention?${query({ merchant })}`),
  settle: (settlement: Settlement): Promise<PaymentView> => request("POST", "settle", { json: settlement }),
  dismiss: (dismissal: PaymentLocator & { note?: string }): Promise<PaymentView> =>
    request("POST", "dismiss", { json: dismissal }),

  totals: async <Row>(asked: TotalsQuery): Promise<Row[]> =>
    (await request<{ totals: Row[] }>("GET", `totals?${query(asked)}`)).totals,
  totalsCsv: (asked: TotalsQuery): Promise<Blob> => file(`totals.csv?${query(asked)}`),
  holdout: (range: DayRange): Promise<HoldoutResult> => request("GET", `holdout?${query(range)}`),

  demo: (): Promise<Record<Trouble, string[]>> => request("GET", "demo"),
  setTrouble: (id: string, trouble: Trouble, on: boolean): Promise<Response> =>
    send("PUT", `demo/channels/${encodeURIComponent(id)}`, { json: { [trouble]: on } }),
};
