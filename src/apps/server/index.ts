import type { FastifyInstance } from "fastify";
import { PaydrawError } from "../../errors.js";
import type { Router } from "../../router/types.js";
import type { Store } from "../../stores/store.js";
import { api } from "./api/api.js";
import { checkTokens, tokensIn } from "./tokens/configured.js";

export { type AlertOptions, type Alerts, sendAlerts } from "./alerts/sender.js";

export interface PluginOptions {
  /** The plugin does not close it. Close it yourself, after the app. */
  router: Router;
  /** The router's own store. Left out, named tokens do not work. */
  store?: Store;
  /** Routes payments and reads. Left out: `PAYDRAW_TOKEN`. */
  token?: string;
  /** Also changes the table. Left out: `PAYDRAW_ADMIN_TOKEN`. */
  adminToken?: string;
}

/** The API and the console, as a Fastify plugin: `app.register(paydraw, { router, prefix: "/paydraw" })`. */
export default async function paydraw(app: FastifyInstance, options: PluginOptions): Promise<void> {
  const configured = tokensIn(process.env);
  const { router, store, token = configured.token, adminToken = configured.adminToken } = options;
  if (typeof router?.route !== "function") {
    throw new PaydrawError(
      "invalid_input",
      "the plugin needs a router: pass { router: await createRouter(...) }",
    );
  }
  await api(app, { router, store, tokens: checkTokens({ token, adminToken }), log: app.log });
}
