import { plain } from "./text.js";

export interface OutputFlags {
  json?: boolean;
}

/** A command's result: `value` under `--json`, else its lines. Pass users' text in them through `plain`. */
export function print(flags: OutputFlags, value: unknown, lines: () => string[]): void {
  if (flags.json) printJson(value);
  else write(process.stdout, lines().join("\n"));
}

export function printJson(value: unknown): void {
  write(process.stdout, JSON.stringify(value, null, 2).split("\n").map(plain).join("\n"));
}

/** What is not the result, such as a warning, goes to stderr. */
export function note(text: string): void {
  write(process.stderr, text);
}

function write(stream: NodeJS.WriteStream, text: string): void {
  // A URL's password may be in a mistyped flag, a driver's error or a health check.
  stream.write(`${text.replace(/:\/\/[^\s"]*@/g, "://***@")}\n`);
}
