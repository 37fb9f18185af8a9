import type { Channel, Matcher, Rule, Table } from "../../src/table/types.js";
import { words } from "../words/index.js";

type Values = Required<Omit<Table & Channel, "channels">>;
type NameOf = (id: string) => string;

const { form, history } = words;

const writers: { [Key in keyof Values]?: (value: Values[Key], nameOf: NameOf) => string } = {
  status: (status) => words.states[status],
  strategy: (strategy) => words.strategies[strategy],
  fallback: (id, nameOf) => nameOf(id),
  weight: (weight) => String(Number.isInteger(weight) ? weight : Number(weight.toPrecision(7))),
  accepts: matcher,
  share: range,
  healthCheck: ({ url, every }) => (every ? `${url} (${every})` : url),
  maintenance: each(({ from, to }) => `${from} – ${to}`.replaceAll("T", " ")),
  caps: each(({ per, amount, count }) => history.cap(amount ?? `${count} ${words.channels.payments}`, per)),
  rebates: each(({ from, rate }) => history.rebate(rate, from)),
  rules: each(rule),
};

/** The value of a key of the table or of a channel, for someone who has never seen the file. */
export function writeValue(key: string, value: unknown, nameOf: NameOf): string {
  const write = writers[key as keyof Values] as ((value: unknown, nameOf: NameOf) => string) | undefined;
  return (write ? write(value, nameOf) : [value].flat().join(", ")) || history.unset;
}

function each<Item>(
  write: (item: Item, nameOf: NameOf) => string,
): (items: Item[], nameOf: NameOf) => string {
  return (items, nameOf) => items.map((item) => write(item, nameOf)).join("; ");
}

function range({ min, max }: { min?: string; max?: string }): string {
  return min && max ? `${min} – ${max}` : min ? `≥ ${min}` : max ? `≤ ${max}` : "";
}

function matcher({ method, currency, country, amount, attributes = {} }: Matcher): string {
  const parts: [label: string, values: string[] | undefined][] = [
    [form.methods, method],
    [form.currencies, currency],
    [form.countries, country],
    [words.trial.amount, amount && [amount].flat().map(range)],
    ...Object.entries(attributes),
  ];
  return parts.flatMap(([label, values]) => (values ? `${label} ${values.join(", ")}` : [])).join(" · ");
}

function rule({ name, when = {}, use }: Rule, nameOf: NameOf): string {
  const tiers = use.map((tier) =>
    Object.entries(tier)
      .map(([id, weight]) => `${nameOf(id)} (${weight})`)
      .join(", "),
  );
  return `${name ? `${name}: ` : ""}${history.rule(matcher(when), tiers)}`;
}
