interface Binding {
  value: string;
  onChange(text: string): void;
}

/** Ties fields to the keys of one object. `onChange` gets the changed key alone. */
export function bind<T extends object>(
  values: T | undefined,
  onChange: (changed: T) => void,
): (key: keyof T) => Binding {
  return (key) => ({
    value: String(values?.[key] ?? ""),
    onChange: (text) => onChange({ [key]: text } as T),
  });
}
