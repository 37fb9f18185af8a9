// The message format of each chat service's group robot, and how each one reports a refusal.
import { createHmac } from "node:crypto";

export interface Robot {
  /** Its webhooks' path, which stays the same behind a proxy and in a private deployment. */
  path: RegExp;
  /** The time between messages that keeps within its rate limit. */
  gapMs: number;
  /** The message for `text`, with a signature if there is a secret. */
  message(
    text: string,
    secret: string | undefined,
    now: number,
  ): { query?: Record<string, string>; body: object };
  /** Reads the body of a 2xx reply. */
  refusal(reply: string): Refusal | undefined;
}

export interface Refusal {
  why: string;
  /** Set when the cause is a rate limit: nothing is to be sent for this long. */
  waitMs?: number;
}

const MINUTE_MS = 60_000;

export const robots = {
  /** 20 messages a minute. The key in the URL is its only secret. */
  wecom: {
    path: /\/cgi-bin\/webhook\/send$/,
    gapMs: 3_200,
    message: (text) => ({ body: { msgtype: "text", text: { content: withoutTags(text) } } }),
    refusal: codedReply("errcode", "errmsg", { 45009: MINUTE_MS }),
  },

  /** 20 messages a minute. Past that, it refuses all for ten minutes. */
  dingtalk: {
    path: /\/robot\/send$/,
    gapMs: 3_200,
    message: (text, secret, now) => ({
      query: secret ? { timestamp: `${now}`, sign: hmac(secret, `${now}\n${secret}`) } : undefined,
      body: { msgtype: "text", text: { content: withoutTags(text) } },
    }),
    refusal: codedReply("errcode", "errmsg", {
      130101: 10 * MINUTE_MS,
      410100: 10 * MINUTE_MS,
      660026: 10 * MINUTE_MS,
    }),
  },

  /** Also Lark. 100 messages a minute, and 5 a second. */
  feishu: {
    path: /\/open-apis\/bot\/v2\/hook\/[^/]+$/,
    gapMs: 700,
    message(text, secret, now) {
      const timestamp = `${Math.floor(now / 1000)}`;
      // Here the time and the secret are the key, and the signed text is empty.
      const signature = secret ? { timestamp, sign: hmac(`${timestamp}\n${secret}`, "") } : {};
      return { body: { ...signature, msg_type: "text", content: { text: withoutTags(text) } } };
    },
    refusal: codedReply("code", "msg", { 11232: MINUTE_MS }),
  },

  /** One message a second. The URL is its only secret. */
  slack: {
    path: /\/services\/T[A-Z\d]+\/B[A-Z\d]+\/[^/]+$/,
    gapMs: 1_100,
    message: (text) => ({
      body: {
        text: text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
        mrkdwn: false,
      },
    }),
    refusal: (reply) => (reply.trim() === "ok" ? undefined : { why: `the reply was not "ok"` }),
  },
} satisfies Record<string, Robot>;

/** These services answer a refusal with HTTP 200, and a code other than 0 in the body. */
function codedReply(
  codeKey: string,
  textKey: string,
  waitMsByCode: Record<number, number>,
): Robot["refusal"] {
  return (reply) => {
    try {
      const { [codeKey]: code, [textKey]: text } = JSON.parse(reply);
      if (code === undefined) return { why: `the reply has no ${codeKey}` };
      return Number(code) === 0
        ? undefined
        : { why: `${codeKey} ${code}: ${text}`, waitMs: waitMsByCode[code] };
    } catch {
      return { why: "the reply is not a JSON object" };
    }
  };
}

/** A tag in an order's id could mention everyone in the group, and plain text has no way to escape one. */
function withoutTags(text: string): string {
  return text.replaceAll("<", "‹").replaceAll(">", "›");
}

function hmac(key: string, text: string): string {
  return createHmac("sha256", key).update(text).digest("base64");
}
