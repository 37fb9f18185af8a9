import type { ComponentChildren, VNode } from "preact";

interface Props<Value extends string> {
  label: string;
  value: Value;
  labels: Partial<Record<Value, ComponentChildren>>;
  onChange(value: NoInfer<Value>): void;
}

export function Tabs<Value extends string>({ label, value, labels, onChange }: Props<Value>): VNode {
  return (
    <fieldset class="tabs" aria-label={label}>
      {(Object.keys(labels) as Value[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {labels[option]}
        </button>
      ))}
    </fieldset>
  );
}
