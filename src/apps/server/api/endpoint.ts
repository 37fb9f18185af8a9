import type { IncomingHttpHeaders } from "node:http";
import type { FastifyBaseLogger, FastifyReply } from "fastify";
import type { z } from "zod";
import type { Router } from "../../../router/types.js";
import type { LiveTable } from "../live-table.js";
import type { Series } from "../series.js";
import type { TokenRegistry } from "../tokens/registry.js";
import type { Caller, Role } from "../tokens/token.js";
import type { ProblemCode } from "./problems.js";

/** One route. Its guard, its query's check and its entry in the OpenAPI document all come from this. */
export interface Endpoint<Query extends z.ZodRawShape = z.ZodRawShape> {
  /** The method's name in a generated client. */
  name: string;
  summary: string;
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** May end in `{id}`. */
  path: string;
  /** The lowest role that may call it. */
  role: Role | "public";
  /**
   * Says, in a sentence for the OpenAPI document, how `handle` confines a caller to `caller.merchant`.
   * Left out, a merchant's token is refused.
   */
  forMerchant?: string;
  /** Every query parameter, each read from text. Any other is refused. */
  query?: Query;
  headers?: z.ZodObject;
  /** For the document only: the library checks what it is given, so the service does not check it again. */
  body?: z.ZodType | "file";
  /** In bytes, where a body may be larger than a payment's. */
  bodyLimit?: number;
  response: z.ZodType | "text";
  /** What `handle` may fail with, beyond `invalid_input` and the errors about a token or a body. */
  errors?: ProblemCode[];
  handle(call: Call<z.output<z.ZodObject<Query>>>): unknown;
}

/** What the endpoints work on. */
export interface Service {
  router: Router;
  live: LiveTable;
  series: Series;
  /** Left out by a plugin that was given no store. */
  registry: TokenRegistry | undefined;
  log: FastifyBaseLogger;
  isDemo: boolean;
}

export interface Call<Query = unknown> {
  service: Service;
  router: Router;
  caller: Caller;
  /** The path's `{id}`. */
  id: string;
  query: Query;
  headers: IncomingHttpHeaders;
  body: unknown;
  reply: FastifyReply;
}

/** Gives `handle` the types of its own query. */
export function endpoint<Query extends z.ZodRawShape>(definition: Endpoint<Query>): Endpoint {
  return definition as Endpoint;
}
