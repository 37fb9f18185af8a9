import { styleText } from "node:util";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Characters that move the cursor, start a line or reorder what follows. */
const CONTROLS = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

/** Users' text as one line that is safe to show. */
export function plain(text: string): string {
  return withoutControls(withoutSecrets(text));
}

/** The escapes are JSON's, so this also suits a line of JSON. */
export function withoutControls(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Leaves only the host of each URL, since a health check's path or query may hold a key. */
export function withoutSecrets(text: string): string {
  if (!text.includes("://")) return text;
  return text
    .split(/(?<=\s)(?=[a-z+]{1,20}:\/\/)/i)
    .map((part) => withoutPassword(part).replace(/(:\/\/[^\s/?#]*)[/?#]\S+?(?=['",]{0,2}(\s|$))/, "$1/***"))
    .join("");
}

/** Hides the user and password of a URL. A URL parser is no use here, since a typed password may hold any character. */
function withoutPassword(text: string): string {
  const [start, end] = [text.indexOf("://"), text.lastIndexOf("@")];
  if (start < 0 || end < start) return text;
  // After a slash or a question mark, the "@" could as well be part of a key.
  const rest = /[/?#]/.test(text.slice(start + 3, end))
    ? text.slice(end).replace(/^\S*/, "")
    : text.slice(end);
  return `${text.slice(0, start)}://***${rest}`;
}

/** Colours text for a terminal that wants colour. */
export function paint(
  style: Style | undefined,
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return style && text && stream.isTTY && stream.hasColors()
    ? styleText(style, text, { validateStream: false })
    : text;
}
