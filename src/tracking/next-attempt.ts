import { type Conditions, Contest, Preference } from "../choice/contest.js";
import type { Plan } from "../choice/plan.js";
import { seedOf, winner } from "../draw/rendezvous.js";
import type { Entry } from "../eligibility/rulebook.js";
import { PaydrawError } from "../errors.js";
import { limits } from "../limits.js";
import { type Attempts, nextStep, type Terms } from "../payment/life.js";
import type { Decision, Payment } from "../payment/types.js";

/** What is known of one payment as a channel is sought for it. */
export interface Case {
  plan: Plan;
  attempts: Attempts;
  maxChannels: number;
  /** Channels whose caps the store has said this payment does not fit. */
  refused?: Set<number>;
  /** Without the store, no reservation can be made and no router can ask another. */
  offline?: boolean;
}

const ASK_STORE: Conditions = { askStore: true };

/** The open attempt to hand out again, or the channel for a new one. Throws where there is neither. */
export function decide(payment: Payment, known: Case, probe?: Entry): { repeat: number } | Entry {
  const { plan, attempts } = known;
  const { rulebook, secret } = plan.setup;
  const step = nextStep(attempts, payment);
  const refuse = (code: "already_paid" | "payment_conflict", index: number, why: string): PaydrawError =>
    new PaydrawError(code, `Payment ${JSON.stringify(payment.id)} ${why}.`, {
      decision: decisionOf(plan, payment.id, attempts, index, true, known.offline === true),
    });

  if (step.kind === "repeat") return { repeat: step.index };
  if (step.kind === "paid") throw refuse("already_paid", step.index, "is already paid");
  if (step.kind === "conflict") {
    throw refuse(
      "payment_conflict",
      step.index,
      "was routed with another amount, currency or method: void that attempt first",
    );
  }
  if (attempts.length >= limits.attemptsPerPayment) throw exhausted(payment, `${attempts.length} attempts`);

  const contest = new Contest(plan, payment, conditionsOf(known));
  if (step.kind === "sameChannel") {
    const entry = rulebook.byId.get(attempts[step.index]!.channel);
    if (entry && contest.whyOut(entry) === undefined && !known.refused?.has(entry.index)) return entry;
    throw refuse(
      "payment_conflict",
      step.index,
      "is bound to a channel that can no longer take it: void that attempt first",
    );
  }

  // The table may have changed while the probe was being claimed.
  if (probe && rulebook.entries[probe.index] === probe && contest.admits(probe.index)) return probe;

  const candidates = contest.weigh();
  if (candidates.count === 0) throw nothingLeft(payment, known);
  const place =
    candidates.count === 1
      ? 0
      : winner(seedOf(secret, payment.stickyKey ?? payment.id), rulebook.seeds, candidates);
  return rulebook.entries[candidates.indexes[place]!]!;
}

/** Whether a payment that has been freed could be routed again as it was. */
export function canRetry(terms: Terms, known: Case): boolean {
  if (known.attempts.length >= limits.attemptsPerPayment) return false;
  return new Contest(known.plan, terms, { prefer: preferences(known) }).gather().count > 0;
}

export function decisionOf(
  { setup }: Plan,
  paymentId: string,
  attempts: Attempts,
  index: number,
  repeat: boolean,
  degraded: boolean,
): Decision {
  const { channel, name, provider } = setup.rulebook.choiceOf(attempts[index]!.channel);
  return { channel, name, provider, paymentId, attempt: index + 1, repeat, version: setup.version, degraded };
}

/** The first choice is put to the store whatever was last seen of its caps, since room may have been freed. */
function conditionsOf(known: Case): Conditions {
  const { attempts, refused, offline } = known;
  if (attempts.length === 0 && !refused && !offline) return ASK_STORE;
  return { prefer: preferences(known), askStore: !refused && !offline, tableWeights: offline };
}

function preferences({ plan, attempts, maxChannels, refused, offline }: Case): (index: number) => number {
  const { rulebook, caps } = plan.setup;
  const tried = new Map<string, number>();
  for (const { channel, fault } of attempts) {
    const preference =
      fault === "failed" ? Preference.never : fault ? Preference.reluctant : Preference.lastInTier;
    tried.set(channel, Math.max(preference, tried.get(channel) ?? 0));
  }
  const untried = tried.size >= maxChannels ? Preference.never : Preference.normal;
  return (index) => {
    if (refused?.has(index)) return Preference.never;
    const preference = tried.get(rulebook.entries[index]!.id) ?? untried;
    return offline && caps[index] ? Math.max(preference, Preference.lastResort) : preference;
  };
}

function nothingLeft(payment: Payment, { plan, attempts, maxChannels }: Case): PaydrawError {
  const tried = new Set(attempts.map(({ channel }) => channel));
  if (tried.size >= maxChannels) return exhausted(payment, `${tried.size} channels`);
  const failedIt = (id: string): boolean =>
    attempts.some(({ channel, fault }) => channel === id && fault === "failed");
  return new Contest(plan, payment).noChannel(({ id }) =>
    failedIt(id) ? "has failed this payment" : "has too little left of a cap",
  );
}

function exhausted({ id }: Payment, what: string): PaydrawError {
  return new PaydrawError("attempts_exhausted", `Payment ${JSON.stringify(id)} has used its ${what}.`);
}
