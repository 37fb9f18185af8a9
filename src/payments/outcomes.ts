export const outcomes = [
  "success",
  "payer_error",
  "declined",
  "failed",
  "rejected",
  "pending",
  "unknown",
  "voided",
] as const;
export type Outcome = (typeof outcomes)[number];

export const paymentStates = ["open", "paid", "stopped", "free"] as const;
/** `open`: money may yet move. `free`: it may go to any channel. `stopped`: only to the same one. */
export type PaymentState = (typeof paymentStates)[number];

export const actions = ["done", "stop", "query", "retry"] as const;
export type Action = (typeof actions)[number];

interface Meaning {
  /** Of the outcomes reported for an attempt the highest stands, so the order of reports does not matter. */
  precedence: number;
  /** Where it leaves the attempt. */
  state: PaymentState;
  /** It says only that one call to the provider failed, so it leaves an attempt that is in doubt open. */
  isCallFailure?: true;
  /** The channel did its part, and it is the payer who has not paid. */
  isDueToPayer?: true;
  /** What it says of the channel's health. */
  health?: "pass" | "fault";
  /** What it counts as in the channel's statistics. */
  counts: "opened" | "paid" | "declined" | "faults" | "unpaid" | "nothing";
}

/** What each outcome means for the payment, for the channel's health and for its statistics. */
export const MEANING: Record<Outcome, Meaning> = {
  pending: { precedence: 1, state: "open", isDueToPayer: true, health: "pass", counts: "opened" },
  unknown: { precedence: 2, state: "open", health: "fault", counts: "faults" },
  rejected: { precedence: 3, state: "free", isCallFailure: true, counts: "nothing" },
  failed: { precedence: 4, state: "free", isCallFailure: true, health: "fault", counts: "faults" },
  payer_error: { precedence: 5, state: "stopped", isDueToPayer: true, health: "pass", counts: "nothing" },
  declined: { precedence: 6, state: "stopped", health: "pass", counts: "declined" },
  voided: { precedence: 7, state: "free", isDueToPayer: true, counts: "unpaid" },
  success: { precedence: 8, state: "paid", health: "pass", counts: "paid" },
};

/** What the caller should do next. `retry` becomes `stop` when no channel is left. */
export const ACTION: Record<PaymentState, Action> = {
  paid: "done",
  stopped: "stop",
  open: "query",
  free: "retry",
};

export function stateAfter(outcome: Outcome, inDoubt: boolean): PaymentState {
  const { state, isCallFailure } = MEANING[outcome];
  return inDoubt && isCallFailure ? "open" : state;
}
