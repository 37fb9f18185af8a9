import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * A shell that runs the server, prints its pid, and kills it when our end of its input closes.
 * So no server outlives this process, however it ends.
 */
const GUARD = `
exec 3<&0
"$@" &
server=$!
echo "pid $server"
(trap '' INT TERM; read -r _ <&3; kill -9 $server; rm -rf "$PWD") >/dev/null 2>&1 &
watcher=$!
wait $server 2>/dev/null
kill -9 $watcher`;

const READY = /ready to accept connections|Sentinel ID is/i;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function launch(args) {
  const binary = process.env.PAYDRAW_TEST_REDIS || "redis-server";
  const cwd = mkdtempSync(join(tmpdir(), "paydraw-redis-"));
  const guard = spawn("sh", ["-c", GUARD, "sh", binary, ...(await args(cwd))], { cwd });
  const ended = once(guard, "close").then(() => rmSync(cwd, { recursive: true, force: true }));

  let log = "";
  const pid = await new Promise((resolve, reject) => {
    for (const output of [guard.stdout, guard.stderr]) {
      output.on("data", (text) => {
        log = (log + text).slice(0, 100_000);
        const printed = log.match(/^pid (\d+)$/m);
        if (printed && READY.test(log)) resolve(Number(printed[1]));
      });
    }
    ended.then(() => reject(new Error(`${binary} did not start:\n${log}`)), reject);
  });

  const handles = [guard, guard.stdin, guard.stdout, guard.stderr];
  for (const handle of handles) handle.unref();
  return {
    pid,
    async kill() {
      for (const handle of handles) handle.ref();
      if (guard.exitCode === null && guard.signalCode === null) process.kill(pid, "SIGKILL");
      await ended;
    },
  };
}

/**
 * Starts a Redis that saves nothing, on a free loopback port. The program is PAYDRAW_TEST_REDIS, else redis-server.
 * `args` follow the defaults. `command(port, folder)` gives the whole command line instead.
 */
export async function startRedis({ args = [], command } = {}) {
  let port;
  const commandLine = (folder) =>
    command?.(port, folder) ?? ["--port", port, "--bind", "127.0.0.1", "--save", "", ...args].map(String);

  let server;
  while (!server) {
    port = await freePort();
    server = await launch(commandLine).catch((error) => {
      if (!/already in use|port number too high/i.test(error.message)) throw error;
    });
  }

  return {
    url: `redis://127.0.0.1:${port}`,
    port,
    get pid() {
      return server.pid;
    },
    stop: () => server.kill(),
    kill: () => server.kill(),
    /** On the same port, empty. */
    async restart() {
      await server.kill();
      server = await launch(commandLine);
    },
  };
}
