import { z } from "zod";
import { PaydrawError } from "../../../errors.js";
import { type Call, type Endpoint, endpoint } from "../api/endpoint.js";
import { named } from "../api/schemas.js";
import type { TokenRegistry } from "../tokens/registry.js";
import { callerSchema, newTokenSchema, type TokenInfo } from "../tokens/token.js";
import { author, userHeader } from "./edit-headers.js";

const tokenInfoSchema = named(
  "TokenInfo",
  callerSchema.extend({
    createdAt: z.iso.datetime(),
    createdBy: z.string(),
  }),
) satisfies z.ZodType<TokenInfo>;

export const tokenEndpoints: Endpoint[] = [
  endpoint({
    name: "tokens",
    summary: "List the named tokens, oldest first, without their secrets",
    method: "GET",
    path: "/v1/tokens",
    role: "admin",
    response: named("TokenList", z.object({ tokens: z.array(tokenInfoSchema) })),
    errors: ["store_unavailable"],
    handle: async (call) => ({ tokens: await registryOf(call).list() }),
  }),
  endpoint({
    name: "createToken",
    summary: "Make a token; this answer is the only time that its secret is shown",
    method: "POST",
    path: "/v1/tokens",
    role: "admin",
    headers: userHeader,
    body: named("NewToken", newTokenSchema),
    response: named("CreatedToken", tokenInfoSchema.extend({ token: z.string() })),
    errors: ["token_exists", "store_unavailable"],
    async handle(call): Promise<object> {
      const { token, ...info } = await registryOf(call).create(call.body ?? {}, author(call));
      call.service.log.info({ token: info }, "token created");
      call.reply.header("cache-control", "no-store");
      return { ...info, token };
    },
  }),
  endpoint({
    name: "revokeToken",
    summary: "Revoke the token of this name, across the fleet",
    method: "DELETE",
    path: "/v1/tokens/{id}",
    role: "admin",
    headers: userHeader,
    response: tokenInfoSchema,
    errors: ["unknown_token", "store_unavailable"],
    async handle(call): Promise<TokenInfo> {
      const by = author(call);
      const info = await registryOf(call).revoke(call.id);
      call.service.log.info({ token: info, by }, "token revoked");
      return info;
    },
  }),
];

function registryOf({ service }: Call): TokenRegistry {
  if (service.registry) return service.registry;
  throw new PaydrawError(
    "invalid_input",
    "named tokens need the router's store: give it to the plugin as `store`",
  );
}
