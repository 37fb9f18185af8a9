import type { z } from "zod";
import type { FlawCode } from "./flaw-codes.js";
import type { Decision } from "./payments/types.js";

export const errorCodes = [
  "invalid_table",
  "invalid_payment",
  "invalid_report",
  "invalid_input",
  "no_channel",
  "payment_conflict",
  "already_paid",
  "attempts_exhausted",
  "history_lost",
  "unknown_payment",
  "unknown_channel",
  "unknown_version",
  "unknown_token",
  "token_exists",
  "version_conflict",
  "store_unavailable",
] as const;

/** `invalid_input` is for what is neither table, payment nor report: an option, a scenario, a log. */
export type ErrorCode = (typeof errorCodes)[number];

/** One thing wrong with some input, and where. */
export interface Problem {
  file?: string;
  /** The row of a sheet or the line of a text file, from 1. */
  row?: number;
  field?: string;
  /** In English. */
  message: string;
  /** For a table or its file: what kind of problem it is, and the values needed to word it in another language. */
  code?: FlawCode;
  values?: Record<string, string | number>;
}

export interface ErrorDetails {
  /** With the `invalid_*` codes: every problem found. */
  problems?: Problem[];
  /** With `no_channel`: why each channel is out, by id. */
  reasons?: Record<string, string>;
  /** With `no_channel`, where only a rate limit stands in the way: how long until it has room. */
  retryAfterMs?: number;
  /** With `payment_conflict` and `already_paid`: the attempt that stands in the way. */
  decision?: Decision;
  cause?: unknown;
}

export class PaydrawError extends Error {
  override readonly name = "PaydrawError";
  readonly code: ErrorCode;
  declare readonly problems?: ErrorDetails["problems"];
  declare readonly reasons?: ErrorDetails["reasons"];
  declare readonly retryAfterMs?: ErrorDetails["retryAfterMs"];
  declare readonly decision?: ErrorDetails["decision"];

  constructor(code: ErrorCode, message: string, { cause, ...details }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    Object.assign(this, details);
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is PaydrawError {
  return error instanceof PaydrawError && error.code === code;
}

/** For `catch`, where the work can wait or be done without: an outage gives `value`, and all else is thrown on. */
export function ifUnavailable<T>(value: T): (error: unknown) => T {
  return (error) => {
    if (hasCode(error, "store_unavailable")) return value;
    throw error;
  };
}

/** What the schema makes of some input. It fails with `code`, listing every problem. */
export function checked<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  code: ErrorCode = "invalid_input",
): z.output<Schema> {
  const { success, data, error } = schema.safeParse(input);
  if (success) return data;
  throw invalid(
    code,
    error.issues.map(({ path, message }) => ({ field: path.join(".") || undefined, message })),
  );
}

/** An error that lists every problem, one to a line, each with its place. */
export function invalid(code: ErrorCode, problems: Problem[]): PaydrawError {
  const lines = problems.map(({ file, row, field, message }) => {
    const place = [file, row === undefined ? undefined : `row ${row}`, field].filter(Boolean).join(", ");
    return place ? `${place}: ${message}` : message;
  });
  return new PaydrawError(code, lines.join("\n"), { problems });
}
