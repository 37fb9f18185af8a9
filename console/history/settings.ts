// A table's settings in words, for someone who has never seen the file. A setting is found by its path, as in
// `["channels", "101", "caps", "day CNY"]`, where the step after a list's key is the name of an item.
import { isMapping } from "../../src/table/json.js";
import { ALL_MERCHANTS } from "../../src/table/merchants.js";
import type { AmountRange, Cap, Channel, CodeOutcome, Matcher, Rule, Table } from "../../src/table/types.js";
import type { NameOf } from "../live/names.js";
import { fieldLabel } from "../words/field-label.js";
import { words } from "../words/index.js";

type Values = Required<Omit<Table & Channel & Rule, "channels">>;
type Writer<Value> = (value: Value, nameOf: NameOf) => string;

const { history } = words;

const writers: { [Key in keyof Values]?: Writer<Values[Key]> } = {
  status: (status) => words.states[status],
  strategy: (strategy) => words.strategies[strategy],
  fallback: (id, nameOf) => nameOf(id),
  weight: (weight) => String(/\.\d{7}/.test(`${weight}`) ? Number(Number(weight).toPrecision(7)) : weight),
  accepts: matcher,
  when: matcher,
  use: (use, nameOf) => tiers(use, nameOf).join("; "),
  share: range,
  otherwise: (otherwise) => words.form.otherwise[otherwise],
  merchant: (names) =>
    [names]
      .flat()
      .map((name) => (name === ALL_MERCHANTS ? words.shell.allMerchants : name))
      .join(", "),
  meta: (meta) => JSON.stringify(meta),
  codes: (codes) =>
    Object.entries(codes)
      .map(([code, outcome]) => `${code} → ${words.payments.outcomes[outcome]}`)
      .join(", "),
  rateLimit: ({ per, count }) => history.rateLimit(count, per),
  healthCheck: ({ url, every }) => (every ? `${url} (${every})` : url),
};

/** For the items of lists. */
const itemWriters = new Map<string, Writer<never>>([
  ["channels", ({ id, name, ...settings }: Channel, nameOf) => fields(settings, nameOf) || (name ?? id)],
  ["amount", range],
  ["maintenance", ({ from, to }: Values["maintenance"][number]) => `${from} – ${to}`.replaceAll("T", " ")],
  [
    "caps",
    ({ per, amount, count }: Cap) => history.cap(amount ?? `${count} ${words.channels.payments}`, per),
  ],
  ["rebates", ({ from, rate }: Values["rebates"][number]) => history.rebate(rate, from)],
  ["rules", rule],
]);

export function writeSetting(path: string[], value: unknown, nameOf: NameOf): string {
  if (path[0] === "channels" && path.length > 3) {
    if (path[2] === "meta")
      return typeof value === "string" ? value : (JSON.stringify(value) ?? history.unset);
    if (path[2] === "codes" && value) return words.payments.outcomes[value as CodeOutcome];
  }
  const items = [value ?? []].flat();
  const key = path.at(-1)!;
  const writeItem = isItem(path, path.length - 1) ? itemWriters.get(path.at(-2)!) : itemWriters.get(key);
  if (writeItem && items.every(isMapping))
    return items.map((item) => writeItem(item as never, nameOf)).join("; ") || history.unset;
  const write = !isUsersKey(path, path.length - 1) && (writers[key as keyof Values] as Writer<unknown>);
  if (write) return (value !== undefined && write(value, nameOf)) || history.unset;
  return items.map((item) => (isMapping(item) ? fields(item, nameOf) : item)).join(", ") || history.unset;
}

/** As in "Alipay (101) · Caps · Daily cap (CNY)". */
export function settingLabel(path: string[], nameOf: NameOf): string {
  const labels = path.map((step, place) => {
    if (isUsersKey(path, place)) return step;
    if (!isItem(path, place)) return step === "channels" && path.length > 1 ? "" : fieldLabel(step);
    // The name of an item may be no more than its first value, or a rule's whole condition.
    if (place === path.length - 1 && path[place - 1] !== "channels") return "";
    return itemLabel(path[place - 1]!, step, nameOf);
  });
  return labels.filter(Boolean).join(" · ");
}

function itemLabel(list: string, name: string, nameOf: NameOf): string {
  if (list === "channels") return nameOf(name);
  if (list === "rules") return /^(\{|undefined)/.test(name) ? "" : name;
  if (list !== "caps") return name.replace("T", " ");
  const [per, measure] = name.split(" ");
  return `${words.channels.capPer[per as Cap["per"]]}${measure === "count" ? "" : ` (${measure})`}`;
}

function isItem(path: string[], place: number): boolean {
  const list = place - 1;
  return list >= 0 && itemWriters.has(path[list]!) && !isItem(path, list) && !isUsersKey(path, list);
}

/** A key that the user made up, such as an attribute's name. */
function isUsersKey(path: string[], place: number): boolean {
  return place > 0 && /^(attributes|meta|codes)$/.test(path[place - 1]!) && !isItem(path, place - 1);
}

function fields(mapping: object, nameOf: NameOf): string {
  return Object.entries(mapping)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      const written = writeSetting([key], value, nameOf);
      // Each part of `accepts` has a label of its own.
      return key === "accepts" ? written : `${fieldLabel(key)} ${written}`;
    })
    .join(" · ");
}

function range({ min, max }: AmountRange): string {
  return min && max ? `${min} – ${max}` : min ? `≥ ${min}` : max ? `≤ ${max}` : "";
}

function matcher({ attributes = {}, ...lists }: Matcher, nameOf: NameOf): string {
  const named = Object.entries(attributes).map(([name, values]) => `${name} = ${values.join(", ")}`);
  return [fields(lists, nameOf), ...named].filter(Boolean).join(" · ");
}

function tiers(use: Rule["use"], nameOf: NameOf): string[] {
  return use.map((tier) =>
    Object.entries(tier)
      .map(([id, weight]) => `${nameOf(id)} × ${weight}`)
      .join(", "),
  );
}

function rule({ name, when = {}, use = [] }: Rule, nameOf: NameOf): string {
  return `${name ? `${name}: ` : ""}${history.rule(matcher(when, nameOf), tiers(use, nameOf))}`;
}
