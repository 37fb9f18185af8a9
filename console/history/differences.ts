import type { TableChange } from "../../src/table/changes.js";
import { defaultValues } from "../../src/table/changes.js";
import {
  fieldsOf,
  isGroup,
  isItemList,
  isReordered,
  isSame,
  isWordList,
  itemsOf,
  type Parts,
} from "../../src/table/parts.js";

/** One setting that changed. `from` or `to` is undefined where there was, or is, no value. */
export interface Difference {
  path: string[];
  from?: unknown;
  to?: unknown;
  /** The values are a list's items, which changed places. */
  isOrder?: boolean;
  /** From 0: where in its list a rule stands, or stood, or where the items that changed places begin. */
  place?: number;
}

/** The history keeps whole keys, such as all of a channel's caps. This finds the settings that differ within them. */
export function differencesOf(changes: TableChange[]): Difference[] {
  return changes.flatMap(({ channel, field, from, to, at }): Difference[] => {
    const owner = channel === undefined ? [] : ["channels", channel];
    if (field === undefined) return [{ path: owner, from, to }];
    // Release 0.1.0 also kept the order of ids after a removal, although no channel had moved.
    if (field === "channels")
      return isReordered(from as string[], to as string[])
        ? [{ path: [field], from, to, isOrder: true, place: at }]
        : [];
    return within([...owner, field], from ?? defaultValues.get(field), to ?? defaultValues.get(field), at);
  });
}

/** `at` is where the two values begin in a long list, of which the history keeps only the part that differs. */
function within(path: string[], from: unknown, to: unknown, at = 0): Difference[] {
  if (isSame(from, to)) return [];
  const key = path.at(-1)!;
  if (isGroup(key, [from, to]))
    return pairs(path, fieldsOf(from), fieldsOf(to)).flatMap((part) => within(part.path, part.from, part.to));
  // What is inside `meta` is the user's own, whatever its keys are called.
  if (path[2] === "meta" || !isItemList(key, [from, to])) return [{ path, from, to }];

  const before = itemsOf(key, from);
  const after = itemsOf(key, to, before);
  const items = pairs(path, before, after).filter((item) => !isSame(item.from, item.to));
  if (key !== "rules") return items;

  const placeOf = (item: Difference): number =>
    at + (item.to ? (to as unknown[]).indexOf(item.to) : (from as unknown[]).indexOf(item.from));
  const rules = items.map((item) => ({ ...item, place: placeOf(item) }));
  const moved = isReordered([...before.keys()], [...after.keys()]);
  return moved ? [...rules, { path, from, to, isOrder: true, place: at }] : rules;
}

function pairs(path: string[], before: Parts, after: Parts): Difference[] {
  return [...new Set([...before.keys(), ...after.keys()])].map((name) => ({
    path: [...path, name],
    from: before.get(name),
    to: after.get(name),
  }));
}

/** What a difference takes away: the whole setting, some words of a list, or some keys of an item. */
export function lossesOf({ path, from, to, isOrder }: Difference): Difference[] {
  if (from === undefined || isOrder) return [];
  if (to === undefined) return [{ path, from }];
  if (isWordList(from) && isWordList(to)) {
    const kept = new Set(to);
    const lost = from.filter((word) => !kept.has(word));
    return lost.length > 0 ? [{ path, from: lost }] : [];
  }
  if (typeof from !== "object" || Array.isArray(from)) return [];
  return pairs(path, fieldsOf(from), fieldsOf(to))
    .flatMap((part) => within(part.path, part.from, part.to))
    .flatMap(lossesOf);
}

export function isWholeChannel(path: string[]): boolean {
  return path[0] === "channels" && path.length === 2;
}
