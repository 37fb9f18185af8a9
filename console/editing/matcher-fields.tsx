import type { VNode } from "preact";
import type { Matcher } from "../../src/table/types.js";
import { ListField } from "../ui/list-field.js";
import { Rows } from "../ui/rows.js";
import { TextField } from "../ui/text-field.js";
import { useTyped } from "../ui/use-typed.js";
import { words } from "../words/index.js";

interface Props<Value> {
  value: Value | undefined;
  onChange(value: Value): void;
}

/** Which payments a channel accepts, or a rule applies to. */
export function MatcherFields({ value: matcher = {}, onChange }: Props<Matcher>): VNode {
  const change = (changed: Matcher): void => onChange({ ...matcher, ...changed });
  const { form, fields } = words;
  const list = (key: "method" | "currency" | "country") => ({
    label: fields[key],
    values: matcher[key],
    onChange: (values: string[]) => change({ [key]: values }),
  });
  return (
    <>
      <div class="field-row top">
        <ListField {...list("method")} example="alipay, card" />
        <ListField {...list("currency")} example="CNY, USD" codes />
        <ListField {...list("country")} example="CN, SG" codes />
      </div>
      <small>{form.acceptsHint}</small>
      <Rows
        rows={[matcher.amount ?? []].flat()}
        addLabel={form.addRange}
        fresh={{}}
        onChange={(amount) => change({ amount })}
      >
        {(range) => (
          <>
            <TextField label={form.least} {...range("min")} example="0.01 CNY" />
            <TextField label={form.most} {...range("max")} example="50000 CNY" />
          </>
        )}
      </Rows>
      <AttributeFields value={matcher.attributes} onChange={(attributes) => change({ attributes })} />
    </>
  );
}

interface Attribute {
  name: string;
  values: string[];
}

/** Rows with one name make one attribute, so that a name which is being typed overwrites no other. */
function attributesOf(rows: Attribute[]): Record<string, string[]> {
  const byName = new Map<string, string[]>();
  for (const { name, values } of rows)
    byName.set(name.trim(), [...(byName.get(name.trim()) ?? []), ...values]);
  return Object.fromEntries(byName);
}

function AttributeFields({ value = {}, onChange }: Props<Record<string, string[]>>): VNode {
  const [rows, change] = useTyped(value, onChange, {
    read: attributesOf,
    write: (attributes) => Object.entries(attributes).map(([name, values]) => ({ name, values })),
  });
  const { form } = words;
  return (
    <Rows rows={rows} addLabel={form.addAttribute} fresh={{ name: "", values: [] }} onChange={change}>
      {(attribute, row, changeRow) => (
        <>
          <TextField label={form.attribute} {...attribute("name")} example="plan" />
          <ListField
            label={form.attributeValues}
            values={row.values}
            example="pro, team"
            onChange={(values) => changeRow({ values })}
          />
        </>
      )}
    </Rows>
  );
}
