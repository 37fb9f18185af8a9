import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { root } from "../support/command.js";
import { pack, succeed, testAsConsumer } from "./consumer.js";

const project = mkdtempSync(join(tmpdir(), "paydraw-packed-"));
const modules = join(project, "node_modules");
afterAll(() => rmSync(project, { recursive: true }));

// An install without the registry: the tarball, beside links to only the dependencies that it declares.
beforeAll(async () => {
  const link = (target, path) => {
    mkdirSync(dirname(join(modules, path)), { recursive: true });
    symlinkSync(target, join(modules, path));
  };
  mkdirSync(join(modules, "paydraw"), { recursive: true });
  await succeed("tar", ["-xzf", await pack(project), "--strip-components=1"], join(modules, "paydraw"));
  const { dependencies, bin } = JSON.parse(readFileSync(join(modules, "paydraw/package.json"), "utf8"));
  for (const name of [...Object.keys(dependencies), "@types/node"])
    link(join(root, "node_modules", name), name);
  link(join(modules, "paydraw", bin.paydraw), ".bin/paydraw");
});

// Checking every declaration file is slow, and left to the full installs.
testAsConsumer(project, ["--skipLibCheck"]);

test("the root entry loads no Redis client, server or file parser", async () => {
  writeFileSync(
    join(project, "loaded.mjs"),
    `import { Session } from "node:inspector";
    const { createRouter } = await import("paydraw");
    const router = await createRouter({ table: { channels: [{ id: 1 }] } });
    router.pick();
    await router.route({ id: "order-1" });
    await router.close();
    // A debugger is told of every script, whether it was imported or required.
    const session = new Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => console.log(params.url));
    session.post("Debugger.enable");`,
  );
  const { stdout } = await succeed(process.execPath, ["loaded.mjs"], project);
  const packages = new Set(stdout.match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g));
  expect([...packages].sort()).toEqual(["paydraw", "zod"]);
  expect(stdout).not.toMatch(/paydraw\/dist\/(redis|disk|server|cli)\//);
});
