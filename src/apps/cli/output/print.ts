import { paint, plain, withoutControls, withoutSecrets } from "./text.js";

export interface OutputFlags {
  json?: boolean;
}

/** A command's result: `value` under `--json`, else its lines. Pass users' text in them through `plain`. */
export function print(flags: OutputFlags, value: unknown, lines: () => string[]): void {
  if (flags.json) printJson(value);
  else process.stdout.write(`${lines().join("\n")}\n`);
}

export function printJson(value: unknown): void {
  const json = JSON.stringify(
    value,
    // A link to the console is printed so that it can be opened.
    (key, each) => (typeof each === "string" && key !== "link" ? withoutSecrets(each) : each),
    2,
  );
  process.stdout.write(`${json.split("\n").map(withoutControls).join("\n")}\n`);
}

/** Prints anything that is not the command's result, such as a question, on stderr. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function warn(message: string): void {
  note(`${paint("yellow", "warning:", process.stderr)} ${plain(message)}`);
}
