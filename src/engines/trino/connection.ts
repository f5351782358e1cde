// Statements on a Trino cluster, page by page.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { type QueryResult, Trino } from "trino-client";
import { withEnvironment } from "../../base/environment.js";
import { DataRaftError } from "../../base/errors.js";
import { registerSecret } from "../../base/secrets.js";
import type { EngineSpec } from "../../spec/schema/trino.js";
import type { Cell } from "../engine.js";
import { queryFailure } from "./errors.js";
import { withRetries } from "./retry.js";

export interface ConnectionOptions {
  root: string;
  timezone: string;
  /** The name under which the cluster lists this command's queries. */
  source?: string;
  /** Once this is aborted, each request is tried only once. */
  stopRetrying?: AbortSignal;
}

interface Request {
  url: string;
  method?: "POST" | "DELETE";
  data?: string;
  signal?: AbortSignal;
  timeout?: number;
}

/** The library's own paging can be neither stopped nor timed out, so its requests are made one at a time. */
interface Client {
  request(config: Request & { maxRedirects: number }): Promise<QueryResult>;
}

/** A coordinator answers every request within seconds, however long the query takes. */
const REQUEST_MILLISECONDS = 60_000;
const CANCEL_MILLISECONDS = 5000;

function authorization(spec: EngineSpec, url: URL, user: string): Record<string, string> {
  const secret = (key: "password" | "token"): string | undefined => {
    const name = `TRINO_${key.toUpperCase()}`;
    const written = spec[key] ?? (!spec.password && !spec.token && process.env[name] ? `\${${name}}` : undefined);
    return written && withEnvironment(written);
  };
  const [password, token] = [secret("password"), secret("token")];
  if (!password && !token) return {};
  if (url.protocol !== "https:")
    throw new DataRaftError(
      "usage",
      "A password or token for Trino is sent over TLS only.",
      "Give engine an https URL.",
    );
  const credential = token?.trim() ?? Buffer.from(`${user}:${password}`).toString("base64");
  registerSecret(credential, "***");
  return { Authorization: `${token ? "Bearer" : "Basic"} ${credential}` };
}

export class TrinoConnection {
  readonly #client: Client;
  readonly #origin: string;
  readonly #stopRetrying?: AbortSignal;

  constructor(spec: EngineSpec, { root, timezone, source = "dataraft", stopRetrying }: ConnectionOptions) {
    const written = withEnvironment(spec.trino);
    if (!URL.canParse(written) || !/^https?:\/\/[^@]+$/.test(written))
      throw new DataRaftError(
        "usage",
        "The engine's URL is not a valid server address.",
        "Write it as https://host:port.",
      );
    const url = new URL(written);
    const named = spec.user ? withEnvironment(spec.user) : process.env.TRINO_USER;
    const credentials = authorization(spec, url, named || "dataraft");
    const trino = Trino.create({
      server: url.origin,
      source,
      ssl: spec.ca ? { ca: readFileSync(resolve(root, withEnvironment(spec.ca))) } : {},
      // Otherwise the order of a subquery is dropped.
      session: { skip_redundant_sort: "false" },
      extraHeaders: {
        // A token identifies its user.
        "X-Trino-User": named || (credentials.Authorization?.startsWith("Bearer") ? "" : "dataraft"),
        "X-Trino-Time-Zone": timezone,
        "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
        "Content-Type": "text/plain; charset=utf-8",
        ...credentials,
      },
    });
    this.#client = (trino as unknown as { client: Client }).client;
    this.#origin = url.origin;
    this.#stopRetrying = stopRetrying;
  }

  /** Requests carry the credentials, so they always go to the project's URL, even if a page links elsewhere. */
  #send(request: Request): Promise<QueryResult> {
    const { pathname, search } = new URL(request.url, this.#origin);
    return this.#client.request({ timeout: REQUEST_MILLISECONDS, ...request, url: pathname + search, maxRedirects: 0 });
  }

  #request(request: Request): Promise<QueryResult> {
    const signals = [request.signal, this.#stopRetrying].filter((signal) => signal !== undefined);
    return withRetries(this.#origin, () => this.#send(request), AbortSignal.any(signals));
  }

  /** If the caller stops early, also by an error or an interruption, the statement is cancelled. */
  async *pages(statement: string, signal?: AbortSignal): AsyncGenerator<QueryResult> {
    let next: string | undefined;
    try {
      do {
        const request: Request = next ? { url: next } : { method: "POST", url: "/v1/statement", data: statement };
        const page = await this.#request({ ...request, signal });
        if (!page?.id)
          throw new DataRaftError("unavailable", "The engine's URL does not answer like a Trino server.", "Check it.");
        next = page.nextUri;
        if (page.error) throw queryFailure(page.error, page.id);
        yield page;
      } while (next);
    } finally {
      // Tried only once, so that an interruption does not wait. Trino ends a query that nobody reads.
      if (next) await this.#send({ method: "DELETE", url: next, timeout: CANCEL_MILLISECONDS }).catch(() => undefined);
    }
  }

  async rows<Row = Cell[]>(statement: string, signal?: AbortSignal): Promise<Row[]> {
    const rows: Cell[][] = [];
    for await (const { data = [] } of this.pages(statement, signal)) for (const row of data) rows.push(row);
    // The library reads every number as a double, so large numbers must be selected as text.
    if (rows.some((row) => row.some((cell) => typeof cell === "number" && !Number.isSafeInteger(cell))))
      throw new Error("Trino gave a number that may have lost digits");
    return rows as Row[];
  }

  async cancel(queryId: string, signal?: AbortSignal): Promise<void> {
    await this.#request({ method: "DELETE", url: `/v1/query/${queryId}`, signal });
  }
}
