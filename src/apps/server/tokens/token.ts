import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import { limits } from "../../../limits.js";
import { merchantSchema } from "../../../payments/schema.js";

/** Each role may do everything that the roles before it may. */
export const roles = ["read", "route", "admin"] as const;
export type Role = (typeof roles)[number];

/** Who is calling, by its token. `merchant` is the one merchant that it may see and act for. */
export type Caller = z.output<typeof callerSchema>;

/** All that can be shown of a token once it has been made. */
export interface TokenInfo extends Caller {
  /** ISO 8601. */
  createdAt: string;
  createdBy: string;
}

/** The callers that `PAYDRAW_TOKEN` and `PAYDRAW_ADMIN_TOKEN` stand for. */
export const configuredCallers = {
  token: { name: "routing", role: "route" },
  adminToken: { name: "admin", role: "admin" },
} satisfies Record<string, Caller>;

export function isConfiguredName(name: string): boolean {
  return Object.values(configuredCallers).some((caller) => caller.name === name.toLowerCase());
}

const roleSchema = z.enum(roles, `must be one of ${roles.join(", ")}`).meta({ title: "Role" });

export const callerSchema = z.object({ name: z.string(), role: roleSchema, merchant: z.string().optional() });

export const newTokenSchema = z.strictObject({
  // The history shows it in brackets after a person's name.
  name: z
    .string("must be text")
    .max(limits.tokenNameLength, `must be at most ${limits.tokenNameLength} characters`)
    .refine(
      (name) => /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@:-]*(?<! )$/u.test(name),
      "must start with a letter or a digit, and have only those, inner spaces and . _ @ : -",
    )
    .refine((name) => !isConfiguredName(name), "belongs to one of the two tokens in the environment"),
  role: roleSchema,
  // Null is refused: a merchant that a client failed to set must not make a token for all of them.
  merchant: z.string("must be text").trim().pipe(merchantSchema).optional(),
});

/** The prefix lets a scanner for leaked secrets recognise a token. */
const PREFIX = "pdt_";

export function newSecret(): string {
  return PREFIX + randomBytes(24).toString("hex");
}

export function looksLikeSecret(text: string): boolean {
  return text.startsWith(PREFIX);
}

/** A secret of 192 random bits needs no salt and no slow hash. */
export function hashOf(secret: string): string {
  return hash("sha256", secret, "base64url");
}
