import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isSame } from "../../src/table/parts.js";
import { splitList } from "../../src/table/text.js";
import { words } from "../words/index.js";
import { TextField } from "./text-field.js";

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
  const [typed, setTyped] = useState("");
  const read = (text: string): string[] =>
    splitList(text, known).flatMap((value) => (codes ? value.split(/\s+/) : value));
  const change = (text: string): void => {
    setTyped(text);
    onChange(read(text));
  };
  const spaced = values.find((value) => /\s/.test(value) && !known.includes(value));
  return (
    <TextField
      {...field}
      value={isSame(read(typed), values) ? typed : values.join(", ")}
      hint={spaced ? words.form.oneValue(spaced) : help}
      onChange={change}
    />
  );
}
