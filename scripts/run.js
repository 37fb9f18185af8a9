import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs a program in the repository's root, and says whether it succeeded. Stdout is left to results. */
export function run(program, args, env = {}) {
  const { status } = spawnSync(program, args, {
    cwd: root,
    stdio: ["inherit", process.stderr, process.stderr],
    env: { ...process.env, ...env },
    shell: process.platform === "win32",
  });
  return status === 0;
}

export function stop(reason) {
  console.error(reason);
  process.exit(1);
}
