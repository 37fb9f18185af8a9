import type { Channel, Table } from "./types.js";

/** What a user may write for a checked value: a number in place of text, and one item in place of a list. */
type Lenient<T> = T extends string
  ? string | number
  : T extends readonly (infer Item)[]
    ? readonly Lenient<Item>[] | Lenient<Item>
    : T extends object
      ? { [Key in keyof T]: Lenient<T[Key]> }
      : T;

/** A channel as users write it. */
export type ChannelInput = Lenient<Channel>;

/** A table as users write it. */
export interface TableInput extends Lenient<Omit<Table, "channels">> {
  channels: readonly ChannelInput[];
}

/** Keys to replace in one channel. `null` removes a key. */
export type ChannelPatch = { [Key in keyof Channel]?: Lenient<Channel[Key]> | null };
