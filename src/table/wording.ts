import { PaydrawError, type Problem } from "../errors.js";

const longestQuote = 60;

/** What is wrong with a value, before its place is known. */
export type Flaw = Pick<Problem, "message" | "code" | "values">;

/** `values.text` is what the user wrote, and is made safe to show. */
export function flaw(message: string, code: Flaw["code"], values?: Flaw["values"]): Flaw {
  if (!values) return { message, code };
  return {
    message,
    code,
    values: "text" in values ? { ...values, text: quote(String(values.text)) } : values,
  };
}

export function flawOf({ message, problems }: PaydrawError): Flaw {
  return problems?.[0] ?? { message };
}

/** Refuses one value. The caller that knows its place adds that. */
export function refuse(message: string, code?: Flaw["code"], values?: Flaw["values"]): never {
  // A stack trace is of no use here, and making one for each bad value of a large file would be most of the work.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  const error = new PaydrawError(
    "invalid_input",
    message,
    code && { problems: [flaw(message, code, values)] },
  );
  Error.stackTraceLimit = stackTraceLimit;
  throw error;
}

/** Refuses text that is not written as `what` should be, as in `"x" is not an amount such as "19.99 CNY"`. */
export function refuseFormat(text: string, what: string, ...examples: [string, ...string[]]): never {
  const message = `${quote(text)} is not ${what} such as "${examples.join('" or "')}"`;
  refuse(message, "bad_format", { text, example: examples[0] });
}

/** A user's text, safe to show: short, with nothing invisible, and without any URL, which may hold a secret. */
export function quote(text: string): string {
  const shown = text.slice(0, longestQuote + 1).replace(/(:\/\/|\?\w+=).*|:.*@.*/s, "…");
  const short = shown.length > longestQuote ? `${shown.slice(0, longestQuote)}…` : shown;
  return JSON.stringify(short).replace(/[\p{Cc}\p{Cf}]/gu, (c) => `\\u{${c.codePointAt(0)!.toString(16)}}`);
}

/** Gives "; did you mean …?" if the word looks like a typo of a known one, and otherwise nothing. */
export function suggestion(word: string, known: Iterable<string>): string {
  const found = nearest(word, known);
  return found === undefined ? "" : `; did you mean ${quote(found)}?`;
}

export function nearest(word: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let toBeat = Math.min(Math.floor(word.length / 3), 3) + 1;
  for (const candidate of known) {
    if (Math.abs(candidate.length - word.length) >= toBeat) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance < toBeat) [best, toBeat] = [candidate, distance];
  }
  return best;
}

/** Counts two swapped letters as one edit, since that is the commonest typo. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(last[j]! + 1, row[j - 1]! + 1, last[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        row[j] = Math.min(row[j]!, older[j - 2]! + 1);
    }
    [older, last] = [last, row];
  }
  return last[b.length]!;
}
