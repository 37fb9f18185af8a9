import { hash } from "node:crypto";
import { fromStored } from "../well-formed.js";

export interface Script {
  lua: string;
  sha: string;
}

export interface ScriptRunner {
  run<Reply>(script: Script, keys: string[], args: string[]): Promise<Reply>;
}

/** The script takes a tag as its last argument, unseen by `body`, and gives it back in front of the result. */
export function script(body: string): Script {
  const lua = `local tag = table.remove(ARGV) local function body() ${body} end return { tag, body() or false }`;
  return { lua, sha: hash("sha1", lua) };
}

/** Reads a reply in which names and numbers alternate. */
export function numbersByName(reply: string[]): Map<string, number> {
  const numbers = new Map<string, number>();
  for (let i = 0; i < reply.length; i += 2) numbers.set(fromStored(reply[i]!), Number(reply[i + 1]));
  return numbers;
}
