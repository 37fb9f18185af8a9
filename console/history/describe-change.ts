import type { TableChange } from "../../src/table/changes.js";
import type { Channel } from "../../src/table/types.js";
import { fieldLabel } from "../words/field-label.js";
import { words } from "../words/index.js";
import { writeValue } from "./write-value.js";

interface Description {
  subject: string;
  from?: string;
  to?: string;
}

/** What a table means by leaving these out. */
const defaults: Record<string, string> = { status: "active", strategy: "weighted" };

export function describeChange(change: TableChange, nameOf: (id: string) => string): Description {
  const { channel, field } = change;
  if (field === undefined) {
    const { id, name = id, ...settings } = (change.to ?? change.from) as Channel;
    const text = Object.entries({ id, ...settings })
      .map(([key, value]) => `${fieldLabel(key)} ${writeValue(key, value, nameOf)}`)
      .join(" · ");
    return change.to
      ? { subject: words.history.added(name), to: text }
      : { subject: words.history.removed(name), from: text };
  }
  const subject = channel === undefined ? fieldLabel(field) : `${nameOf(channel)} · ${fieldLabel(field)}`;
  const [from, to] = differingParts(change.from ?? defaults[field], change.to ?? defaults[field]).map(
    (value) => (value === undefined ? undefined : writeValue(field, value, nameOf)),
  );
  return {
    subject,
    from: from === to ? undefined : from,
    to: to ?? (change.to ? undefined : words.history.unset),
  };
}

/** Two lists, such as of a thousand rules, without the items that they begin and end with alike. */
function differingParts(from: unknown, to: unknown): unknown[] {
  if (!Array.isArray(from) || !Array.isArray(to)) return [from, to];
  const alike = (index: number): boolean => JSON.stringify(from.at(index)) === JSON.stringify(to.at(index));
  const shortest = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shortest && alike(head)) head++;
  while (head + tail < shortest && alike(-1 - tail)) tail++;
  return [from, to].map((items) =>
    head + tail < items.length ? items.slice(head, items.length - tail) : undefined,
  );
}
