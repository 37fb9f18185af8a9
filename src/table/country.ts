import { plainText } from "./text.js";
import { refuseFormat } from "./wording.js";

/** The code in upper case. */
export function knownCountry(typed: string): string {
  const code = plainText(typed).toUpperCase();
  return /^[A-Z]{2}$/.test(code) ? code : refuseFormat(typed, "a two-letter country", "CN");
}
