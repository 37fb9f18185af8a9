import type { Channel, Table } from "../../src/table/types.js";
import { weightedChannels } from "../../src/table/weights.js";
import { typedBetween, withTyped } from "../editing/drafts.js";

type Row<Key extends string> = Partial<Record<Key, string | number>>;

/** A channel as its form holds it: the same keys, with figures as they were typed. */
export interface Draft
  extends Omit<
    Partial<Channel>,
    "weight" | "caps" | "rebates" | "maintenance" | "healthCheck" | "rateLimit"
  > {
  weight?: string | number;
  caps?: Row<"per" | "amount" | "count">[];
  rebates?: Row<"from" | "rate">[];
  maintenance?: Row<"from" | "to">[];
  rateLimit?: Row<"per" | "count">;
  healthCheck?: Row<"url" | "every">;
}

export interface DraftProps {
  draft: Draft;
  onChange(typed: Draft): void;
}

export interface ChannelEdit {
  /** Of the channel in the table, once it is there. */
  id: string | undefined;
  /** Only the keys that were touched. */
  typed: Draft;
  removing?: boolean;
  /** For a table that has none, which caps and hours need. */
  timezone?: string;
}

export function withChannelEdit(base: Table, edit: ChannelEdit | undefined): Table | undefined {
  if (!edit) return undefined;
  const { id, typed, removing, timezone = base.timezone } = edit;
  if (removing) return { ...base, channels: base.channels.filter((channel) => channel.id !== id) };
  const others = String(typed.weight ?? "").trim() ? weightedChannels(base) : base.channels;
  const channels =
    id === undefined
      ? [...others, withTyped({ id: "" }, typed)]
      : others.map((other) => (other.id === id ? withTyped(other, typed) : other));
  return withTyped({ ...base, channels }, { timezone });
}

export function channelEditOf(merged: Table, edit: ChannelEdit, live: Table): ChannelEdit {
  const id = edit.id ?? edit.typed.id?.trim();
  const [before, after] = [live, merged].map(({ channels }) => channels.find((channel) => channel.id === id));
  const timezone = merged.timezone === live.timezone ? undefined : merged.timezone;
  if (after) return { id: before?.id, typed: typedBetween(before, after), timezone };
  return id ? { id, typed: {}, removing: true } : edit;
}
