// A loopback server that pages as a Trino coordinator does, behind a gateway that can fail.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Serves `handle` on a free port until the test ends. Returns the URL. */
export async function serve(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** Sends `body`, or fails: with a status and headers, by closing the connection ("reset"), or halfway ("cut"). */
export function answer(response, body, fault) {
  if (fault === "reset") response.destroy();
  else if (fault === "cut")
    response.writeHead(200, { "content-length": body.length }).write(body.slice(0, 5), () => response.destroy());
  else if (fault) response.writeHead(fault.status, fault.headers).end();
  else response.writeHead(200, { "content-type": "application/json" }).end(body);
}

/**
 * Every statement gives `columns` and the rows of `pages`. Without them, it is an empty Iceberg catalog.
 * `fault` is asked for each request, after the coordinator has handled it.
 * As in Trino, a statement starts when its first page is fetched.
 */
export async function trinoStandIn({ pages: given, columns = [], fault = () => undefined } = {}) {
  const [posted, requests, started] = [[], [], new Set()];
  const url = await serve(async (request, response) => {
    const isPost = request.method === "POST";
    const [id, page] = isPost ? [posted.push(await text(request)), -1] : request.url.split("/").slice(-2).map(Number);
    if (request.method === "GET") started.add(id);
    const pages = given ?? [posted[id - 1].includes("system.metadata.catalogs") ? [["iceberg", 1]] : []];
    const nextUri = page + 1 < pages.length ? `${url}/v1/statement/${id}/${page + 1}` : undefined;
    requests.push(request.method);
    const body = JSON.stringify({
      id: `q${id}`,
      columns: columns.map((name) => ({ name, type: "varchar" })),
      data: pages[page],
      nextUri,
    });
    answer(response, body, fault({ method: request.method, statement: posted[id - 1] }));
  });
  return { url, posted, requests, started };
}
