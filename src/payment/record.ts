import { PaydrawError } from "../errors.js";
import type { Attempt, Attempts } from "./life.js";
import type { Outcome } from "./types.js";

// A payment as the store keeps it: the format's version, then a row for each attempt, with ";" between rows
// and "|" between fields. Millions are kept, so a usual one is made to fit Redis's 48-byte allocation: times
// are in base 36, and the small fields share one number.

const FORMAT: string = "1";

/** Stored by place: only ever add to the end. */
const OUTCOMES: (Outcome | undefined)[] = [
  undefined,
  "pending",
  "unknown",
  "failed",
  "payer_error",
  "declined",
  "voided",
  "success",
];
const FAULTS: Attempt["fault"][] = [undefined, "unknown", "failed"];

const DAY_MS = 86_400_000;
const RESERVED = /[|;%]/;

export function encodeRecord(attempts: Attempts): string {
  let record = FORMAT;
  for (const { channel, at, day, terms, outcome, unsure, fault, probe, held, heldUntil } of attempts) {
    const bits =
      OUTCOMES.indexOf(outcome) | (FAULTS.indexOf(fault) << 3) | (+unsure << 5) | (+probe << 6) | (held << 7);
    const heldFor = held === 0 ? "" : (heldUntil - at).toString(36);
    const { amount = "", currency = "", method = "", country, attributes, channels } = terms;
    record += `;${escaped(channel)}|${day.toString(36)}|${(at - day * DAY_MS).toString(36)}|${bits.toString(36)}|${heldFor}`;
    record += `|${amount}|${currency}|${escaped(method)}`;
    if (country !== undefined || attributes || channels) record += `|${escaped(country ?? "")}`;
    if (attributes || channels) record += `|${escaped(JSON.stringify([attributes, channels]))}`;
  }
  return record;
}

export function decodeRecord(record: string): Attempts {
  const rows = record.split(";");
  const format = rows.shift();
  if (format !== FORMAT) {
    throw new PaydrawError("invalid_input", `This payment is stored in format ${format}: upgrade paydraw.`);
  }
  return rows.map(toAttempt);
}

function toAttempt(row: string): Attempt {
  const [channel, dayText, sinceMidnight, bitsText, heldFor, amount, currency, method, country, lists] =
    row.split("|");
  const day = Number.parseInt(dayText!, 36);
  const at = day * DAY_MS + Number.parseInt(sinceMidnight!, 36);
  const bits = Number.parseInt(bitsText!, 36);
  const more = lists && JSON.parse(unescaped(lists));
  return {
    channel: unescaped(channel!),
    at,
    day,
    terms: {
      amount: amount ? Number(amount) : undefined,
      currency: currency || undefined,
      method: method ? unescaped(method) : undefined,
      country: country ? unescaped(country) : undefined,
      attributes: more?.[0] ?? undefined,
      channels: more?.[1] ?? undefined,
    },
    outcome: OUTCOMES[bits & 7],
    unsure: (bits & 32) !== 0,
    fault: FAULTS[(bits >> 3) & 3],
    probe: (bits & 64) !== 0,
    held: bits >> 7,
    heldUntil: heldFor ? at + Number.parseInt(heldFor, 36) : at,
  };
}

function escaped(text: string): string {
  return RESERVED.test(text) ? text.replace(new RegExp(RESERVED, "g"), encodeURIComponent) : text;
}

function unescaped(text: string): string {
  return text.includes("%") ? decodeURIComponent(text) : text;
}
