// A paged API on the loopback interface, for the conformance suite.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Example, TargetRow } from "../protocol.js";

/** The rows are always split into several pages. */
const PAGES = 3;

export async function example(): Promise<Example> {
  let rows: TargetRow[] | undefined;
  const server = createServer((request, response) => {
    if (!rows) return void response.writeHead(404).end();
    const from = Number(/\?from=(\d+)$/.exec(request.url ?? "")?.[1] ?? 0);
    const to = from + Math.ceil(rows.length / PAGES);
    const page = { data: rows.slice(from, to), next: to < rows.length ? `?from=${to}` : null };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(page));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    settings: { http: `http://127.0.0.1:${(server.address() as AddressInfo).port}/rows`, rows: "data", next: "next" },
    put: async (given) => {
      rows = given;
    },
    close: async () => {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
