import { CommanderError } from "commander";
import { PaydrawError } from "../../errors.js";
import { note, type OutputFlags, printJson } from "./output/print.js";
import { paint, plain } from "./output/text.js";

const exitCodes = { refused: 1, usage: 2, storeUnavailable: 3, bug: 70 } as const;

/** An error of the command itself, for which the library has no code. */
export class CommandError extends Error {
  readonly code: "usage" | "not_confirmed";
  /** Added to the error's JSON. */
  readonly details: object;

  constructor(code: CommandError["code"], message: string, details: object = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

/** The store holds no table for the pool. */
export class EmptyPool extends PaydrawError {
  constructor(cause: string) {
    super("invalid_table", `${cause}; \`paydraw apply FILE\` starts a pool`);
  }
}

interface Failure {
  exitCode: number;
  code: string;
  message: string;
  details?: object;
}

/** Prints whatever a command threw, and returns the exit code. */
export function reportFailure(error: unknown, flags: OutputFlags): number {
  // Commander also throws once it has shown the help or the version.
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const { exitCode, code, message, details } = describe(error);
  if (flags.json) printJson({ error: { code, message, ...details } });
  else note(`${paint("red", "error:", process.stderr)} ${message.split("\n").map(plain).join("\n       ")}`);
  return exitCode;
}

function describe(error: unknown): Failure {
  if (error instanceof CommanderError) {
    return { exitCode: exitCodes.usage, code: "usage", message: error.message.replace(/^error: /, "") };
  }
  if (error instanceof CommandError) {
    const { code, message, details } = error;
    return { exitCode: code === "usage" ? exitCodes.usage : exitCodes.refused, code, message, details };
  }
  if (error instanceof PaydrawError) {
    const { code, message, problems, reasons } = error;
    const exitCode = code === "store_unavailable" ? exitCodes.storeUnavailable : exitCodes.refused;
    return { exitCode, code, message, details: { problems, reasons } };
  }
  // An error from the operating system, such as a missing folder, a port in use or a full disk.
  if (error instanceof Error && "syscall" in error) {
    return { exitCode: exitCodes.refused, code: "system", message: error.message };
  }
  return { exitCode: exitCodes.bug, code: "internal", message: (error as Error)?.stack ?? String(error) };
}
