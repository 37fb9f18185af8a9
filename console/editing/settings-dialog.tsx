import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import type { Table } from "../../src/table/types.js";
import { SelectField } from "../ui/select-field.js";
import { TextField } from "../ui/text-field.js";
import { words } from "../words/index.js";
import { withTyped } from "./drafts.js";
import { EditDialog } from "./edit-dialog.js";
import { useEdit } from "./use-edit.js";

type Settings = Omit<Table, "channels" | "rules">;

const timezones = Intl.supportedValuesOf("timeZone");

export function SettingsDialog({ onClose }: { onClose(): void }): VNode {
  const [typed, setTyped] = useState<Settings>();
  const propose = useCallback((base: Table) => typed && withTyped(base, typed), [typed]);
  const edit = useEdit({ propose, onClose });
  const { channels, strategy = "weighted", ...settings } = { ...edit.base.table, ...typed };
  const { fields, form } = words;
  const field = (key: keyof Settings) => ({
    label: fields[key],
    value: (key === "strategy" ? strategy : settings[key]) ?? "",
    onChange: (text: string) => setTyped((last) => ({ ...last, [key]: text })),
  });
  return (
    <EditDialog title={words.edit.settings} edit={edit}>
      <SelectField
        {...field("strategy")}
        options={Object.entries(words.strategies)}
        hint={form.strategyHints[strategy]}
      />
      <TextField {...field("timezone")} suggestions={timezones} hint={form.timezoneHint} />
      <SelectField
        {...field("fallback")}
        options={[["", form.none], ...channels.map(({ id, name = id }): [string, string] => [id, name])]}
        hint={form.fallbackHint}
      />
      <TextField {...field("margin")} example="100%" hint={form.marginHint} />
    </EditDialog>
  );
}
