import type { ComponentChildren, VNode } from "preact";
import { words } from "../words/index.js";
import { bind } from "./bind.js";

interface Props<Row extends object> {
  rows: Row[] | undefined;
  addLabel: string;
  fresh: NoInfer<Row>;
  onChange(rows: Row[]): void;
  children(
    field: ReturnType<typeof bind<Row>>,
    row: Row,
    change: (changed: Partial<Row>) => void,
  ): ComponentChildren;
}

/** Edits a list, with a row of fields for each item. */
export function Rows<Row extends object>({
  rows = [],
  addLabel,
  fresh,
  onChange,
  children,
}: Props<Row>): VNode {
  const changeAt = (index: number) => (changed: Partial<Row>) =>
    onChange(rows.with(index, { ...rows[index]!, ...changed }));
  return (
    <>
      {rows.map((row, index) => (
        <div key={index} class="list-row">
          <div class="field-row">{children(bind(row, changeAt(index)), row, changeAt(index))}</div>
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
