import { type Fields, isMapping } from "./json.js";

// How a table divides into the settings that people change one at a time. The console runs this on drafts that
// are not checked yet, so it takes figures as they were typed.

/** A value's parts in their order, each under a name that stays the same when the part is edited. */
export type Parts = Map<string, unknown>;

const currencyIn = (amount: unknown): string | undefined =>
  /[A-Z]{3}/.exec(`${amount ?? ""}`.toUpperCase())?.[0];

/** What tells the items of each list apart. */
const itemNames = new Map<string, (item: Fields) => unknown>([
  ["channels", ({ id }) => id],
  ["caps", ({ per, amount }) => `${per} ${currencyIn(amount) ?? "count"}`],
  ["amount", ({ min, max }) => currencyIn(min ?? max)],
  ["maintenance", ({ from }) => from],
  ["rebates", ({ from }) => from],
  ["rules", ({ name, when }) => name ?? JSON.stringify(when)],
]);

/** Lists whose items have no fixed identity: an edit may change the very thing that names one. */
const renamable = new Set(["maintenance", "rebates", "rules"]);

/** Mappings whose keys are separate settings, so that leaving the mapping out is the same as leaving out each key. */
const groups = new Set(["accepts", "when", "attributes", "share", "meta", "codes"]);

export function isWordList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

/** Whether the values that this key has in some tables are a list of named items. A cap's `amount` is not. */
export function isItemList(key: string, values: unknown[]): boolean {
  return itemNames.has(key) && values.every((value) => [value ?? []].flat().every(isMapping));
}

export function isGroup(key: string, values: unknown[]): boolean {
  return groups.has(key) && values.every((value) => isMapping(value) || value === undefined);
}

export function fieldsOf(mapping: unknown): Parts {
  return new Map(Object.entries(mapping ?? {}));
}

/** The items of the list under `key`. One that was edited from an item of `before` goes by that item's name. */
export function itemsOf(key: string, list: unknown, before?: Parts): Parts {
  const items: Parts = new Map();
  for (const item of [list ?? []].flat()) {
    let name = String(itemNames.get(key)!(item as Fields));
    if (items.has(name)) name += ` ${items.size}`;
    items.set(name, item);
  }
  if (!before || !renamable.has(key)) return items;

  const gone = [...before.keys()].filter((name) => !items.has(name));
  const fresh = [...items.keys()].filter((name) => !before.has(name));
  if (gone.length !== fresh.length) return items;
  const pairs = fresh.map((name, place) => [name, gone[place]!] as const);
  // A rule that has nothing in common with the removed one is a new rule.
  const formerNames = new Map(
    pairs.filter(([name, former]) => key !== "rules" || shareAField(items.get(name), before.get(former))),
  );
  return new Map([...items].map(([name, item]) => [formerNames.get(name) ?? name, item]));
}

function shareAField(item: unknown, other: unknown): boolean {
  const others = fieldsOf(other);
  return [...fieldsOf(item)].some(([key, value]) => value !== undefined && isSame(value, others.get(key)));
}

/** Whether the names that both lists have are in another order. */
export function isReordered(before: string[], after: string[]): boolean {
  const [old, current] = [new Set(before), new Set(after)];
  const kept = after.filter((name) => old.has(name));
  return before.filter((name) => current.has(name)).some((name, place) => name !== kept[place]);
}

/** Deep equality, where a typed "4" is the number 4. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (a === undefined || b === undefined) return false;
  if (typeof a !== "object" || typeof b !== "object") return typeof a !== "object" && `${a}` === `${b}`;
  const [left, right] = [fieldsOf(a), fieldsOf(b)];
  return [...new Set([...left.keys(), ...right.keys()])].every((key) =>
    isSame(left.get(key), right.get(key)),
  );
}
