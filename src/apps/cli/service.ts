// What `serve` and `demo` have in common.
import { type Command, InvalidArgumentError } from "commander";
import type { Tokens } from "../server/tokens/configured.js";
import { wholeNumber } from "./options.js";

export interface AddressFlags {
  host: string;
  port: number;
}

export function addAddressOptions(command: Command): Command {
  return command
    .option("--host <address>", "the address to listen on", nonEmpty, "127.0.0.1")
    .option("--port <number>", "the port; 0 takes any free one", wholeNumber(0, 65_535), 8402);
}

/** Node takes an empty host, as from an unset shell variable, to mean every address. */
function nonEmpty(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("Give an address, such as 127.0.0.1.");
  return text;
}

/** The link holds the admin token only if paydraw generated it. A configured token may open other services too. */
export function consoleLink(url: string, { adminToken }: Tokens): string {
  // The part after # never leaves the browser.
  return process.env.PAYDRAW_ADMIN_TOKEN ? `${url}/` : `${url}/#token=${encodeURIComponent(adminToken)}`;
}

/** Resolves on SIGTERM or Ctrl-C. A second one ends the process at once. */
export function stopSignal(): Promise<string> {
  const signals = ["SIGTERM", "SIGINT"];
  return new Promise((resolve) => {
    const stop = (signal: string): void => {
      for (const other of signals) process.off(other, stop);
      resolve(signal);
    };
    for (const signal of signals) process.on(signal, stop);
  });
}
