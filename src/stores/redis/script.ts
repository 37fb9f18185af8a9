import { hash } from "node:crypto";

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
