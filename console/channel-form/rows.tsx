import type { ComponentChildren, VNode } from "preact";
import { bind } from "../ui/bind.js";
import { words } from "../words/index.js";

interface Props<Row extends object> {
  rows: Row[] | undefined;
  addLabel: string;
  fresh: NoInfer<Row>;
  onChange(rows: Row[]): void;
  children(field: ReturnType<typeof bind<Row>>): ComponentChildren;
}

/** A list of like things, each a row of fields. */
export function Rows<Row extends object>({
  rows = [],
  addLabel,
  fresh,
  onChange,
  children,
}: Props<Row>): VNode {
  return (
    <>
      {rows.map((row, index) => (
        <div key={index} class="list-row">
          <div class="field-row">
            {children(bind(row, (changed) => onChange(rows.with(index, { ...row, ...changed }))))}
          </div>
          <button
            type="button"
            class="quiet"
            aria-label={words.form.removeRow}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          >
            ✕
          </button>
        </div>
      ))}
      <button type="button" class="link" onClick={() => onChange([...rows, fresh])}>
        + {addLabel}
      </button>
    </>
  );
}
