import type { Channel, Table } from "../../src/table/types.js";
import { splitList, weightedChannels, withTyped } from "../editing/drafts.js";

type Row<Key extends string> = Partial<Record<Key, string | number>>;

/** A channel as its form holds it: the same keys, with lists of words as the text that was typed. */
export interface Draft extends Pick<Channel, "name" | "provider" | "fee" | "status" | "hours" | "share"> {
  id?: string;
  weight?: string | number;
  accepts?: Row<"method" | "currency" | "country"> & { amount?: Row<"min" | "max">[]; attributes?: object };
  caps?: Row<"per" | "amount" | "count">[];
  rebates?: Row<"from" | "rate">[];
  maintenance?: Row<"from" | "to">[];
  healthCheck?: Row<"url" | "every">;
}

export interface DraftProps {
  draft: Draft;
  onChange(typed: Draft): void;
}

const wordLists = ["method", "currency", "country"] as const;

export function draftOf({ accepts = {}, ...rest }: Partial<Channel> = {}): Draft {
  const texts = Object.fromEntries(wordLists.map((key) => [key, accepts[key]?.join(", ")]));
  return {
    ...rest,
    accepts: { ...texts, amount: [accepts.amount ?? []].flat(), attributes: accepts.attributes },
  };
}

/** Changes only the keys in `typed`, so that what someone else did to the others survives. No `id`: adds one. */
export function withDraft(base: Table, id: string | undefined, typed: Draft): Table {
  const { accepts } = typed;
  const lists = wordLists.map((key) => [key, splitList(String(accepts?.[key] ?? ""))]);
  const keys = accepts ? { ...typed, accepts: { ...accepts, ...Object.fromEntries(lists) } } : typed;
  const channels = String(typed.weight ?? "").trim() ? weightedChannels(base) : base.channels;
  if (id === undefined) return { ...base, channels: [...channels, withTyped({ id: "" }, keys)] };
  return { ...base, channels: channels.map((other) => (other.id === id ? withTyped(other, keys) : other)) };
}
