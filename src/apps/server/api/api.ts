import type { FastifyBaseLogger, FastifyInstance } from "fastify";
import { limits } from "../../../limits.js";
import type { Router } from "../../../router/types.js";
import type { Store } from "../../../stores/store.js";
import { allEndpoints } from "../endpoints/index.js";
import { LiveTable } from "../live-table.js";
import { Series } from "../series.js";
import type { Tokens } from "../tokens/configured.js";
import { TokenRegistry } from "../tokens/registry.js";
import type { Caller } from "../tokens/token.js";
import { Access } from "./access.js";
import { acceptBody } from "./bodies.js";
import { serveConsole } from "./console-files.js";
import type { Endpoint, Service } from "./endpoint.js";
import { queryReader } from "./input.js";
import { errorHandler } from "./problems.js";

export interface ApiOptions {
  router: Router;
  tokens: Tokens;
  /** The router's own, which holds the named tokens. */
  store?: Store;
  /** Keeps a copy of the named tokens' hashes, to start from while the store is down. */
  tokenListFile?: string;
  log: FastifyBaseLogger;
  /** The demo's own endpoints. */
  demo?: Endpoint[];
}

/** The request's decorator that holds its caller. */
const CALLER = "paydrawCaller";

/** Every route, in a context of its own: its parsers, guards and error handler touch no other. */
export async function api(app: FastifyInstance, options: ApiOptions): Promise<void> {
  const { router, tokens, store, tokenListFile: file, log, demo } = options;
  const warn = (message: string): void => log.warn(message);
  const registry = store && (await TokenRegistry.open({ store, pool: router.status().pool, file, warn }));
  const access = new Access(tokens, registry);
  const service: Service = {
    router,
    live: new LiveTable(router),
    series: new Series(router),
    registry,
    log,
    isDemo: demo !== undefined,
  };
  app.addHook("onClose", async () => {
    service.live.stop();
    service.series.stop();
    await registry?.close();
  });
  app.setErrorHandler(errorHandler(log));
  app.decorateRequest(CALLER, null);

  for (const endpoint of allEndpoints(app.prefix, demo)) {
    app.register(async (scope) => addRoute(scope, endpoint, access, service));
  }
  serveConsole(app);
}

function addRoute(app: FastifyInstance, endpoint: Endpoint, access: Access, service: Service): void {
  const { method, path, body, bodyLimit = limits.bodyBytes } = endpoint;
  const readQuery = queryReader(endpoint.query);
  acceptBody(app, body === "file" ? "file" : "json");
  // This runs before a body is read. It takes a callback, since a promise for each request slows the quickest routes.
  app.addHook("onRequest", (request, reply, done) => {
    // Answers are live, and differ by token.
    if (method === "GET") reply.header("cache-control", "no-store");
    const proceed = (caller: Caller): void => {
      request.setDecorator(CALLER, caller);
      done();
    };
    const admitted = access.admit(request, endpoint);
    if (admitted instanceof Promise) admitted.then(proceed, done);
    else proceed(admitted);
  });
  app.route<{ Params: { "*": string } }>({
    method,
    // A wildcard, since Fastify would cut a parameter off at a length that a host app chooses.
    url: path.replace("{id}", "*"),
    bodyLimit,
    handler: (request, reply) =>
      endpoint.handle({
        service,
        router: service.router,
        caller: request.getDecorator<Caller>(CALLER),
        id: request.params["*"],
        query: readQuery(request.query),
        headers: request.headers,
        body: request.body,
        reply,
      }),
  });
}
