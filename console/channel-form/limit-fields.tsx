import type { VNode } from "preact";
import { bind } from "../ui/bind.js";
import { Rows } from "../ui/rows.js";
import { SelectField } from "../ui/select-field.js";
import { TextField } from "../ui/text-field.js";
import { words } from "../words/index.js";
import type { DraftProps } from "./draft.js";
import { Section } from "./section.js";

export function LimitFields({
  draft,
  onChange,
  zoneField,
}: DraftProps & { zoneField: VNode | false }): VNode {
  const { form } = words;
  const rate = bind(draft.rateLimit, (changed) =>
    onChange({ rateLimit: changed.per === "" ? undefined : { ...draft.rateLimit, ...changed } }),
  );
  return (
    <Section title={words.channels.limits} startsOpen={zoneField !== false}>
      <Rows
        rows={draft.caps}
        addLabel={form.addCap}
        fresh={{ per: "day" }}
        onChange={(caps) => onChange({ caps })}
      >
        {(cap) => (
          <>
            <SelectField label={form.per} {...cap("per")} options={Object.entries(form.periods)} />
            <TextField label={form.capAmount} {...cap("amount")} example="1000000 CNY" />
            <TextField label={form.capCount} {...cap("count")} inputMode="numeric" />
          </>
        )}
      </Rows>
      {zoneField}
      <div class="fields">
        <SelectField
          label={words.fields.rateLimit}
          {...rate("per")}
          options={[["", form.none], ...Object.entries(form.ratePeriods)]}
        />
        {draft.rateLimit && (
          <TextField label={form.rateCount} {...rate("count")} inputMode="numeric" example="100" />
        )}
      </div>
      <Rows
        rows={draft.rebates}
        addLabel={form.addRebate}
        fresh={{}}
        onChange={(rebates) => onChange({ rebates })}
      >
        {(tier) => (
          <>
            <TextField label={form.rebateFrom} {...tier("from")} example="5000000 CNY" />
            <TextField label={form.rebateRate} {...tier("rate")} example="0.05%" />
          </>
        )}
      </Rows>
    </Section>
  );
}
