import { createHmac, hash } from "node:crypto";
import { PaydrawError } from "../../../errors.js";
import { limits } from "../../../limits.js";
import type { FleetEvent, Router } from "../../../router/types.js";
import { checkSecret } from "../tokens/configured.js";
import { type Refusal, type Robot, robots } from "./robots.js";
import { alertLine } from "./wording.js";

export const POST_TIMEOUT_MS = 5_000;
const KEY_PREFIX = "whsec_";
/** WeCom accepts messages of up to 2,048 bytes, and the other services accept more. */
const TEXT_BYTES = 2_000;
const RETRY_AFTER_MS = { unstated: 60_000, most: 3_600_000 };

export type AlertFormat = "json" | keyof typeof robots;
export const alertFormats = ["json", ...Object.keys(robots)] as AlertFormat[];

/** A receiver of alerts. Its URL may hold a key, and is never shown. */
export interface Webhook {
  /** The least time between two posts. */
  gapMs: number;
  /** Posts the first of these events, and as many of the next as fit in one message. */
  post(events: FleetEvent[], now: number): Promise<{ count: number; refusal: Refusal | undefined }>;
}

interface WebhookOptions {
  url: string;
  format: AlertFormat | undefined;
  secret: string | undefined;
}

export function webhookFor(router: Router, { url, format, secret }: WebhookOptions): Webhook {
  const target = URL.canParse(url) ? new URL(url) : undefined;
  if (!target || !/^https?:$/.test(target.protocol) || target.username || target.password)
    throw new PaydrawError(
      "invalid_input",
      "the webhook's URL must be http or https, with no user or password",
    );
  if (format !== undefined && !alertFormats.includes(format))
    throw new PaydrawError("invalid_input", `the webhook's format must be one of ${alertFormats.join(", ")}`);

  const { pool } = router.status();
  if (format === "json") return jsonWebhook(target, secret, pool);
  const robot = format
    ? robots[format]
    : Object.values(robots).find(({ path }) => path.test(target.pathname));
  return robot ? robotWebhook(target, robot, secret, router, pool) : jsonWebhook(target, secret, pool);
}

/** For a program: one event in each post, signed as the Standard Webhooks specification has it. */
function jsonWebhook(url: URL, secret: string | undefined, pool: string): Webhook {
  const key = signingKey(secret);
  return {
    gapMs: 0,
    async post([event], now) {
      const alert = { pool, ...event };
      const id = `evt_${hash("sha256", JSON.stringify(alert)).slice(0, 32)}`;
      const body = JSON.stringify({ id, ...alert });
      const timestamp = `${Math.floor(now / 1000)}`;
      const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
      const headers = {
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": `v1,${signature}`,
      };
      const refusal = await send(url, body, headers, async (response) => {
        await response.body?.cancel();
        return response.ok ? undefined : { why: `HTTP ${response.status}` };
      });
      return { count: 1, refusal };
    },
  };
}

function signingKey(secret: string | undefined): Buffer {
  checkSecret("the webhook's secret (PAYDRAW_WEBHOOK_SECRET)", secret);
  const isEncoded = secret.startsWith(KEY_PREFIX);
  const key = isEncoded ? Buffer.from(secret.slice(KEY_PREFIX.length), "base64") : Buffer.from(secret);
  if (key.length >= limits.tokenLength.min) return key;
  const needed = `${limits.tokenLength.min} bytes or more in base64`;
  throw new PaydrawError("invalid_input", `the webhook's secret must have ${needed} after ${KEY_PREFIX}`);
}

/** For people: a line for each event. A robot takes few messages a minute, so a burst shares them. */
function robotWebhook(
  url: URL,
  robot: Robot,
  secret: string | undefined,
  router: Router,
  pool: string,
): Webhook {
  return {
    gapMs: robot.gapMs,
    async post(events, now) {
      const table = router.table();
      const { text, count } = oneMessage(events, (event) => alertLine(event, pool, table));
      const { query = {}, body } = robot.message(text, secret, now);
      const signed = new URL(url);
      for (const [name, value] of Object.entries(query)) signed.searchParams.set(name, value);
      const refusal = await send(signed, JSON.stringify(body), {}, (response) =>
        robotRefusal(robot, response),
      );
      // A reply may quote the key that it was sent.
      return {
        count,
        refusal: refusal && { ...refusal, why: refusal.why.replace(/[\w%+/=-]{24,}/g, "…").slice(0, 300) },
      };
    },
  };
}

function oneMessage(
  events: FleetEvent[],
  lineOf: (event: FleetEvent) => string,
): { text: string; count: number } {
  const lines: string[] = [];
  for (const event of events) {
    const line = lineOf(event);
    if (lines.length > 0 && sizeOf([...lines, line].join("\n")) > TEXT_BYTES) break;
    lines.push(line);
  }
  const characters = [...lines.join("\n")].slice(0, TEXT_BYTES);
  while (sizeOf(characters.join("")) > TEXT_BYTES) characters.pop();
  return { text: characters.join(""), count: lines.length };
}

/** In bytes, once each angle bracket has been replaced by a character of three. */
function sizeOf(text: string): number {
  return Buffer.byteLength(text.replace(/[<>]/g, "..."));
}

async function robotRefusal(robot: Robot, response: Response): Promise<Refusal | undefined> {
  const reply = await response.text();
  if (response.ok) return robot.refusal(reply);
  const why = `HTTP ${response.status} ${reply.replace(/\s+/g, " ")}`.trim();
  if (response.status !== 429) return { why };
  const askedMs = Number(response.headers.get("retry-after")) * 1000;
  return { why, waitMs: askedMs > 0 ? Math.min(askedMs, RETRY_AFTER_MS.most) : RETRY_AFTER_MS.unstated };
}

async function send(
  url: URL,
  body: string,
  headers: Record<string, string>,
  judge: (response: Response) => Promise<Refusal | undefined>,
): Promise<Refusal | undefined> {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(POST_TIMEOUT_MS),
    });
    return await judge(response);
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return { why: name === "TimeoutError" ? "no answer in time" : (cause?.code ?? "no connection") };
  }
}
