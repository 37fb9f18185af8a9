import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import type { Table } from "../../src/table/types.js";
import { hasDerivedWeights } from "../../src/table/weights.js";
import { EditDialog } from "../editing/edit-dialog.js";
import { useEdit } from "../editing/use-edit.js";
import { Checkbox } from "../ui/checkbox.js";
import { words } from "../words/index.js";
import { AcceptsFields } from "./accepts-fields.js";
import { AdvancedFields } from "./advanced-fields.js";
import { BasicFields } from "./basic-fields.js";
import { type Draft, type DraftProps, draftOf, withDraft } from "./draft.js";
import { LimitFields } from "./limit-fields.js";
import { ScheduleFields } from "./schedule-fields.js";

/** Edits a channel or, without `id`, adds one. */
export function ChannelDialog({ id, onClose }: { id?: string; onClose(): void }): VNode {
  const [typed, setTyped] = useState<Draft>();
  const [removing, setRemoving] = useState(false);
  const propose = useCallback(
    (base: Table) =>
      removing
        ? { ...base, channels: base.channels.filter((channel) => channel.id !== id) }
        : typed && withDraft(base, id, typed),
    [id, typed, removing],
  );
  const edit = useEdit({ propose, onClose });
  const { channels, timezone } = edit.base.table;
  const channel = channels.find((other) => other.id === id);
  const fields: DraftProps = {
    draft: { ...draftOf(channel), ...typed },
    onChange: (more) => setTyped((last) => ({ ...last, ...more })),
  };
  const title = id === undefined ? words.edit.add : words.channels.editLabel(channel?.name ?? id);
  return (
    <EditDialog title={title} edit={edit}>
      <fieldset class="stack" disabled={removing}>
        <BasicFields
          {...fields}
          isNew={id === undefined}
          weightsFollowFees={hasDerivedWeights(edit.base.table)}
        />
        <AcceptsFields {...fields} />
        <LimitFields {...fields} />
        <ScheduleFields {...fields} timezone={timezone} />
        <AdvancedFields {...fields} />
      </fieldset>
      {channel && <Checkbox label={words.form.remove} checked={removing} onChange={setRemoving} />}
    </EditDialog>
  );
}
