#!/usr/bin/env node
import { reportFailure } from "./failure.js";
import { run } from "./program.js";

// A closed pipe, as when the output goes to `head`, must not stop a change halfway.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

const args = process.argv.slice(2);
run(args).catch((error: unknown) => {
  process.exitCode = reportFailure(error, { json: args.includes("--json") });
});
