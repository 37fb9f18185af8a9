import type { VNode } from "preact";
import { bind } from "../ui/bind.js";
import { TextField } from "../ui/text-field.js";
import { words } from "../words/index.js";
import type { DraftProps } from "./draft.js";
import { Rows } from "./rows.js";
import { Section } from "./section.js";

export function AcceptsFields({ draft: { accepts }, onChange }: DraftProps): VNode {
  const change = (changed: typeof accepts): void => onChange({ accepts: { ...accepts, ...changed } });
  const field = bind(accepts, change);
  const { form } = words;
  return (
    <Section title={words.fields.accepts}>
      <small>{form.acceptsHint}</small>
      <div class="field-row">
        <TextField label={form.methods} {...field("method")} example="alipay, card" />
        <TextField label={form.currencies} {...field("currency")} example="CNY, USD" />
        <TextField label={form.countries} {...field("country")} example="CN, SG" />
      </div>
      <Rows
        rows={accepts?.amount}
        addLabel={form.addRange}
        fresh={{}}
        onChange={(amount) => change({ amount })}
      >
        {(range) => (
          <>
            <TextField label={form.least} {...range("min")} example="0.01 CNY" />
            <TextField label={form.most} {...range("max")} example="50000 CNY" />
          </>
        )}
      </Rows>
    </Section>
  );
}
