import type { IncomingHttpHeaders } from "node:http";
import type { FastifyRequest } from "fastify";
import { limits } from "../../../limits.js";
import { isLoopback, type Tokens } from "../tokens/configured.js";
import type { TokenRegistry } from "../tokens/registry.js";
import {
  type Caller,
  configuredCallers,
  hashOf,
  looksLikeSecret,
  type Role,
  roles,
} from "../tokens/token.js";
import { Refusal } from "./problems.js";

/** What a route asks of its callers. */
interface Needs {
  role: Role | "public";
  forMerchant?: string;
}

const BEARER = /^bearer +(.*)/is;
const ANYONE: Caller = { name: "anyone", role: "read" };

/** Identifies a caller by its bearer token. */
export class Access {
  /** Keyed by hash, so that the time a look-up takes reveals nothing about a token. */
  readonly #configured: Map<string, Caller>;
  readonly #registry: TokenRegistry | undefined;
  /** A short token must not be tried through a proxy, or by a page whose host name was pointed at this machine. */
  readonly #guessable: boolean;

  constructor({ token, adminToken }: Tokens, registry: TokenRegistry | undefined) {
    this.#registry = registry;
    this.#configured = new Map<string, Caller>([
      [hashOf(token), configuredCallers.token],
      [hashOf(adminToken), configuredCallers.adminToken],
    ]);
    this.#guessable = Math.min(token.length, adminToken.length) < limits.tokenLength.min;
  }

  /** Gives the request's caller, or fails with why it may not call this route. Only a token that is new here has to wait. */
  admit(request: FastifyRequest, needs: Needs): Caller | Promise<Caller> {
    if (needs.role === "public") return ANYONE;
    if (this.#guessable && !isLocal(request))
      forbid(`tokens under ${limits.tokenLength.min} characters work only at localhost`);
    const secret = BEARER.exec(request.headers.authorization ?? "")?.[1];
    if (secret === undefined) return permitted(undefined, request, needs);
    const hash = hashOf(secret);
    const known = this.#configured.get(hash) ?? this.#registry?.known(hash);
    if (known || !this.#registry || !looksLikeSecret(secret)) return permitted(known, request, needs);
    return this.#registry.lookUp(hash).then((found) => permitted(found, request, needs));
  }
}

function permitted(
  caller: Caller | undefined,
  { headers }: FastifyRequest,
  { role, forMerchant }: Needs,
): Caller {
  if (!caller) throw new Refusal("unauthorized", "send a valid token, as Authorization: Bearer TOKEN");
  if (isFromAnotherOrigin(headers)) forbid("a page on another origin may not call this service");
  if (roles.indexOf(caller.role) < roles.indexOf(role as Role))
    forbid(`this needs a token with the role ${role}, and this one has ${caller.role}`);
  if (caller.merchant !== undefined && !forMerchant) forbid("a merchant's token may not call this route");
  return caller;
}

function forbid(why: string): never {
  throw new Refusal("forbidden", why);
}

function isLocal({ hostname, headers }: FastifyRequest): boolean {
  return isLoopback(hostname) && headers["x-forwarded-for"] === undefined && headers.forwarded === undefined;
}

/** Holds even where a host app or a proxy adds CORS headers. Only browsers send these two, and no page can forge them. */
function isFromAnotherOrigin(headers: IncomingHttpHeaders): boolean {
  const site = headers["sec-fetch-site"];
  if (site !== undefined) return site !== "same-origin" && site !== "none";
  const { origin } = headers;
  return origin !== undefined && !(URL.canParse(origin) && new URL(origin).host === headers.host);
}
