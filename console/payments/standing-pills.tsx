import type { VNode } from "preact";
import type { PaymentView } from "../../src/payments/types.js";
import { Pill } from "../ui/pill.js";
import type { Tone } from "../ui/tone.js";
import { words } from "../words/index.js";

const tones: Record<PaymentView["state"], Tone> = {
  open: "info",
  paid: "good",
  stopped: "plain",
  free: "plain",
};

/** Shows what is wrong with a payment in a list, or else its state. */
export function StandingPills({ payment: { state, attention, attempts } }: { payment: PaymentView }): VNode {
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
  if (state === "paid" && attempts.some(({ open }) => open))
    return <Pill tone="warn">{words.payments.paidAndOpen}</Pill>;
  return <Pill tone={tones[state]}>{words.payments.states[state]}</Pill>;
}
