import type { ShareChange } from "../router/types.js";

export type ShareRow = Omit<ShareChange, "methods"> & { method?: string };

/** A preview's shares as the command and the console list them: a channel that has methods gets a row for each. */
export function sharesByMethod(shares: ShareChange[]): ShareRow[] {
  return shares.flatMap(
    ({ methods, ...channel }) => methods?.map((ofMethod) => ({ ...channel, ...ofMethod })) ?? channel,
  );
}
