import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * Stands between clients and a loopback port. `request` and `reply` see each chunk, and give what to pass on.
 * `cut()` ends every connection.
 */
export async function startProxy(port: number) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: "127.0.0.1", port, noDelay: true });
    const directions = [
      [client, upstream, "request"],
      [upstream, client, "reply"],
    ];
    for (const [from, to, hook] of directions) {
      sockets.add(from);
      from.on("data", (chunk) => to.write(proxy[hook](chunk) ?? ""));
      from.on("error", () => {});
      from.on("close", () => {
        sockets.delete(from);
        to.end();
      });
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const proxy = {
    url: `redis://127.0.0.1:${server.address().port}`,
    request: (chunk) => chunk,
    reply: (chunk) => chunk,
    mend() {
      proxy.request = proxy.reply = (chunk) => chunk;
    },
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    stop() {
      server.close();
      proxy.cut();
    },
  };
  return proxy;
}
