import { isSame } from "../../src/table/parts.js";

/**
 * Lays what the operator typed over checked values. Figures stay as typed, for the service to read or to
 * refuse, and what was left empty is left out.
 */
export function withTyped<T extends object>(checked: T, typed: object): T {
  const tidied = Object.entries(typed).map(([key, value]) => [
    key,
    // `meta` is handed to the shop as it is, so nothing in it is tidied.
    value === checked[key as keyof T] || key === "meta" ? value : withoutBlanks(value),
  ]);
  return { ...checked, ...Object.fromEntries(tidied) };
}

function withoutBlanks(value: unknown): unknown {
  if (typeof value === "string") return value.trim() || undefined;
  if (typeof value !== "object" || value === null) return value;
  const kept = Object.entries(value)
    .map(([key, item]) => [key, withoutBlanks(item)] as const)
    .filter(([, item]) => item !== undefined);
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

/** The keys in which `after` is not `before`: what would have to be typed to make one of the other. */
export function typedBetween<T extends object>(before: T | undefined, after: T): Partial<T> {
  const keys = [...new Set([...Object.keys(before ?? {}), ...Object.keys(after)])] as (keyof T)[];
  return Object.fromEntries(
    keys.filter((key) => !isSame(before?.[key], after[key])).map((key) => [key, after[key]]),
  ) as Partial<T>;
}
