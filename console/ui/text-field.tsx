import type { VNode } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
  hint?: string;
  example?: string;
  suggestions?: string[];
  type?: "password" | "datetime-local";
  maxLength?: number;
  required?: boolean;
  disabled?: boolean;
  inputMode?: "decimal" | "numeric";
}

export function TextField({ label, onChange, hint, example, suggestions, type, ...input }: Props): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        placeholder={example}
        aria-describedby={hint && `${id}-hint`}
        autocomplete={type === "password" ? "current-password" : "off"}
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => onChange(event.currentTarget.value)}
        {...(type ? { type } : { list: suggestions && `${id}-list` })}
        {...input}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
    </div>
  );
}
