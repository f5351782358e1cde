// Makes one attempt to fetch one page, with its redirects and its timeout.
import { LIMITS } from "../../base/limits.js";
import { count } from "../../base/words.js";
import type { HttpSourceSpec } from "../../spec/schema/http.js";
import { HttpClient, readBody, requestUrl } from "../http-client.js";
import { PageFailure, TransientFailure, tooLarge } from "./failures.js";
import { rowRangeOf } from "./row-range.js";
import { networkFailure, statusFailure } from "./status.js";

const DEFAULT_TIMEOUT = 60;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface PageResponse {
  /** The final URL, after redirects. */
  url: URL;
  headers: Headers;
  body: Buffer;
}

/** Resolves the target of a link or a redirect. */
export function resolveLink(link: string, base: URL): URL {
  const url = URL.canParse(link, base.href) ? new URL(link, base) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return requestUrl(url);
  throw new PageFailure("leads to something that is not an http or https URL", "Ask the API's owner to fix the link.");
}

/** Headers arrive as Latin-1, but a server that leaves a link unescaped has written UTF-8. */
export function linkHeader(headers: Headers, name: "link" | "location"): string | undefined {
  return headers.get(name)?.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

export class PageFetcher {
  readonly client: HttpClient;
  readonly #timeout: number;
  /** Whether a Content-Range without a total is a reason to ask for one. */
  #mayAskForTotal: boolean;

  constructor(
    settings: HttpSourceSpec,
    private readonly signal: AbortSignal,
  ) {
    const { http, headers = {}, timeout = DEFAULT_TIMEOUT, first_page_only, offset_param, total } = settings;
    this.client = new HttpClient(new URL(http), headers);
    this.#timeout = timeout;
    const hasAsked = /\bcount=/.test(this.client.headers.get("prefer") ?? "");
    this.#mayAskForTotal = !hasAsked && !first_page_only && !offset_param && total !== false;
  }

  async #follow(start: URL, signal: AbortSignal): Promise<PageResponse> {
    let url = start;
    for (let redirects = 0; redirects <= LIMITS.redirects; redirects++) {
      const isOtherOrigin = this.client.isOtherOrigin(url);
      const response = await this.client.send(url, { signal });
      const range = rowRangeOf(response.headers);
      const isPage = [200, 203].includes(response.status) || (response.status === 206 && range?.total !== undefined);
      const lacksTotal = isPage && range && range.total === undefined && this.#mayAskForTotal && !isOtherOrigin;
      if (isPage && !lacksTotal) {
        const body = await readBody(response, LIMITS.pageBytes);
        if (!body) throw tooLarge();
        return { url, headers: response.headers, body };
      }
      await response.body?.cancel().catch(() => undefined);
      if (lacksTotal) {
        // PostgREST cuts a reply off at its row limit, and counts the rows only on request.
        this.#mayAskForTotal = false;
        this.client.headers.append("prefer", "count=exact");
        return this.#follow(url, signal);
      }
      const location = linkHeader(response.headers, "location");
      if (!location || !REDIRECTS.includes(response.status)) throw statusFailure(response, isOtherOrigin);
      url = resolveLink(location, url);
    }
    const message = `redirects more than ${LIMITS.redirects} times, which is the limit`;
    throw new PageFailure(message, "Check the URL and the credentials: a sign-in page often redirects in a loop.");
  }

  async get(url: URL): Promise<PageResponse> {
    this.signal.throwIfAborted();
    // AbortSignal.any is not used, since it would leak memory for every page until the run ends.
    const attempt = new AbortController();
    const stop = (): void => attempt.abort();
    const timer = setTimeout(stop, this.#timeout * 1000);
    this.signal.addEventListener("abort", stop);
    try {
      // Node 20's fetch never settles, aborted or not, if a gzip body proves damaged after its last byte has arrived.
      const stopped = new Promise<never>((_, reject) => attempt.signal.addEventListener("abort", reject));
      return await Promise.race([this.#follow(url, attempt.signal), stopped]);
    } catch (error) {
      this.signal.throwIfAborted();
      if (error instanceof PageFailure) throw error;
      if (!attempt.signal.aborted) throw networkFailure(error);
      const message = `timed out: the response was not complete within ${count(this.#timeout, "second")}`;
      throw new TransientFailure(message, "Raise timeout, or ask the server for smaller pages.");
    } finally {
      clearTimeout(timer);
      this.signal.removeEventListener("abort", stop);
    }
  }
}
