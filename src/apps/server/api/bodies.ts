import { isUtf8 } from "node:buffer";
import type { FastifyInstance } from "fastify";
import { PaydrawError } from "../../../errors.js";
import { limits } from "../../../limits.js";

/** The route says what its body is, so a client's default Content-Type does no harm. */
export function acceptBody(app: FastifyInstance, kind: "file" | "json"): void {
  app.removeAllContentTypeParsers();
  // Fastify remembers the parser of a named type, but looks for the catch-all on each request.
  app.addContentTypeParser<Buffer>(
    ["application/json", "*"],
    { parseAs: "buffer" },
    ({ headers }, bytes, done) => {
      let body: unknown;
      try {
        if (headers["content-type"]?.startsWith("multipart/")) throw new Error("it is wrapped in a form");
        body = kind === "file" ? bytes : parseJson(bytes);
      } catch (error) {
        const wanted = kind === "file" ? "a bare file" : "usable JSON";
        return done(
          new PaydrawError("invalid_input", `the body is not ${wanted}: ${(error as Error).message}`),
        );
      }
      done(null, body);
    },
  );
}

/** Unlike Fastify's parser, this takes an empty body, and `__proto__` as the plain key that a channel's id may be. */
function parseJson(bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;
  const text = bytes.toString();
  // Two ids in another encoding could decode to the same text.
  if (text.includes("\ufffd") && !isUtf8(bytes)) throw new Error("it is not UTF-8");
  if (isTooDeep(bytes)) throw new Error(`it is nested more than ${limits.nesting} levels deep`);
  return JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = Buffer.from('"\\[]{}');

/** This is checked before parsing, since parsing such a body would take far more memory than its size. */
function isTooDeep(bytes: Buffer): boolean {
  let depth = 0;
  let inText = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) inText = !inText;
    else if (byte === BACKSLASH) at++;
    else if (inText) continue;
    else if (byte === CLOSE_LIST || byte === CLOSE_MAP) depth--;
    else if ((byte === OPEN_LIST || byte === OPEN_MAP) && ++depth > limits.nesting) return true;
  }
  return false;
}
