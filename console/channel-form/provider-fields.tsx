import type { VNode } from "preact";
import { type CodeOutcome, codeOutcomes } from "../../src/table/types.js";
import { Rows } from "../ui/rows.js";
import { SelectField } from "../ui/select-field.js";
import { TextField } from "../ui/text-field.js";
import { useTyped } from "../ui/use-typed.js";
import { words } from "../words/index.js";
import type { DraftProps } from "./draft.js";
import { Section } from "./section.js";

export function ProviderFields({ draft, onChange }: DraftProps): VNode {
  const { form, payments } = words;
  const codes = useMappingRows<CodeOutcome>(draft.codes, (codes) => onChange({ codes }));
  const meta = useMappingRows(draft.meta, (meta) => onChange({ meta }));
  return (
    <Section title={form.providerSection}>
      <Rows {...codes} addLabel={form.addCode} fresh={{ name: "", value: "unknown" }}>
        {(field) => (
          <>
            <TextField label={form.code} {...field("name")} example="RULE_LIMIT" />
            <SelectField
              label={payments.outcome}
              {...field("value")}
              options={codeOutcomes.map((outcome) => [outcome, payments.outcomes[outcome]])}
            />
          </>
        )}
      </Rows>
      <Rows {...meta} addLabel={form.addMeta} fresh={{ name: "", value: "" }}>
        {(field, { value }) => (
          <>
            <TextField label={form.metaName} {...field("name")} example="mchid" />
            {/* Typing gives text, which would change what a number or a list means to the shop. */}
            <TextField
              label={form.metaValue}
              {...field("value")}
              {...(typeof value !== "string" && { value: JSON.stringify(value), disabled: true })}
            />
          </>
        )}
      </Rows>
    </Section>
  );
}

type Row<Value> = { name: string; value: Value };

function useMappingRows<Value>(
  mapping: Record<string, Value> | undefined,
  onChange: (mapping: Record<string, Value> | undefined) => void,
): { rows: Row<Value>[]; onChange(rows: Row<Value>[]): void } {
  const [rows, change] = useTyped<Row<Value>[], typeof mapping>(mapping, onChange, {
    read(typed) {
      const entries = typed.map(({ name, value }) => [name.trim(), value]).filter(([name]) => name !== "");
      return entries.length > 0 ? Object.fromEntries(entries) : undefined;
    },
    write: (given = {}) => Object.entries(given).map(([name, value]) => ({ name, value })),
  });
  return { rows, onChange: change };
}
