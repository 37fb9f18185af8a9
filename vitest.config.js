import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, sep } from "node:path";
import { defineConfig } from "vitest/config";

/** The tests in these folders start servers, a browser or the built command. */
const INTEGRATION_FOLDERS = "cli docs examples faults fleet list package server".split(" ");
/** In any other folder, so does a file that imports one of the helpers for that. */
const STARTS_PROGRAMS =
  /\/(redis-server|sql-servers|topologies|processes|browser|server\/support)\.js"|\bcommandIn\b|"node:child_process"/;

/** These need no program, but each simulates so many payments that it takes five seconds or more. */
const simulations = [
  "checkout/many-payers",
  "holdout/coverage",
  "replay/estimate",
  "router/usual-faults",
  "strategy/adaptive",
  "strategy/rebates",
  "strategy/unpaid",
].map((name) => `test/${name}.test.ts`);

const files = readdirSync(join(import.meta.dirname, "test"), { recursive: true })
  .filter((path) => path.endsWith(".test.ts"))
  .map((path) => `test/${path.replaceAll(sep, "/")}`);

const isIntegration = (file) =>
  INTEGRATION_FOLDERS.some((folder) => file.startsWith(`test/${folder}/`)) ||
  STARTS_PROGRAMS.test(readFileSync(join(import.meta.dirname, file), "utf8"));
const integration = files.filter(isIntegration);

const common = { testTimeout: 60_000, hookTimeout: 60_000, setupFiles: "test/support/state-folder.ts" };

// Vitest's default leaves a core free, which on two cores runs one file at a time.
const cores = Math.max(2, availableParallelism());
// These share a worker's modules, which spares each file the loading of the library. A spare worker runs while another waits.
const inProcess = { ...common, isolate: false, maxWorkers: cores + 1, sequence: { groupOrder: 2 } };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...common,
          name: "integration",
          include: integration,
          maxWorkers: cores,
          sequence: { groupOrder: 1 },
        },
      },
      { test: { ...inProcess, name: "simulations", include: simulations, testTimeout: 180_000 } },
      { test: { ...inProcess, name: "quick", include: files, exclude: [...integration, ...simulations] } },
    ],
  },
});
