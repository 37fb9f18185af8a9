import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { splitList } from "../../src/table/text.js";
import { words } from "../words/index.js";
import { TextField } from "./text-field.js";
import { useTyped } from "./use-typed.js";

interface Props {
  label: string;
  values: string[] | undefined;
  onChange(values: string[]): void;
  example?: string;
  help?: string;
  /** The values are codes, which have no spaces in them. */
  codes?: boolean;
}

/** Takes several values in one line, separated by any of the usual punctuation marks. */
export function ListField({ values = [], onChange, codes, help, ...field }: Props): VNode {
  const [known] = useState(values);
  const [text, change] = useTyped<string, string[]>(values, onChange, {
    read: (typed) => splitList(typed, known).flatMap((value) => (codes ? value.split(/\s+/) : value)),
    write: (items) => items.join(", "),
  });
  const spaced = values.find((value) => /\s/.test(value) && !known.includes(value));
  return (
    <TextField {...field} value={text} hint={spaced ? words.form.oneValue(spaced) : help} onChange={change} />
  );
}
