import * as z from "zod";
import { PaydrawError } from "../../errors.js";
import { limits } from "../../limits.js";
import { isMapping } from "../json.js";
import { type Flaw, flawOf, quote, refuse, suggestion } from "../wording.js";

/*
 * Values are tidied inside checks rather than by transforms. So each schema has one JSON Schema for
 * requests and replies, and runs in both directions, as the service needs.
 */

type Payload = z.core.ParsePayload<unknown>;

/**
 * Only this many of a mapping's unknown keys get a suggestion. Finding one is slow, and so many are unlikely
 * to be typos.
 */
const KEYS_ADVISED = 8;

/** One value, read from its text by a function that may `refuse` it. `json` describes it for OpenAPI. */
export function scalar<T>(
  read: (text: string) => T,
  json: z.GlobalMeta,
  maxLength: number = limits.tableTextLength,
): z.ZodType<T> {
  const readValue = (value: unknown): T => {
    const result = read(textOf(value, maxLength));
    // The normalised spelling can be longer, and must still pass when the table is checked again.
    if (typeof result === "string") checkLength(result, maxLength);
    return result;
  };
  return rewritten(readValue, { type: "string", ...json });
}

/** An object with these keys and no others. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const keys = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key, place) => unknownKey(key, place < KEYS_ADVISED ? keys : undefined)).join("\n")
        : (absence(issue.input) ?? `must be a mapping with the keys ${keys.join(", ")}`),
  });
}

export function list<T>(item: z.ZodType<T>): z.ZodArray<z.ZodType<T>> {
  return z.array(item, { error: (issue) => absence(issue.input) ?? "must be a list" });
}

/** A list, for which one item alone may stand. */
export function listOrOne<T>(items: z.ZodArray<z.ZodType<T>>): z.ZodType<T[]> {
  return z
    .union([items, items.element])
    .overwrite((value) => (Array.isArray(value) ? value : [value])) as z.ZodType<T[]>;
}

/** An object whose keys are the user's. `z.record` will not do: it drops a key named `__proto__`. */
export function keyed<T>(
  readKey: (text: string) => string,
  item: z.ZodType<T>,
  { example, ...json }: z.GlobalMeta & { example: string },
): z.ZodType<Record<string, T>> {
  const read = (value: unknown, { issues }: Payload): Record<string, T> => {
    if (!isMapping(value)) refuse(absence(value) ?? `must be a mapping such as ${example}`, "wrong_shape");
    const entries = new Map<string, T>();
    for (const [typed, input] of Object.entries(value)) {
      const key = readKey(textOf(typed, limits.tableTextLength));
      if (entries.has(key)) refuse(`has ${quote(key)} twice`, "duplicate", { text: key });
      const { data, error } = item.safeParse(input);
      for (const issue of error?.issues ?? [])
        issues.push({ ...issue, input, path: [typed, ...issue.path] } as z.core.$ZodRawIssue);
      entries.set(key, data!);
    }
    return Object.fromEntries(entries);
  };
  return rewritten(read, { type: "object", ...json });
}

/** A check across the parts of a value, run once those are sound. `check` says what is wrong, if anything. */
export function across<T>(check: (value: T) => Flaw | string | false | undefined): z.core.CheckFn<T> {
  return ({ value, issues }) => {
    const found = check(value);
    if (found) issues.push(issueOf(typeof found === "string" ? { message: found } : found, value));
  };
}

function rewritten<T>(read: (value: unknown, payload: Payload) => T, json: z.GlobalMeta): z.ZodType<T> {
  const check = (payload: Payload): void => {
    try {
      payload.value = read(payload.value, payload);
    } catch (error) {
      if (!(error instanceof PaydrawError)) throw error;
      payload.issues.push(issueOf(flawOf(error), payload.value));
    }
  };
  return z.unknown().check(check).meta(json) as z.ZodType<T>;
}

function issueOf({ message, ...params }: Flaw, input: unknown): z.core.$ZodRawIssue {
  return { code: "custom", message, params, input };
}

function textOf(value: unknown, maxLength: number): string {
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.toISOString();
  if (!["string", "number", "bigint", "boolean"].includes(typeof value))
    refuse(
      absence(value) ?? "must be one value, not a list or a mapping",
      absence(value) ? "missing" : "wrong_shape",
    );
  if (Number.isInteger(value) && !Number.isSafeInteger(value))
    refuse(`${value} is too large a number to be exact; if it is an id, give it as text`, "too_large", {
      text: String(value),
    });
  if (typeof value === "number" && !Number.isFinite(value))
    refuse(`${value} is not a finite number`, "not_a_number", { text: String(value) });
  const text = String(value).trim();
  if (text === "") refuse("is empty", "missing");
  checkLength(text, maxLength);
  return text;
}

function checkLength(text: string, maxLength: number): void {
  if (text.length > maxLength)
    refuse(`is longer than ${maxLength} characters`, "too_long", { limit: maxLength });
}

function absence(value: unknown): string | undefined {
  if (value === undefined) return "is missing";
  return value === null ? "is empty" : undefined;
}

function unknownKey(key: string, known: string[] | undefined): string {
  const advice = known && (suggestion(key, known) || `; the keys here are ${known.join(", ")}`);
  return `unknown key ${quote(key)}${advice ?? ""}`;
}
