import { fork } from "node:child_process";
import { once } from "node:events";

/**
 * Runs a module in a process of its own, where `call(name, ...args)` runs one of its exports.
 * One call at a time for each process.
 */
export function inProcess(moduleUrl) {
  const child = fork(new URL("./process-main.js", import.meta.url), [moduleUrl.href], {
    execArgv: [],
    serialization: "advanced",
  });
  const exited = once(child, "exit");
  let waiting;
  child.on("message", ({ result, error }) =>
    error ? waiting.reject(new Error(error)) : waiting.resolve(result),
  );
  child.on("exit", (code) => waiting?.reject(new Error(`The process exited with ${code}.`)));
  return {
    call: (name, ...args) =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        child.send({ name, args });
      }),
    async exit() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}
