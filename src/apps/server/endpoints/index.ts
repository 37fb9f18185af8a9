import { z } from "zod";
import { type Endpoint, endpoint } from "../api/endpoint.js";
import { openApiDocument } from "../api/openapi.js";
import { named } from "../api/schemas.js";
import { callerSchema } from "../tokens/token.js";
import { moneyEndpoints } from "./money.js";
import { monitoringEndpoints } from "./monitoring.js";
import { paymentEndpoints } from "./payments.js";
import { tableEndpoints } from "./table.js";
import { tokenEndpoints } from "./tokens.js";

const session = endpoint({
  name: "session",
  summary: "Get this token's name, role and merchant",
  method: "GET",
  path: "/v1/session",
  role: "read",
  forMerchant: "It sees only itself.",
  response: named(
    "Session",
    callerSchema.extend({
      timezone: z.string().optional().describe("The table's, which the days of totals go by."),
      demo: z.boolean(),
    }),
  ),
  handle: ({ caller: { name, role, merchant }, service }) => ({
    name,
    role,
    merchant,
    timezone: service.live.table.timezone,
    demo: service.isDemo,
  }),
});

/** Every route of a service under `prefix`, with the document that describes them. */
export function allEndpoints(prefix: string, extra: Endpoint[] = []): Endpoint[] {
  let document: object | undefined;
  const all = [
    ...paymentEndpoints,
    ...moneyEndpoints,
    ...tableEndpoints,
    ...monitoringEndpoints,
    ...tokenEndpoints,
    ...extra,
    session,
    endpoint({
      name: "openApi",
      summary: "Get this OpenAPI document",
      method: "GET",
      path: "/openapi.json",
      role: "read",
      forMerchant: "The document is the same for everyone.",
      response: z.record(z.string(), z.unknown()),
      handle: (): object => (document ??= openApiDocument(all, prefix || "/")),
    }),
  ];
  return all;
}
