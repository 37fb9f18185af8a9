import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { limits } from "../../src/limits.js";

it("docs/limits.md lists every limit, and no other", () => {
  const names = readFileSync("docs/limits.md", "utf8").matchAll(/\| `(\w+)` \|$/gm);
  expect([...names].map(([, name]) => name).sort()).toEqual(Object.keys(limits).sort());
});
