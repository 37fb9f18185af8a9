import type { Kept, LogPage } from "../store.js";

/**
 * The values that permanently replace three documents of format 1, to lock release 0.1.0 out. That release writes a
 * payment only while the epoch is the one that it knows. It adopts a new epoch only after reading the table, which it
 * refuses in any format but 1. So a running instance can write no more payments, and a new one refuses to start.
 */
export const SEALS = { epoch: "sealed", head: '{"format":2}', table: "{}" };

/** The prefix under which a sealed document's original text is kept until it has been migrated. */
export const SET_ASIDE = "sealed:";

export interface OldDocument extends Kept {
  text: string;
}

export interface OldGroup {
  name: string;
  counters: Map<string, number>;
}

export interface OldPayment {
  id: string;
  text: string;
  /** When a finished payment expires, or an open one is next due. */
  until: number;
}

/** A pool's data in format 1. */
export interface OldPool {
  /** Whether any of the documents in `SEALS` is there, sealed or not. */
  exists(): Promise<boolean>;
  /** In one step, puts `SEALS` in place and sets aside what they replace. True if anything is set aside. */
  seal(): Promise<boolean>;
  documents(now: number): Promise<OldDocument[]>;
  groups(): Promise<OldGroup[]>;
  readLog(log: string, after: number, limit: number): Promise<Omit<LogPage, "last">>;
  /** Each page is deleted when the next is asked for, so the store never has to hold everything twice. */
  payments(now: number): AsyncIterable<OldPayment[]>;
  /** Deletes everything but the seals. What was set aside goes last, so that an interrupted call is run again. */
  discard(): Promise<void>;
}
