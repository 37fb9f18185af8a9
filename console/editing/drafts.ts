import type { Channel, Table } from "../../src/table/types.js";
import { baseWeights } from "../../src/table/weights.js";

/**
 * Lays what the operator typed over checked values. Figures stay as typed, for the service to read or to
 * refuse, and what was left empty is left out.
 */
export function withTyped<T extends Table | Channel>(checked: T, typed: object): T {
  const tidied = Object.entries(typed).map(([key, value]) => [key, withoutBlanks(value)]);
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

/** Weights go on all channels or on none, so giving one fixes the others where they are. */
export function weightedChannels(table: Table): Channel[] {
  const weights = baseWeights(table);
  return table.channels.map((channel, index) => ({ ...channel, weight: weights[index] }));
}

/** Splits at commas, the Chinese ones too. */
export function splitList(text: string): string[] {
  return text.split(/[,，、]/).filter((item) => item.trim());
}
