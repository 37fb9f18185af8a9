import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Fleet } from "./fleet.js";

export interface Live {
  fleet: Fleet;
  /** The service does not answer, so `fleet` is old. */
  offline: boolean;
  /** The merchant that the token is for, or that the operator has chosen. */
  merchant: string | undefined;
  /** The token may change the table, which is every merchant's. */
  canEdit: boolean;
  /** The token may settle payments by hand. */
  canSettle: boolean;
  /** A change could not be saved now. */
  locked: boolean;
  /** Gives a channel's name and id, as they were at a time or as they are now. */
  nameOf(id: string, at?: string): string;
  refresh(): Promise<void>;
  /** Shows the operator a brief message that something was done. */
  announce(message: string): void;
}

export const LiveContext = createContext<Live | undefined>(undefined);

export function useLive(): Live {
  return useContext(LiveContext)!;
}
