import type { VNode } from "preact";
import type { AttemptView, Outcome, Why } from "../../src/payments/types.js";
import { useLive } from "../live/context.js";
import { Button } from "../ui/button.js";
import { Pill } from "../ui/pill.js";
import { Time } from "../ui/time.js";
import type { Tone } from "../ui/tone.js";
import { blank, finePercent, moment, money } from "../words/format.js";
import { words } from "../words/index.js";
import { summary } from "./summary.js";

export function AttemptRow({ attempt, onSettle }: { attempt: AttemptView; onSettle?(): void }): VNode {
  const { nameOf, locked } = useLive();
  const { channel, reference, providerId, outcome, code, at, expiresAt, open, fee, currency, why } = attempt;
  const { payments } = words;
  return (
    <tr>
      <th scope="row">
        {attempt.attempt}. <bdi>{nameOf(channel, at)}</bdi>
        <small>{words.labelled(payments.reference, reference)}</small>
        {providerId && <small>{words.labelled(payments.providerId, providerId)}</small>}
      </th>
      <td class="state">
        <OutcomePill outcome={outcome} />
        {code && <small>{code}</small>}
        {attempt.wrongAmount && <small>{payments.wrongAmount}</small>}
        {attempt.reversed && <small>{payments.reversed}</small>}
      </td>
      <td data-label={words.trial.amount}>
        {summary(attempt) || blank}
        {!!fee && currency && <small>{words.labelled(words.money.fee, money(fee, currency))}</small>}
      </td>
      <td data-label={payments.routed}>
        <Time at={at} />
        {open && <small>{words.labelled(payments.expires, moment(expiresAt))}</small>}
      </td>
      <td class="why">
        {attempt.attempt > 1 && `${words.why.after(attempt.attempt - 1)} `}
        {why ? howChosen(why) : words.why.unknown}
        {why && (
          <small>
            {why.rule !== undefined && `${words.trial.rule(why.rule)} · `}
            {words.version(why.version)}
          </small>
        )}
      </td>
      {onSettle && (
        <td class="actions">
          {open && (
            <Button
              aria-label={words.byHand.settleLabel(attempt.attempt)}
              disabled={locked}
              onClick={onSettle}
            >
              {words.byHand.settle}
            </Button>
          )}
        </td>
      )}
    </tr>
  );
}

function howChosen({ basis, chance }: Why): string {
  if (basis === undefined) return chance === 1 ? words.why.only : words.why.drawn(finePercent(chance));
  return basis === "holdout" || basis === "outage" ? words.why[basis](finePercent(chance)) : words.why[basis];
}

const outcomeTones: Record<Outcome, Tone> = {
  success: "good",
  payer_error: "plain",
  declined: "plain",
  failed: "bad",
  rejected: "plain",
  pending: "info",
  unknown: "warn",
  voided: "plain",
};

function OutcomePill({ outcome }: { outcome: Outcome | undefined }): VNode {
  const { outcomes, noOutcome } = words.payments;
  return (
    <Pill tone={outcome ? outcomeTones[outcome] : "plain"}>{outcome ? outcomes[outcome] : noOutcome}</Pill>
  );
}
