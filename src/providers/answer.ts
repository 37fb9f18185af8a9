import type { Body, Codes, ProviderCodes } from "./code-list.js";

/**
 * The codes in whatever an SDK returned or threw, or in an HTTP status and body. It gives none when the provider did
 * not answer, or when its answer cannot be trusted.
 */
export function codesIn(answer: unknown, { read }: ProviderCodes): Codes {
  const { httpStatus, content } = unwrap(answer);
  const succeeded = httpStatus === undefined || (httpStatus >= 200 && httpStatus < 300);
  // An error without a failing status is a timeout, a lost connection or a bad signature.
  if (answer instanceof Error && succeeded) return {};
  const body = parseBody(content);
  if (body !== undefined) return { httpStatus: httpStatus ?? 200, ...read(body) };
  // HTTP 200 with a page of text, or with nothing, comes from a proxy and not from the provider.
  return httpStatus === 200 || (succeeded && content) ? {} : { httpStatus };
}

/** Finds the status and the body in a response or error of axios or a provider's SDK, or in `{ status, body }`. */
function unwrap(answer: unknown): { httpStatus?: number; content: unknown } {
  if (!isObject(answer)) return { content: answer };
  const response: Body = isObject(answer.response) ? answer.response : answer;
  const { responseHttpStatus, statusCode, httpStatus, status, data, body } = response;
  const found = [responseHttpStatus, statusCode, httpStatus, status].find(Number.isInteger);
  if (found === undefined) return { content: answer };
  return { httpStatus: found, content: data ?? body ?? response };
}

/** Reads JSON, the flat XML of WeChat Pay v2, or a form. */
function parseBody(content: unknown): Body | undefined {
  if (content instanceof Uint8Array) return parseBody(new TextDecoder().decode(content));
  if (typeof content !== "string") return isObject(content) ? content : undefined;
  const text = content.trim();
  if (text.startsWith("<xml>")) {
    const elements = text.matchAll(/<(\w+)>(?:<!\[CDATA\[)?([^<\]]*)/g);
    return Object.fromEntries(Array.from(elements, ([, name, value]) => [name, value]));
  }
  if (/^\w+=/.test(text)) return Object.fromEntries(new URLSearchParams(text));
  try {
    const json: unknown = JSON.parse(text);
    return isObject(json) ? json : undefined;
  } catch {
    return undefined;
  }
}

function isObject(value: unknown): value is Body {
  return typeof value === "object" && value !== null;
}
