import { useState } from "preact/hooks";
import { isSame } from "../../src/table/parts.js";

/**
 * Keeps what was typed for as long as it still means `value`. Otherwise a trailing comma, or a row whose name is half
 * typed, would be lost at each keystroke.
 */
export function useTyped<Typed, Value>(
  value: Value,
  onChange: (value: Value) => void,
  { read, write }: { read(typed: Typed): Value; write(value: Value): Typed },
): [Typed, (typed: Typed) => void] {
  const [typed, setTyped] = useState<Typed>();
  const change = (next: Typed): void => {
    setTyped(next);
    onChange(read(next));
  };
  return [typed !== undefined && isSame(read(typed), value) ? typed : write(value), change];
}
