import { PaydrawError } from "../errors.js";
import type { Attempt, Attempts, Terms } from "./life.js";
import type { Outcome } from "./types.js";

// A payment as the store keeps it: the format's version, then a JSON array for each attempt. Millions are
// kept, so there are no key names, and the small fields share one number.

const FORMAT = 1;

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

type Row = [
  channel: string,
  at: number,
  day: number,
  bits: number,
  heldFor: number,
  amount?: number | null,
  currency?: string | null,
  method?: string | null,
  country?: string | null,
  attributes?: Terms["attributes"] | null,
  channels?: Terms["channels"] | null,
];

export function encodeRecord(attempts: Attempts): string {
  const rows: (number | Row)[] = [FORMAT];
  for (const { channel, at, day, terms, outcome, unsure, fault, probe, held, heldUntil } of attempts) {
    const bits =
      OUTCOMES.indexOf(outcome) | (FAULTS.indexOf(fault) << 3) | (+unsure << 5) | (+probe << 6) | (held << 7);
    const { amount, currency, method, country, attributes, channels } = terms;
    const heldFor = held === 0 ? 0 : heldUntil - at;
    const row: Row = [
      channel,
      at,
      day,
      bits,
      heldFor,
      amount,
      currency,
      method,
      country,
      attributes,
      channels,
    ];
    while (row[row.length - 1] === undefined) row.pop();
    rows.push(row);
  }
  return JSON.stringify(rows);
}

export function decodeRecord(value: string | undefined): Attempts {
  if (value === undefined) return [];
  const rows = JSON.parse(value) as [number, ...Row[]];
  if (rows[0] !== FORMAT) {
    throw new PaydrawError("invalid_input", `This payment is stored in format ${rows[0]}: upgrade paydraw.`);
  }
  const attempts: Attempt[] = [];
  for (let place = 1; place < rows.length; place++) attempts.push(toAttempt(rows[place] as Row));
  return attempts;
}

function toAttempt(row: Row): Attempt {
  const bits = row[3];
  return {
    channel: row[0],
    at: row[1],
    day: row[2],
    terms: {
      amount: row[5] ?? undefined,
      currency: row[6] ?? undefined,
      method: row[7] ?? undefined,
      country: row[8] ?? undefined,
      attributes: row[9] ?? undefined,
      channels: row[10] ?? undefined,
    },
    outcome: OUTCOMES[bits & 7],
    unsure: (bits & 32) !== 0,
    fault: FAULTS[(bits >> 3) & 3],
    probe: (bits & 64) !== 0,
    held: bits >> 7,
    heldUntil: row[1] + row[4],
  };
}
