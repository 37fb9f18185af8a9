import type { VNode } from "preact";
import type { PaymentView } from "../../src/payments/types.js";
import { Notice } from "../ui/notice.js";
import { Pill } from "../ui/pill.js";
import type { Tone } from "../ui/tone.js";
import { words } from "../words/index.js";

type Situation = keyof typeof words.payments.situations;

const situationTones: Partial<Record<Situation, Tone>> = {
  open: "warn",
  overdue: "warn",
  paid: "good",
  paidAndOpen: "warn",
  doublePayment: "bad",
  wrongAmount: "bad",
};

/** Where a payment stands, and what to do next. */
export function Verdict({ payment, onDismiss }: { payment: PaymentView; onDismiss?(): void }): VNode {
  return (
    <>
      {situationsOf(payment).map((situation, place) => {
        const { title, text } = words.payments.situations[situation];
        return (
          <Notice key={situation} tone={situationTones[situation] ?? "plain"} title={title}>
            <p>{text}</p>
            {place === 0 && payment.attention && onDismiss && (
              <button type="button" onClick={onDismiss}>
                {words.byHand.dismiss}
              </button>
            )}
          </Notice>
        );
      })}
    </>
  );
}

function situationsOf(payment: PaymentView): Situation[] {
  const { state, attempts, attention = [], reroute = "possible" } = payment;
  if (isPaidAndOpen(payment)) return [...attention, "paidAndOpen"];
  if (attention.length > 0) return attention;
  if (state === "free") return [reroute];
  const successes = attempts.filter(({ outcome }) => outcome === "success");
  return [successes.length > 1 ? "paidTwice" : state];
}

/** The payer may yet be charged a second time. */
function isPaidAndOpen({ state, attempts }: PaymentView): boolean {
  return state === "paid" && attempts.some(({ open }) => open);
}

const stateTones: Record<PaymentView["state"], Tone> = {
  open: "info",
  paid: "good",
  stopped: "plain",
  free: "plain",
};

/** Shows what is wrong with a payment in a list, or else its state. */
export function StatePills({ payment }: { payment: PaymentView }): VNode {
  const { state, attention } = payment;
  if (attention) {
    return (
      <>
        {attention.map((reason) => (
          <Pill key={reason} tone={reason === "overdue" ? "warn" : "bad"}>
            {words.attention.reasons[reason]}
          </Pill>
        ))}
      </>
    );
  }
  if (isPaidAndOpen(payment)) return <Pill tone="warn">{words.payments.paidAndOpen}</Pill>;
  return <Pill tone={stateTones[state]}>{words.payments.states[state]}</Pill>;
}
