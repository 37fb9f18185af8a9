import { z } from "zod";
import { PaydrawError } from "../../../errors.js";
import { callerSchema } from "./token.js";

const FORMAT = 1;

const listSchema = z.object({
  tokens: z.array(
    callerSchema.extend({
      hash: z.string(),
      createdAt: z.string(),
      createdBy: z.string(),
    }),
  ),
  /** The hashes of revoked tokens, kept so that no older copy of the list can bring one back. */
  revoked: z.array(z.string()),
});

/** A pool's named tokens. Copies can be merged in any order, and a revocation always wins. */
export type TokenList = z.output<typeof listSchema>;

export const noTokens: TokenList = { tokens: [], revoked: [] };

export function merged(first: TokenList, second: TokenList): TokenList {
  const revoked = new Set([...first.revoked, ...second.revoked]);
  const byHash = new Map([...first.tokens, ...second.tokens].map((token) => [token.hash, token]));
  return { tokens: [...byHash.values()].filter(({ hash }) => !revoked.has(hash)), revoked: [...revoked] };
}

export function writeList(list: TokenList): string {
  return JSON.stringify({ format: FORMAT, ...list });
}

export function readList(text: string): TokenList {
  const stored = JSON.parse(text);
  if (stored.format !== FORMAT)
    throw new PaydrawError("invalid_input", "a newer paydraw keeps the tokens: upgrade this one");
  return listSchema.parse(stored);
}
