import type { Command } from "commander";

interface Entry {
  summary: string;
  /** Only the command that runs is loaded, so its file may import whatever it needs. */
  load(): Promise<{ define(command: Command): void }>;
}

/** Every command by name, under its heading in the help. Each is given `--json` and `--help`. */
export const commands: Record<string, Record<string, Entry>> = {
  "Work on a table file:": {
    init: { summary: "write a table to start from", load: () => import("./init.js") },
  },

  "Read and change the live table:": {},

  "Compare strategies:": {},

  "Run the service:": {
    serve: { summary: "serve the HTTP API and the console", load: () => import("./serve.js") },
    demo: { summary: "try the console on simulated payments", load: () => import("./demo.js") },
  },
};
