import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { PaydrawError } from "../../../errors.js";
import { limits } from "../../../limits.js";

export interface Tokens {
  /** Routes payments and reads. */
  token: string;
  /** Also changes the table. */
  adminToken: string;
}

type Environment = Record<string, string | undefined>;

/** An empty variable counts as unset. */
export function tokensIn(environment: Environment): Partial<Tokens> {
  const { PAYDRAW_TOKEN: token, PAYDRAW_ADMIN_TOKEN: adminToken } = environment;
  return { ...(token && { token }), ...(adminToken && { adminToken }) };
}

/** A service on a loopback `host` may have short tokens, which `Access` accepts only from this machine. */
export function checkTokens({ token, adminToken }: Partial<Tokens>, host = ""): Tokens {
  const min = isLoopback(host) ? 1 : limits.tokenLength.min;
  checkSecret("the routing token (PAYDRAW_TOKEN)", token, min);
  checkSecret("the admin token (PAYDRAW_ADMIN_TOKEN)", adminToken, min);
  if (token === adminToken) {
    throw new PaydrawError(
      "invalid_input",
      "the routing token and the admin token must differ, or whoever routes could change the table",
    );
  }
  return { token, adminToken };
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|::1|\[::1\])$/i.test(host);
}

export function checkSecret(
  name: string,
  secret: string | undefined,
  min: number = limits.tokenLength.min,
): asserts secret is string {
  const { max } = limits.tokenLength;
  if (typeof secret === "string" && secret.length >= min && secret.length <= max && /^[!-~]+$/.test(secret))
    return;
  const flaw = secret ? `must be ${min} to ${max} ASCII characters without spaces` : "is not set";
  throw new PaydrawError("invalid_input", `${name} ${flaw}: make one with openssl rand -hex 24`);
}

export function newTokens(): Tokens {
  return { token: randomText(), adminToken: randomText() };
}

/** The tokens in `file`, which is made on first use. A shell can source it. */
export function storedTokens(file: string): Partial<Tokens> {
  if (!existsSync(file)) createOnce(file, newTokens());
  if (process.platform !== "win32" && statSync(file).mode & 0o077) {
    throw new PaydrawError(
      "invalid_input",
      `${file} is open to other users: chmod 600 it, or delete it for new tokens`,
    );
  }
  const tokens = tokensIn(parseEnv(readFileSync(file, "utf8")) as Environment);
  if (tokens.token && tokens.adminToken) return tokens;
  throw new PaydrawError("invalid_input", `${file} lacks a token: delete it for new ones`);
}

/** The file is written atomically. If two instances start together, the first one's tokens are kept. */
function createOnce(file: string, { token, adminToken }: Tokens): void {
  const draft = `${file}.${randomText()}`;
  const text = `# paydraw tokens, format 1\nPAYDRAW_TOKEN=${token}\nPAYDRAW_ADMIN_TOKEN=${adminToken}\n`;
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: "wx", flush: true });
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

function randomText(): string {
  return randomBytes(24).toString("hex");
}
