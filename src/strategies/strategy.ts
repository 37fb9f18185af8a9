import type { PaymentTraits } from "../payments/types.js";
import type { Table } from "../table/types.js";
import type { Learned } from "./statistics/statistics.js";

/** One step from a base weight to a live one. */
export interface Factor {
  name: string;
  value: number;
  /** The measurement behind it, in a few words. */
  detail?: string;
}

/** Amounts are minor units of `currency`, and rates are fractions. */
export interface RebateStatus {
  currency: string;
  volume: number;
  /** The volume at the month's end, at the present pace. */
  forecast: number;
  /** Of the highest tier reached; 0 for none. */
  rate: number;
  next?: { from: number; rate: number; reachable: boolean };
}

/** The channels left to choose among. */
export interface Candidates {
  count: number;
  /** Places in `table.channels`, rising. */
  indexes: number[];
  /** Each above 0: the table's weight, or the rule's. */
  weights: number[];
}

/** Turns base weights into live ones, for one table. It draws nothing. */
export interface Strategy {
  /**
   * Replaces `candidates.weights` with live weights, each above 0. This is on the path of every payment. It notes the
   * payment as part of the traffic, unless it `isHypothetical`.
   */
  weigh(candidates: Candidates, payment: PaymentTraits | undefined, isHypothetical?: boolean): void;
  /** For each candidate, the factors by which `weigh` multiplies its base weight. It notes nothing. */
  explain(candidates: Candidates, payment: PaymentTraits | undefined): Factor[][];
  /** What is known of a channel, for `explain`. With a payment, only the findings that bear on it. */
  learned(index: number, payment: PaymentTraits | undefined): Learned;
  /** What to keep on an attempt of the payment's attributes, so that any router can learn from its outcome. */
  featuresOf(payment: PaymentTraits): string | undefined;
  rebate(index: number): RebateStatus | undefined;
  /** May hold back a probe of an ejected channel that is due. Left out: none is held back. */
  isWorthProbing?(index: number): boolean;
}

/** What a strategy may ask of the router. */
export interface StrategyContext {
  table: Table;
  /** The month that `now` is in, in the table's time zone, in milliseconds since 1970. */
  month(): { start: number; end: number };
  /** A channel's successful volume this month, in minor units, as last seen in the store. */
  volume(channel: string, currency: string): number;
}
