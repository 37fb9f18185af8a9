import { invalid, type Problem } from "../errors.js";
import type { Outcome } from "../payments/types.js";
import { codesIn } from "./answer.js";
import {
  type Ambiguous,
  type CodeField,
  type CodeOverrides,
  type Codes,
  codeFields,
  type Meaning,
  type ProviderCodes,
} from "./code-list.js";
import { alipay } from "./codes/alipay.js";
import { paypal } from "./codes/paypal.js";
import { stripe } from "./codes/stripe.js";
import { unionpay } from "./codes/unionpay.js";
import { wechat } from "./codes/wechat.js";

const lists = { alipay, wechat, unionpay, paypal, stripe };
export type Provider = keyof typeof lists;
export const providers = Object.keys(lists) as Provider[];

export const calls = ["create", "pay", "resend", "query", "close", "notify"] as const;

type Code = Codes[CodeField];

/** What a provider answered: the whole `answer`, or every field that it has. */
export interface ProviderAnswer {
  /**
   * `create` makes an order that someone may pay later, and moves no money. `pay` is the first call that moves money,
   * and any later one for the same order is a `resend`.
   */
  call: (typeof calls)[number];
  /** What the provider's SDK returned or threw, as it is, or `{ status, body }` from an HTTP client. */
  answer?: unknown;
  /** Alipay's `sub_code`, UnionPay's `origRespCode`, a PayPal capture's `status`, Stripe's `decline_code`. */
  subCode?: Code;
  /** The order's state: `trade_status`, `trade_state`, or the `status` of an order or PaymentIntent. */
  status?: Code;
  /** The result or error code. A lone sub-code or state may go here too. */
  code?: Code;
  /** The `type` of a Stripe error. */
  type?: Code;
  httpStatus?: Code;
  /** The shop scanned the payer's code, so the pay call itself moves the money. */
  barcode?: boolean;
  /** The caller promises that nothing resent this pay call. The official Stripe and Alipay SDKs do resend. */
  sentOnce?: boolean;
}

/** A channel or a decision, whose `codes` override the provider's list. */
export interface ProviderAccount {
  provider?: string;
  codes?: CodeOverrides;
}

const answerKeys: readonly string[] = ["call", "answer", ...codeFields, "barcode", "sentOnce"];

interface Given {
  field: CodeField;
  code: string;
}

/** Turns a provider's answer into the outcome to report. It never allows another channel if the order may be paid. */
export function classify(provider: Provider | ProviderAccount, answer: ProviderAnswer): Outcome {
  return classifyWithCode(provider, answer).outcome;
}

/** The outcome, with the answer's most specific code for the payment's record. */
export function classifyWithCode(
  provider: Provider | ProviderAccount,
  answer: ProviderAnswer,
): { outcome: Outcome; code?: string } {
  const account = typeof provider === "object" && provider !== null ? provider : { provider };
  check(account.provider, answer);
  const list = lists[account.provider as Provider];
  const given = givenCodes(list, answer);
  return { outcome: outcomeOf(list, account.codes ?? {}, given, answer), code: given[0]?.code };
}

/** The codes of one answer, those on the order's state first. */
function givenCodes(list: ProviderCodes, answer: ProviderAnswer): Given[] {
  const found = codesIn(answer.answer, list);
  const given: Given[] = [];
  for (const field of new Set([...list.stateFields, ...codeFields])) {
    const code = String(answer[field] ?? found[field] ?? "");
    if (code !== "") given.push({ field, code });
  }
  return given;
}

function outcomeOf(
  list: ProviderCodes,
  overrides: CodeOverrides,
  given: Given[],
  answer: ProviderAnswer,
): Outcome {
  const { call, sentOnce } = answer;
  const { meaning, by } = decidingCode(list, overrides, given, answer);
  if (meaning === "success") return "success";
  if (call === "close" && confirmsClose(list, given)) return "voided";
  const isState = ({ field, code }: Given): boolean =>
    list.stateFields.includes(field) || list.states.includes(code);
  const hasState = given.some(isState);

  switch (meaning) {
    case "pending":
      return "pending";
    case "payer_error":
    case "declined": {
      // A refused query, resend or close says nothing of the order, which may be paid.
      const isAboutOrder = isState(by!) || given.some(({ code }) => code === list.stateAfterRefusal);
      return isAboutOrder || call === "create" || call === "pay" || call === "notify" ? meaning : "unknown";
    }
    case "failed":
    case "rejected":
      return !hasState && (call === "create" || call === "pay") ? meaning : "unknown";
    case "transient":
      return !hasState && (call === "create" || (call === "pay" && sentOnce === true)) ? "failed" : "unknown";
    case "unknown":
      // Even if the order was created, nobody can pay it without its link.
      return !hasState && call === "create" ? "failed" : "unknown";
  }
}

/** Finds the first code whose meaning is unambiguous. A success after an unlisted code counts as `unknown`. */
function decidingCode(
  list: ProviderCodes,
  overrides: CodeOverrides,
  given: Given[],
  { call, barcode }: ProviderAnswer,
): { meaning: Meaning; by?: Given } {
  let ambiguous: Ambiguous | undefined;
  let unlisted = false;
  for (const { field, code } of given) {
    const meaning = meaningOf(list, overrides, code, call);
    if (meaning === undefined) unlisted ||= field !== "httpStatus";
    else if (typeof meaning === "string") {
      return { meaning: meaning === "success" && unlisted ? "unknown" : meaning, by: { field, code } };
    } else if (meaning.paidBy.some((proof) => proof === field)) {
      return { meaning: unlisted ? "unknown" : "success" };
    } else ambiguous ??= meaning;
  }
  if (ambiguous === undefined || unlisted) return { meaning: "unknown" };
  const occasion = barcode === true && (call === "pay" || call === "resend") ? "barcode" : call;
  return { meaning: ambiguous.paidBy.some((proof) => proof === occasion) ? "success" : ambiguous.otherwise };
}

function meaningOf(
  list: ProviderCodes,
  overrides: CodeOverrides,
  code: string,
  call: ProviderAnswer["call"],
): Meaning | Ambiguous | undefined {
  const listed = listedMeaning(list, code, call);
  if (!Object.hasOwn(overrides, code)) return listed;
  // A code that says that the order exists or is paid cannot be overridden.
  if (listed === "success" || listed === "pending" || typeof listed === "object") return listed;
  const override = overrides[code]!;
  const mayHidePayment = call === "pay" && (listed === "transient" || listed === "unknown");
  return mayHidePayment && override !== "pending" && override !== "unknown" ? "transient" : override;
}

function listedMeaning(
  { ambiguous, onCreate, meanings }: ProviderCodes,
  code: string,
  call: ProviderAnswer["call"],
): Meaning | Ambiguous | undefined {
  if (Object.hasOwn(ambiguous, code)) return ambiguous[code];
  if (/^2\d\d$/.test(code)) return { paidBy: [], otherwise: "pending" };
  if (/^5\d\d$/.test(code)) return "unknown";
  if (call === "create" && Object.hasOwn(onCreate, code)) return onCreate[code];
  return (Object.keys(meanings) as Meaning[]).find((meaning) => meanings[meaning].includes(code));
}

/** Only the most specific code counts: HTTP 200 may carry an error. */
function confirmsClose({ closed }: ProviderCodes, [first]: Given[]): boolean {
  return first !== undefined && closed.includes(first.code);
}

function check(provider: string | undefined, answer: ProviderAnswer | undefined): void {
  const problems: Problem[] = [];
  if (!providers.some((known) => known === provider)) {
    problems.push({ field: "provider", message: `must be one of ${providers.join(", ")}` });
  }
  if (!calls.some((call) => call === answer?.call)) {
    problems.push({ field: "call", message: `must be one of ${calls.join(", ")}` });
  }
  // If a misspelled field were ignored, a less specific one would decide the outcome.
  for (const field of typeof answer === "object" ? Object.keys(answer ?? {}) : []) {
    if (!answerKeys.includes(field)) {
      const advice = "; give a provider's own answer as `answer`";
      problems.push({ field, message: `is not one of ${answerKeys.join(", ")}${advice}` });
    }
  }
  if (problems.length > 0) throw invalid("invalid_input", problems);
}
