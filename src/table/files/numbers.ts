import { shiftDecimal } from "../decimal.js";
import { plainText } from "../text.js";
import { quote, refuse } from "../wording.js";
import type { Cell } from "./rows.js";

/** With "unclear", both "1,234" and "1.234" are refused as ambiguous. With undefined, only "1,234" is. */
export type DecimalMark = "." | "," | "unclear" | undefined;

const longestNumber = 64;
const placesOfSuffix: Record<string, number> = { 万: 4, 亿: 8 };
const withPoint = /^(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?$/;
const withComma = /^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$/;

/** The decimal mark that a file uses, judged by its numbers. A file with semicolons often has decimal commas. */
export function decimalMarkOf(cells: Iterable<Cell>, delimiter?: string): DecimalMark {
  const seen = new Set<DecimalMark>();
  for (const { text, kind } of cells) {
    if (kind !== "text" || text.length > longestNumber) continue;
    for (const figure of plainText(text).match(/\d+([.,]\d+)+/g) ?? []) {
      const [point, comma] = [withPoint.test(figure), withComma.test(figure)];
      if (point !== comma) seen.add(point ? "." : ",");
    }
  }
  if (seen.size === 1) return [...seen][0];
  return seen.size > 1 || delimiter === ";" ? "unclear" : undefined;
}

/**
 * A number as people write it ("1.234,5", "1 234.5", "１２", "5万", "1.2E+3") as a plain decimal, which is
 * text so that no digit is lost. Refuses what is no number, or could be two.
 * `scale` is a 万 or 亿 that applies unless the cell has its own.
 */
export function readDecimal({ text, kind, shrunkBy }: Cell, mark: DecimalMark, scale = ""): string {
  if (shrunkBy !== undefined && shrunkBy !== placesOfSuffix[scale])
    refuse(
      `shows ${quote(text)} but holds ${10 ** shrunkBy} times as much: give the cell a plain number format`,
      "scaled_cell",
      { text },
    );
  if (scale === "" && (kind === "number" ? /^-?[\d.]+$/ : /^[1-9]\d{0,14}$/).test(text)) return text;
  const plain = text.length > longestNumber ? "" : plainText(text).replace("−", "-");
  const [, sign, digits, exponent = 0, suffix = ""] =
    /^([+-]?)([\d.,' ’]*\d)(?:e([+-]?\d{1,2}))? ?([万亿]?)$/i.exec(plain) ?? [];
  const figure = digits?.replace(/(?<=\d)[' ’](?=\d{3}(?!\d))/g, "") ?? "none";
  const asPoint = withPoint.test(figure) ? figure.replaceAll(",", "") : undefined;
  const asComma = withComma.test(figure) ? figure.replaceAll(".", "").replace(",", ".") : undefined;

  let decimal = asPoint ?? asComma ?? refuse(`${quote(text)} is not a number`, "not_a_number", { text });
  if (kind === "text" && asComma !== undefined && asComma !== decimal) {
    if (mark === ",") decimal = asComma;
    else if (mark === "unclear" || (mark === undefined && figure.includes(",")))
      refuse(
        `${quote(text)} could mean ${shiftDecimal(decimal, 0)} or ${shiftDecimal(asComma, 0)}: write it with no thousands separator`,
        "ambiguous_number",
        { text },
      );
  }
  const magnitude = shiftDecimal(decimal, Number(exponent) + (placesOfSuffix[suffix || scale] ?? 0));
  return sign === "-" && magnitude !== "0" ? `-${magnitude}` : magnitude;
}
