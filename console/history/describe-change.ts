import type { TableChange } from "../../src/table/changes.js";
import type { Channel, ChannelStatus, StrategyName } from "../../src/table/types.js";
import { fieldLabel } from "../words/field-label.js";
import { words } from "../words/index.js";

interface Description {
  subject: string;
  from?: string;
  to?: string;
}

export function describeChange(
  { channel, field, from, to }: TableChange,
  nameOf: (id: string) => string,
): Description {
  if (field === undefined) {
    const { id, name = id, ...settings } = (to ?? from) as Channel;
    const values = Object.entries(settings).map(([key, value]) => `${fieldLabel(key)} ${write(key, value)}`);
    const text = [`${fieldLabel("id")} ${id}`, ...values].join(" · ");
    return to
      ? { subject: words.history.added(name), to: text }
      : { subject: words.history.removed(name), from: text };
  }
  const subject = channel === undefined ? fieldLabel(field) : `${nameOf(channel)} · ${fieldLabel(field)}`;
  const [before, after] = [write(field, from), write(field, to)];
  // A default that was only spelled out, or no longer is.
  if (before === after && (from === undefined || to === undefined)) return { subject, to: after };
  return { subject, from: before, to: after };
}

function write(field: string, value: unknown): string {
  if (field === "status") return words.states[(value ?? "active") as ChannelStatus];
  if (field === "strategy") return words.strategies[(value ?? "weighted") as StrategyName];
  return value === undefined ? words.history.unset : plainly(value);
}

/** Much as a table file has it, without the punctuation that only a parser needs. */
function plainly(value: unknown, nested = false): string {
  if (typeof value === "number" && !Number.isInteger(value)) return String(Number(value.toPrecision(7)));
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return value.map((item) => plainly(item, value.length > 1 || nested)).join(", ");
  const pairs = Object.entries(value).map(([key, item]) => `${key}: ${plainly(item, true)}`);
  return nested ? `(${pairs.join("; ")})` : pairs.join("; ");
}
