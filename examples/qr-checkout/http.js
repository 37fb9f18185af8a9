import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** Serves JSON on loopback. `handle(url, body)` answers `[status, body]`. */
export async function listen(port, handle) {
  const server = createServer(async (request, response) => {
    const [status, body] = await text(request)
      .then((json) => handle(new URL(request.url, "http://127.0.0.1"), JSON.parse(json || "{}")))
      .catch((error) => [500, { message: error.message }]);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

/** Gives the answer's fields, and its `httpStatus`. */
export async function post(url, body = {}) {
  const signal = AbortSignal.timeout(5000);
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body), signal });
  return { ...(await response.json()), httpStatus: response.status };
}
