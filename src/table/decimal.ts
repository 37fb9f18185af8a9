/** An unsigned decimal times 10^places, worked on its digits so that nothing is rounded. No needless zeros. */
export function shiftDecimal(decimal: string, places: number): string {
  const [whole = "", fraction = ""] = decimal.split(".");
  const point = whole.length + places;
  const digits = "0".repeat(Math.max(-point, 0)) + (whole + fraction).padEnd(point, "0");
  const split = Math.max(point, 0);
  let end = digits.length;
  while (end > split && digits[end - 1] === "0") end--;
  const before = digits.slice(0, split).replace(/^0+/, "") || "0";
  return end > split ? `${before}.${digits.slice(split, end)}` : before;
}
