import type { CodeOutcome } from "../table/types.js";

/** The fields of an answer that can hold a code, the most specific first. */
export const codeFields = ["subCode", "status", "code", "type", "httpStatus"] as const;
export type CodeField = (typeof codeFields)[number];
export type Codes = Partial<Record<CodeField, string | number | null>>;

/** A provider's JSON, form or XML, as parsed. Nothing in it can be trusted to be there. */
// biome-ignore lint/suspicious/noExplicitAny: each provider has its own shapes, read with optional chaining.
export type Body = Record<string, any>;

/** A channel's `codes`. */
export type CodeOverrides = Record<string, CodeOutcome>;

/**
 * What a code says. `transient` is a refusal that comes and goes, such as a rate limit: it took no money itself,
 * but it may answer a resend of a call that did.
 */
export type Meaning = CodeOutcome | "success" | "transient";

/** A code that may mean only that the call worked. Any unambiguous code in the answer takes precedence over it. */
export interface Ambiguous {
  /** What shows that it means "paid": the field that it came in, a notification, or a barcode payment. */
  paidBy: ("subCode" | "status" | "notify" | "barcode")[];
  otherwise: "pending" | "unknown";
}

export interface ProviderCodes {
  /** Finds the codes in the body of an answer or a notification. */
  read(body: Body): Codes;
  /** The fields that describe the order. The others describe the call. */
  stateFields: CodeField[];
  /** Codes that are always the order's state, in whichever field they are given. */
  states: string[];
  /** In this state, the order's error code is the result of the payer's last try, and not an error of the call. */
  stateAfterRefusal?: string;
  /** The answers to a close which confirm that the order is unpaid and can no longer be paid. */
  closed: string[];
  /** Codes that mean something else on a create, where there is no payer yet. */
  onCreate: Record<string, "failed" | "rejected">;
  ambiguous: Record<string, Ambiguous>;
  meanings: Record<Meaning, string[]>;
}
