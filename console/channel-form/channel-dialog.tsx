import type { VNode } from "preact";
import { hasMerchants } from "../../src/table/merchants.js";
import { hasDerivedWeights } from "../../src/table/weights.js";
import { EditDialog } from "../editing/edit-dialog.js";
import { MatcherFields } from "../editing/matcher-fields.js";
import { TimezoneField } from "../editing/timezone-field.js";
import { useEdit } from "../editing/use-edit.js";
import { useLive } from "../live/context.js";
import { Checkbox } from "../ui/checkbox.js";
import { words } from "../words/index.js";
import { AdvancedFields } from "./advanced-fields.js";
import { BasicFields } from "./basic-fields.js";
import { type ChannelEdit, channelEditOf, type DraftProps, withChannelEdit } from "./draft.js";
import { LimitFields } from "./limit-fields.js";
import { ProviderFields } from "./provider-fields.js";
import { ScheduleFields } from "./schedule-fields.js";
import { Section } from "./section.js";

/** Edits a channel or, without `id`, adds one. */
export function ChannelDialog({ id, onClose }: { id?: string; onClose(): void }): VNode {
  const { nameOf } = useLive();
  const form = id === undefined ? "new channel" : `channel ${id}`;
  const edit = useEdit({ form, propose: withChannelEdit, redraft: channelEditOf, onClose });
  const untouched: ChannelEdit = { id, typed: {} };
  const current = edit.draft ?? untouched;
  const change = (changed: Partial<ChannelEdit>): void =>
    edit.change((last = untouched) => ({ ...last, ...changed }));

  const { table } = edit.base;
  const channel = table.channels.find((other) => other.id === current.id);
  const fields: DraftProps = {
    draft: { ...channel, ...current.typed },
    onChange: (more) => edit.change((last = untouched) => ({ ...last, typed: { ...last.typed, ...more } })),
  };
  const { caps, rebates, hours, maintenance, accepts } = fields.draft;
  const usesLocalTime = [caps, rebates, hours, maintenance].some((value) => value?.length);
  const asksForZone = current.timezone !== undefined || (usesLocalTime && table.timezone === undefined);
  // It stands right below the caps if there are any, or it would appear out of sight.
  const hasCaps = !!caps?.length;
  const zoneField = asksForZone && (
    <TimezoneField
      value={current.timezone ?? ""}
      hint={words.form.timezoneNeeded}
      onChange={(timezone) => change({ timezone })}
    />
  );
  return (
    <EditDialog title={id === undefined ? words.edit.add : words.channels.editLabel(nameOf(id))} edit={edit}>
      <fieldset class="stack" disabled={current.removing}>
        <BasicFields
          {...fields}
          isNew={current.id === undefined}
          weightsFollowFees={hasDerivedWeights(table)}
          namesMerchants={hasMerchants(table)}
        />
        <Section title={words.fields.accepts}>
          <MatcherFields value={accepts} onChange={(accepts) => fields.onChange({ accepts })} />
        </Section>
        <LimitFields {...fields} zoneField={hasCaps && zoneField} />
        <ScheduleFields {...fields} timezone={current.timezone ?? table.timezone} />
        {!hasCaps && zoneField}
        <AdvancedFields {...fields} />
        <ProviderFields {...fields} />
      </fieldset>
      {channel && (
        <Checkbox
          label={words.form.remove}
          checked={current.removing ?? false}
          onChange={(removing) => change({ removing })}
        />
      )}
    </EditDialog>
  );
}
