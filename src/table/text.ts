/** Full-width digits and signs as ASCII, and each run of spaces as one space. */
export function plainText(text: string): string {
  return /[^!-~]/.test(text) ? text.normalize("NFKC").replace(/\s+/g, " ").trim() : text;
}

/** A typed list such as "alipay, card" or "alipay；card". A value in `whole` is not split at its own slash or bar. */
export function splitList(text: string, whole: string[] = []): string[] {
  return text
    .split(/[,，;；、､。\t\n]/)
    .flatMap((item) => (whole.includes(item.trim()) ? item : item.split(/[|｜/／]/)))
    .flatMap((item) => item.trim() || []);
}
