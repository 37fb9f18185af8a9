import type { Cohort } from "../payments/record.js";
import { seedOf } from "./draw/rendezvous.js";
import type { RoutingSnapshot } from "./snapshot.js";

/** The number of random groups in each arm of the holdout. Groups are stored, so it can never change. */
export const COHORT_GROUPS = 20;

/** The arm and group of the holdout experiment that a key is in. They are independent of the draw of its channel. */
export function cohortOf({ table, signer }: RoutingSnapshot, key: string): Cohort | undefined {
  const share = table.holdout;
  if (share === 0) return undefined;
  const { high, low } = seedOf(`holdout:${signer.secret}`, key);
  return { share, group: (low >>> 0) % COHORT_GROUPS, isHeldOut: (high >>> 0) / 2 ** 32 < share };
}
