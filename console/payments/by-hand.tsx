import type { VNode } from "preact";
import { limits } from "../../src/limits.js";
import type { AttemptView, PaymentView, Settlement } from "../../src/payments/types.js";
import { useDraft } from "../editing/use-draft.js";
import { useLive } from "../live/context.js";
import { api } from "../service/api.js";
import { ActionDialog } from "../ui/action-dialog.js";
import { Notice } from "../ui/notice.js";
import { SelectField } from "../ui/select-field.js";
import { TextField } from "../ui/text-field.js";
import { words } from "../words/index.js";
import { summary } from "./summary.js";

interface Props {
  onDone(): Promise<void>;
  onClose(): void;
}

const { byHand } = words;

/** No outcome is chosen beforehand, since a wrong one ships goods unpaid or lets a payer be charged again. */
export function SettleDialog({ attempt, onDone, onClose }: Props & { attempt: AttemptView }): VNode {
  const { reference, channel, at } = attempt;
  const { nameOf } = useLive();
  const { outcome, note, noteField, change, discard } = useEntry(`settle ${reference}`);
  const settle = (): Promise<unknown> => api.settle({ reference, outcome: outcome!, note }).finally(onDone);
  return (
    <ActionDialog
      title={byHand.settleLabel(attempt.attempt)}
      confirm={byHand.settle}
      act={settle}
      onClose={onClose}
      onFinish={discard}
    >
      <p>
        <strong>{[nameOf(channel, at), summary(attempt)].filter(Boolean).join(" · ")}</strong>
        <small>{words.labelled(words.payments.reference, reference)}</small>
      </p>
      <p>{byHand.settleText}</p>
      <SelectField
        label={byHand.found}
        value={outcome ?? ""}
        options={[["", byHand.choose], ...Object.entries(byHand.outcomes)]}
        onChange={(chosen) => change({ outcome: chosen as Settlement["outcome"] })}
        required
      />
      {outcome && <Notice tone="warn">{byHand.effects[outcome]}</Notice>}
      {noteField}
    </ActionDialog>
  );
}

export function DismissDialog({ payment, onDone, onClose }: Props & { payment: PaymentView }): VNode {
  const { reference } = payment.attempts[0]!;
  const { note, noteField, discard } = useEntry(`dismiss ${reference}`);
  const dismiss = (): Promise<unknown> => api.dismiss({ reference, note }).finally(onDone);
  return (
    <ActionDialog
      title={byHand.dismiss}
      confirm={byHand.dismiss}
      act={dismiss}
      onClose={onClose}
      onFinish={discard}
    >
      <p>{byHand.dismissText}</p>
      {noteField}
    </ActionDialog>
  );
}

type Typed = Partial<Pick<Settlement, "outcome" | "note">>;

interface Entry extends Typed {
  noteField: VNode;
  change(typed: Typed): void;
  discard(): void;
}

function useEntry(form: string): Entry {
  const { work: { outcome, note = "" } = {}, update, discard } = useDraft<Typed>(form);
  const change = (typed: Typed): void => update((last) => ({ ...last, ...typed }));
  const noteField = (
    <TextField
      label={byHand.note}
      hint={byHand.noteHint}
      value={note}
      onChange={(note) => change({ note })}
      maxLength={limits.paymentTextLength}
    />
  );
  return { outcome, note: note.trim() || undefined, noteField, change, discard };
}
