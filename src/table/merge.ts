import { isMapping } from "./json.js";
import {
  fieldsOf,
  isGroup,
  isItemList,
  isReordered,
  isSame,
  isWordList,
  itemsOf,
  type Parts,
} from "./parts.js";
import type { Table } from "./types.js";

/** One value in a table and in two edits of that table. `undefined` is a value that is left out. */
export interface Versions<T = unknown> {
  base: T;
  mine: T;
  theirs: T;
}

/** A setting that both edits changed, each in its own way. */
export interface Clash extends Versions {
  /** Keys, and the names of list items, as in `["channels", "101", "caps", "day CNY", "amount"]`. */
  path: string[];
  /** The values are the names of a list's items, which the two edits put in different orders. */
  isOrder?: boolean;
}

export type Side = "mine" | "theirs";
type Choose = (clash: Clash) => Side;

/** A three-way merge, setting by setting. `choose` settles each clash. The result is not checked. */
export function mergeTables(tables: Versions<Table>, choose: Choose): Table {
  return merge([], "", tables, choose) as Table;
}

/** `key` is the one that the values stand under, and is empty for a list's item. */
function merge(path: string[], key: string, versions: Versions, choose: Choose): unknown {
  const { base, mine, theirs } = versions;
  if (isSame(mine, base) || isSame(mine, theirs)) return theirs;
  if (isSame(theirs, base)) return mine;

  if (isItemList(key, [base, mine, theirs])) return mergeItems(path, key, versions, choose);
  if (isGroup(key, [base, mine, theirs]) || (isMapping(mine) && isMapping(theirs)))
    return mergeFields(path, versions, choose);
  // A list that is left out means "any", so only lists that are all there can be merged word by word.
  if (isWordList(base) && isWordList(mine) && isWordList(theirs)) {
    const words = mergeWords({ base, mine, theirs });
    if (words.length > 0) return words;
  }
  return versions[choose({ path, ...versions })];
}

function mergeFields(path: string[], { base, mine, theirs }: Versions, choose: Choose): object | undefined {
  const parts = { base: fieldsOf(base), mine: fieldsOf(mine), theirs: fieldsOf(theirs) };
  const fields = [...new Set([...parts.theirs.keys(), ...parts.mine.keys()])]
    .map((key) => [key, merge([...path, key], key, partOf(parts, key), choose)] as const)
    .filter(([, value]) => value !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

function mergeItems(path: string[], key: string, lists: Versions, choose: Choose): unknown {
  const base = itemsOf(key, lists.base);
  const parts = { base, mine: itemsOf(key, lists.mine, base), theirs: itemsOf(key, lists.theirs, base) };
  const names = { base: [...base.keys()], mine: [...parts.mine.keys()], theirs: [...parts.theirs.keys()] };
  const items = mergeOrder(path, names, choose)
    .map((name) => merge([...path, name], "", partOf(parts, name), choose))
    .filter((item) => item !== undefined);
  // One amount range may be written without a list around it.
  if (items.length === 1 && isMapping(lists.theirs)) return items[0];
  return items.length > 0 || key === "channels" ? items : undefined;
}

/** The order of the edit that moved items. What only the other edit has stays before the item that follows it there. */
function mergeOrder(path: string[], names: Versions<string[]>, choose: Choose): string[] {
  const { base, mine, theirs } = names;
  let side: Side = isReordered(base, mine) ? "mine" : "theirs";
  if (side === "mine" && isReordered(base, theirs) && isReordered(mine, theirs))
    side = choose({ path, isOrder: true, ...names });

  const ahead = new Map(names[side].map((name): [string, string[]] => [name, []]));
  let waiting: string[] = [];
  for (const name of side === "mine" ? theirs : mine) {
    if (ahead.has(name)) {
      ahead.set(name, waiting);
      waiting = [];
    } else waiting.push(name);
  }
  return [...[...ahead].flatMap(([name, before]) => [...before, name]), ...waiting];
}

function mergeWords({ base, mine, theirs }: Versions<string[]>): string[] {
  const [before, inMine, inTheirs] = [new Set(base), new Set(mine), new Set(theirs)];
  return [...new Set([...theirs, ...mine])].filter(
    (word) => !before.has(word) || (inMine.has(word) && inTheirs.has(word)),
  );
}

function partOf({ base, mine, theirs }: Versions<Parts>, name: string): Versions {
  return { base: base.get(name), mine: mine.get(name), theirs: theirs.get(name) };
}
