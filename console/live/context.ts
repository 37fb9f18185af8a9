import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Fleet } from "./fleet.js";

export interface Live {
  fleet: Fleet;
  /** The service does not answer, so `fleet` is old. */
  offline: boolean;
  isAdmin: boolean;
  /** A change could not be saved now. */
  locked: boolean;
  refresh(): Promise<void>;
  /** Tells the operator, in passing, that something was done. */
  announce(message: string): void;
}

export const LiveContext = createContext<Live | undefined>(undefined);

export function useLive(): Live {
  return useContext(LiveContext)!;
}

/** Gives a channel's name, or its id when it has none or is gone. */
export function useChannelName(): (id: string) => string {
  const { table } = useLive().fleet;
  return useMemo(() => {
    const names = new Map(table.channels.map(({ id, name }) => [id, name]));
    return (id) => names.get(id) ?? id;
  }, [table]);
}
