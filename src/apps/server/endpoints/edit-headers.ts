import { unescape as percentDecode } from "node:querystring";
import { z } from "zod";
import { checked, PaydrawError } from "../../../errors.js";
import { limits } from "../../../limits.js";
import type { EditOptions } from "../../../router/types.js";
import type { Call } from "../api/endpoint.js";

/** This also accepts a weak tag, which a compressing proxy makes, and one whose quotes a shell has removed. */
const VERSION_TAG = /^(?:\*|(?:W\/)?"\d{1,15}"|\d{1,15})$/;

export const userHeader = z.object({
  "x-paydraw-user": z
    .string()
    // Node gives a header's bytes as Latin-1, and curl sends a name as plain UTF-8.
    .transform((name) => name.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`))
    .transform((name) => percentDecode(name).trim())
    .pipe(
      z
        .string()
        .max(limits.userNameLength, `must be at most ${limits.userNameLength} characters`)
        .regex(/^[^\p{Cc}\ufffd]*$/u, "must be one line of UTF-8"),
    )
    .optional()
    .describe("The person's name for the history, in UTF-8 or percent-encoded."),
});

export const editHeaders = z.object({
  "if-match": z
    .string()
    .optional()
    .describe("Refuses the edit, with version_conflict, unless this is still the table's ETag."),
  ...userHeader.shape,
});

/** Who makes a change: the token, and the person if the caller names one. */
export function author({ headers, caller }: Call): string {
  const { "x-paydraw-user": user } = checked(userHeader, headers);
  return user ? `${user} (${caller.name} token)` : `${caller.name} token`;
}

export function editOptions(call: Call): EditOptions {
  const tag = call.headers["if-match"];
  if (tag !== undefined && !VERSION_TAG.test(tag)) {
    throw new PaydrawError("version_conflict", `If-Match must be the table's ETag, such as "7"`);
  }
  const version = tag?.match(/\d+/)?.[0];
  return { by: author(call), ifVersion: version === undefined ? undefined : Number(version) };
}
