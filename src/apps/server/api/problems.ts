import { STATUS_CODES } from "node:http";
import type { FastifyBaseLogger, FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { type ErrorCode, type ErrorDetails, PaydrawError } from "../../../errors.js";

/** The library's codes, then those that only HTTP has. */
export const statusByCode = {
  invalid_table: 400,
  invalid_payment: 400,
  invalid_report: 400,
  invalid_input: 400,
  // A proxy would take a 503 to mean that this instance is failing.
  no_channel: 422,
  payment_conflict: 409,
  already_paid: 409,
  attempts_exhausted: 409,
  history_lost: 409,
  unknown_payment: 404,
  unknown_channel: 404,
  unknown_version: 404,
  unknown_token: 404,
  token_exists: 409,
  version_conflict: 412,
  store_unavailable: 503,

  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  body_too_large: 413,
  unsupported_media_type: 415,
  internal: 500,
} satisfies Record<ErrorCode, number> & Record<string, number>;

export type ProblemCode = keyof typeof statusByCode;

/** An error whose code only HTTP has. */
export class Refusal extends Error {
  readonly code: ProblemCode;

  constructor(code: ProblemCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** Answers with problem+json (RFC 9457). */
export function refuse(reply: FastifyReply, code: ProblemCode, detail: string, details?: ErrorDetails): void {
  const status = statusByCode[code];
  if (code === "store_unavailable") reply.header("retry-after", "1");
  if (details?.retryAfterMs) reply.header("retry-after", Math.ceil(details.retryAfterMs / 1000));
  if (code === "unauthorized") reply.header("www-authenticate", 'Bearer realm="paydraw"');
  reply
    .code(status)
    .type("application/problem+json")
    .send(JSON.stringify({ title: STATUS_CODES[status], status, code, detail, ...details }));
}

export function errorHandler(
  log: FastifyBaseLogger,
): (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => void {
  return (error, request, reply) => {
    // Fastify would hang up on a refused body, and a client still sending it would never see why.
    if (reply.hasHeader("connection")) reply.removeHeader("connection");

    if (error instanceof PaydrawError) {
      const { code, message, problems, reasons, retryAfterMs, decision } = error;
      refuse(reply, code, message, { problems, reasons, retryAfterMs, decision });
    } else if (error instanceof Refusal) {
      refuse(reply, error.code, error.message);
    } else if (error.statusCode === 413) {
      refuse(reply, "body_too_large", `the body is over ${request.routeOptions.bodyLimit} bytes`);
    } else if (error.statusCode === 415) {
      refuse(reply, "unsupported_media_type", "the Content-Type is malformed: send application/json");
    } else if (error.statusCode === 400) {
      refuse(reply, "invalid_input", error.message);
    } else if (error.statusCode !== undefined && error.statusCode < 500) {
      // The error is from a host app's own hook, such as a rate limit, so the host's handler answers.
      throw error;
    } else {
      log.error({ err: error, route: request.routeOptions.url }, "request failed");
      refuse(reply, "internal", "something went wrong: see the service's log");
    }
  };
}
