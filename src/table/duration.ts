import { plainText } from "./text.js";
import { quote, refuse } from "./wording.js";

const unitMs: Record<string, number> = { ms: 1, s: 1e3, m: 60e3, min: 60e3, h: 3600e3, d: 86400e3 };
const part = /(\d{1,15}(?:\.\d{1,9})?) ?(ms|s|min|m|h|d) ?/gy;

/** "500ms", "5s", "1.5h" or "1h30m", in whole milliseconds. */
export function parseDuration(text: string): number {
  const plain = plainText(text);
  let [ms, read] = [0, 0];
  for (const [whole, figure, unit] of plain.matchAll(part)) {
    ms += Math.round(Number(figure) * unitMs[unit!]!);
    read += whole.length;
  }
  if (read === 0 || read < plain.length)
    refuse(`${quote(text)} is not a duration such as "5s": the units are ms, s, m, h and d`, "bad_format", {
      text,
      example: "5s",
    });
  if (!Number.isSafeInteger(ms)) refuse(`${quote(text)} is too long`, "too_large", { text });
  return ms;
}
