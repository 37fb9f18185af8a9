import { limits } from "../../limits.js";
import type { Table } from "../types.js";
import { flaw } from "../wording.js";
import type { PlacedFlaw } from "./relations.js";

interface Size {
  values: number;
  characters: number;
}

/** The sizes of live tables' channels and rules, which never change. An edit keeps most of them. */
const knownSizes = new WeakMap<object, Size>();

/** Refuses a table that is too large before any work is done on it. Whatever a YAML alias repeats counts each time. */
export function sizeFlaw(table: Record<string, unknown>, live?: Table): PlacedFlaw | undefined {
  const overlong = overlongList(table);
  if (overlong) return overlong;
  for (const part of live ? [...live.channels, ...(live.rules ?? [])] : [])
    if (!knownSizes.has(part)) knownSizes.set(part, measure(part).size);

  const { size, fits } = measure(table);
  if (fits) return undefined;
  if (size.values > limits.tableValues)
    return {
      path: [],
      ...flaw(`the table has more than ${limits.tableValues} values`, "too_many", {
        limit: limits.tableValues,
      }),
    };
  if (size.characters > limits.tableFileBytes)
    return {
      path: [],
      ...flaw(`the table has more than ${limits.tableFileBytes} characters`, "too_long", {
        limit: limits.tableFileBytes,
      }),
    };
  return { path: [], ...flaw(`the table is nested more than ${limits.nesting} deep`, "wrong_shape") };
}

/** The table has too many channels, or too many rules. */
export function overlongList(table: Record<string, unknown>): PlacedFlaw | undefined {
  for (const key of ["channels", "rules"] as const) {
    const items = table[key];
    if (Array.isArray(items) && items.length > limits[key])
      return {
        path: [key],
        ...flaw(`has ${items.length} ${key}; the limit is ${limits[key]}`, "too_many", {
          limit: limits[key],
        }),
      };
  }
  return undefined;
}

/** It stops counting as soon as a limit is passed. */
function measure(whole: object): { size: Size; fits: boolean } {
  const size = { values: 0, characters: 0 };
  const fits = (value: unknown, depth: number): boolean => {
    const isObject = typeof value === "object" && value !== null;
    const known = isObject ? knownSizes.get(value) : undefined;
    size.values += known?.values ?? 1;
    size.characters += known?.characters ?? (typeof value === "string" ? value.length : 0);
    if (size.values > limits.tableValues || size.characters > limits.tableFileBytes || depth > limits.nesting)
      return false;
    if (known || !isObject) return true;
    if (Array.isArray(value)) {
      for (const item of value) if (!fits(item, depth + 1)) return false;
    } else {
      for (const key in value) {
        size.characters += key.length;
        if (!fits(value[key as keyof object], depth + 1)) return false;
      }
    }
    return true;
  };
  return { size, fits: fits(whole, 0) };
}
