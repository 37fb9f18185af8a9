import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isSame } from "../../src/table/parts.js";
import { type CodeOutcome, codeOutcomes } from "../../src/table/types.js";
import { Rows } from "../ui/rows.js";
import { SelectField } from "../ui/select-field.js";
import { TextField } from "../ui/text-field.js";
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

/**
 * Edits a mapping as rows. The rows are kept in state, so that a half-typed name does not erase another row
 * with that name.
 */
function useMappingRows<Value>(
  mapping: Record<string, Value> | undefined,
  onChange: (mapping: Record<string, Value> | undefined) => void,
): { rows: Row<Value>[]; onChange(rows: Row<Value>[]): void } {
  const [typed, setTyped] = useState<Row<Value>[]>([]);
  const mappingOf = (rows: Row<Value>[]): Record<string, Value> | undefined => {
    const entries = rows.map(({ name, value }) => [name.trim(), value]).filter(([name]) => name !== "");
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  return {
    rows: isSame(mappingOf(typed), mapping)
      ? typed
      : Object.entries(mapping ?? {}).map(([name, value]) => ({ name, value })),
    onChange(rows) {
      setTyped(rows);
      onChange(mappingOf(rows));
    },
  };
}
