import { hash } from "node:crypto";
import querystring from "node:querystring";
import { invalid } from "../../errors.js";
import type { GatewayOptions, Order } from "../gateway.js";

/** Alipay and WeChat Pay both retire a QR code after two hours, whatever the order's own expiry. */
export const QR_CODE_LIFE_MS = 2 * 3_600_000;
/** WeChat Pay's limit on `attach`. Alipay allows more. */
const PASSTHROUGH_BYTES = 128;
const BEIJING_OFFSET_MS = 8 * 3_600_000;

export function extraFields({ fields = {} }: GatewayOptions, order: Order): Record<string, unknown> {
  return typeof fields === "function" ? fields(order) : fields;
}

/** "2027-03-01T20:00:00", with no offset. */
export function beijingTime(ms: number): string {
  return new Date(ms + BEIJING_OFFSET_MS).toISOString().slice(0, 19);
}

/** As much of the text as fits in so many bytes of UTF-8. */
export function truncate(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

/** The payment's id for a field that comes back in the callback. It names the order even if its record is lost. */
export function passthrough({ paymentId }: Order): string | undefined {
  const encoded = querystring.escape(paymentId);
  return encoded.length <= PASSTHROUGH_BYTES ? encoded : undefined;
}

export function paymentIdIn(passedBack: string | undefined): string | undefined {
  return passedBack ? querystring.unescape(passedBack) : undefined;
}

/** A refund's id need be unique only within its payment, but providers want one that is unique in the account. */
export function refundNumber({ reference }: Order, id: string): string {
  return `${reference}R${hash("sha256", id).slice(0, 24)}`;
}

/** A missing setting would otherwise show only when the first payer's callback is lost. */
export function requireSettings(gateway: string, settings: Record<string, unknown>): void {
  const missing = Object.keys(settings).filter((name) => !settings[name]);
  if (missing.length === 0) return;
  throw invalid(
    "invalid_input",
    missing.map((field) => ({ field, message: `is needed by the ${gateway} gateway` })),
  );
}
