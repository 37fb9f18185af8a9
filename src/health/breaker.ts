// A channel's circuit breaker, as pure functions. The fleet shares one state for each channel that has been out.

export type BreakerState = Ejected | Recovering;

export type Cause = "reports" | "observations" | "check";

export interface Ejected {
  state: "ejected";
  /** When this state was written: at the ejection, or at the latest probe. */
  at: number;
  /** When the ejection was. Missing: `at`. */
  ejectedAt?: number;
  reason: string;
  probes: number;
  /** What showed it to be down, which is also what can show that it is back. */
  cause: Cause;
  /** It opens orders that nobody pays, so only a paid probe can restore it. */
  isUnpaid?: boolean;
  /** A passing health check has restored it once, wrongly, so now only a probe can. */
  distrustsCheck?: boolean;
}

export interface Recovering {
  state: "recovering";
  at: number;
  /** Payments failed on it, and only a health check has said that it is back. */
  isUnproven?: boolean;
}

const FIRST_PROBE_MS = 5_000;
export const LONGEST_PROBE_MS = 20_000;
const RAMP_MS = 20_000;
export const RAMP_STEP_MS = 1_000;
const RAMP_START = 0.1;

/** A run of faults ejects when the channel's usual rate would give one so long less often than this. */
const CHANCE_OF_FALSE_ALARM = 1e-9;
/** Faults come in bursts, so no channel's usual rate is taken to be lower. The shortest run that ejects is then 6. */
const LOWEST_USUAL_RATE = 0.02;
/** The usual rate starts as if this many answers at the lowest rate had been seen. */
const PRIOR_ANSWERS = 10;

/** `faults` and `passes` are the channel's usual answers, without the present run. */
export function isDown(run: number, faults: number, passes: number): boolean {
  const usual = (faults + LOWEST_USUAL_RATE * PRIOR_ANSWERS) / (faults + passes + PRIOR_ANSWERS);
  return Math.max(usual, LOWEST_USUAL_RATE) ** run < CHANCE_OF_FALSE_ALARM;
}

export function probeWaitMs({ probes }: Ejected): number {
  return Math.min(FIRST_PROBE_MS * 2 ** probes, LONGEST_PROBE_MS);
}

/** The part of its weight that a recovering channel has. */
export function rampAfter(ms: number): number {
  return Math.min(1, RAMP_START + ((1 - RAMP_START) * Math.max(0, ms)) / RAMP_MS);
}
