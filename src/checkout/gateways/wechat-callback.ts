import { createDecipheriv, type KeyObject, verify } from "node:crypto";
import type { Body } from "../../providers/code-list.js";
import type { Callback } from "../gateway.js";

// WeChat Pay signs and encrypts its callbacks. The SDK's client verifies only the responses to its own requests.

const CALLBACK_MAX_AGE_MS = 300_000;
const AUTH_TAG_BYTES = 16;

export function checkSignature({ headers, body }: Callback, certs: Record<string, KeyObject>): void {
  const [timestamp, nonce, serial, signature] = ["timestamp", "nonce", "serial", "signature"].map(
    (name) => headers[`wechatpay-${name}`] ?? "",
  );
  const key = Object.hasOwn(certs, serial!) ? certs[serial!] : undefined;
  if (key === undefined) throw new Error("its key is not among the client's certs");
  if (
    !verify(
      "sha256",
      Buffer.from(`${timestamp}\n${nonce}\n${body}\n`),
      key,
      Buffer.from(signature!, "base64"),
    )
  ) {
    throw new Error("its signature is wrong");
  }
  if (Math.abs(Date.now() - Number(timestamp) * 1000) > CALLBACK_MAX_AGE_MS) {
    throw new Error("its time is more than five minutes from this machine's");
  }
}

export function decrypt({ ciphertext, nonce, associated_data }: Body, key: string): string {
  const bytes = Buffer.from(ciphertext, "base64");
  const decipher = createDecipheriv("aes-256-gcm", key, nonce);
  decipher.setAuthTag(bytes.subarray(-AUTH_TAG_BYTES)).setAAD(Buffer.from(associated_data ?? ""));
  return Buffer.concat([decipher.update(bytes.subarray(0, -AUTH_TAG_BYTES)), decipher.final()]).toString();
}
