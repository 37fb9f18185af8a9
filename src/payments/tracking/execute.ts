import type { Clock } from "../../clock.js";
import { hasCode, invalid } from "../../errors.js";
import { ACTION, outcomes, stateAfter } from "../outcomes.js";
import type { Advice, CallResult, Decision, Execution, Payment, Report } from "../types.js";

type Call<T> = (decision: Decision) => CallResult<T> | Promise<CallResult<T>>;

interface Needs {
  route(payment: Payment): Promise<Decision>;
  report(report: Report): Promise<Advice>;
  clock: Clock;
  maxChannels: number;
}

/** Once a provider has been called, nothing is thrown: the caller must always learn what it answered. */
export async function execute<T>(needs: Needs, payment: Payment, call: Call<T>): Promise<Execution<T>> {
  let execution = await attempt(needs, await needs.route(payment), call);
  for (let calls = 1; execution.action === "retry" && calls < needs.maxChannels; calls++) {
    let decision: Decision;
    try {
      decision = await needs.route({ ...payment, first: false });
    } catch (error) {
      if (hasCode(error, "store_unavailable")) return { ...execution, error };
      const action = hasCode(error, "already_paid")
        ? "done"
        : hasCode(error, "payment_conflict")
          ? "query"
          : "stop";
      return { ...execution, action, error };
    }
    execution = await attempt(needs, decision, call);
  }
  return execution;
}

async function attempt<T>(
  { report, clock }: Needs,
  decision: Decision,
  call: Call<T>,
): Promise<Execution<T>> {
  if (decision.repeat) return { decision, outcome: "pending", action: "query" };
  const { paymentId, merchant, reference } = decision;
  const start = clock.now();
  const answer = await answerOf(call, decision);
  const latencyMs = Math.max(0, clock.now() - start);
  try {
    const { action } = await report({
      paymentId,
      merchant,
      reference,
      outcome: answer.outcome,
      latencyMs,
    });
    return { decision, ...answer, action };
  } catch (error) {
    const action = ACTION[stateAfter(answer.outcome, true)];
    return { decision, error, ...answer, action: action === "retry" ? "stop" : action };
  }
}

/** A call that throws, or gives no valid outcome, may still have moved money. */
async function answerOf<T>(call: Call<T>, decision: Decision): Promise<CallResult<T> & { error?: unknown }> {
  try {
    const { outcome, value } = await call(decision);
    if (outcomes.includes(outcome)) return { outcome, value };
    const problem = { field: "outcome", message: `must be one of ${outcomes.join(", ")}` };
    return { outcome: "unknown", value, error: invalid("invalid_report", [problem]) };
  } catch (error) {
    return { outcome: "unknown", error };
  }
}
