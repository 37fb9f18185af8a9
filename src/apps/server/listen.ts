import type { AddressInfo } from "node:net";
import Fastify, { type FastifyInstance, type FastifyRequest } from "fastify";
import { limits } from "../../limits.js";
import { type ApiOptions, api } from "./api/api.js";
import { refuse } from "./api/problems.js";

interface ListenOptions extends ApiOptions {
  host: string;
  port: number;
  /** Logs a line for each request. */
  accessLog?: boolean;
}

interface Listener {
  /** Where a browser on this machine finds it. */
  url: string;
  /** Takes no new connection, answers the requests under way, and then hangs up. */
  drain(): Promise<void>;
}

const DRAIN_MS = 10_000;
/** Longer than a load balancer's usual 60 s, so that it is the one to hang up. */
const IDLE_MS = 75_000;

/** The API as a server of its own. */
export async function listen({ host, port, accessLog, ...options }: ListenOptions): Promise<Listener> {
  // Fastify gets no logger, since it would make a child logger for every request.
  const app = Fastify({
    requestTimeout: limits.requestMs,
    connectionTimeout: IDLE_MS,
    keepAliveTimeout: IDLE_MS,
    http: { headersTimeout: limits.requestMs, connectionsCheckingInterval: 1000 },
    return503OnClosing: false,
    frameworkErrors: (_error, _request, reply) => refuse(reply, "invalid_input", "the URL is malformed"),
  });
  app.removeAllContentTypeParsers();
  app.setNotFoundHandler((request, reply) =>
    refuse(reply, "not_found", `there is no ${request.method} ${pathOf(request)}: see /openapi.json`),
  );
  if (accessLog) {
    app.addHook("onResponse", async (request, { statusCode: status, elapsedTime: ms }) => {
      // The log has the route and not the URL, where a careless client may have put a token.
      const { method, ip, routeOptions } = request;
      options.log.info({ method, route: routeOptions.url, status, ms, ip }, "request");
    });
  }
  app.register(api, options);

  try {
    await app.listen({ host, port });
  } catch (error) {
    await app.close();
    throw error;
  }
  return { url: urlOf(app.server.address() as AddressInfo), drain: () => drain(app) };
}

async function drain(app: FastifyInstance): Promise<void> {
  // Node hangs up only on the connections that are idle when it is asked to.
  const sweep = setInterval(() => app.server.closeIdleConnections(), 50);
  const deadline = setTimeout(() => app.server.closeAllConnections(), DRAIN_MS);
  try {
    await app.close();
  } finally {
    clearInterval(sweep);
    clearTimeout(deadline);
  }
}

function pathOf(request: FastifyRequest): string {
  return request.url.split("?")[0]!;
}

function urlOf({ address, family, port }: AddressInfo): string {
  if (address === "0.0.0.0" || address === "::") return `http://127.0.0.1:${port}`;
  return `http://${family === "IPv6" ? `[${address}]` : address}:${port}`;
}
