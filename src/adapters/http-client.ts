// The HTTP client of the http source and of the catalogs. It decides where credentials are sent.
import { STATUS_CODES } from "node:http";
import { unescape as percentDecode } from "node:querystring";
import { errorCode } from "../base/errors.js";
import { HIDDEN, registerSecret } from "../base/secrets.js";
import { VERSION } from "../base/version.js";

const DEFAULT_HEADERS = { accept: "application/json", "user-agent": `dataraft/${VERSION}` };

/** Removes the user, password and fragment, which are not sent as part of a URL. */
export function requestUrl(url: URL): URL {
  return Object.assign(new URL(url), { username: "", password: "", hash: "" });
}

export class HttpClient {
  readonly url: URL;
  /** These are sent only to the origin of `url`. */
  readonly headers = new Headers(DEFAULT_HEADERS);

  /** A user and password in `url` are sent as basic authentication, unless `headers` has an authorization. */
  constructor(url: URL, headers: Record<string, string>) {
    this.url = requestUrl(url);
    if (url.username || url.password) {
      const login = Buffer.from(percentDecode(`${url.username}:${url.password}`));
      this.headers.set("authorization", `Basic ${login.toString("base64")}`);
    }
    for (const [name, value] of Object.entries(headers)) this.headers.set(name, value.trim());
    // A server may echo the token without its scheme.
    registerSecret(this.headers.get("authorization")?.replace(/^\S+ +|=+$/g, "") ?? "", HIDDEN);
  }

  isOtherOrigin(url: URL): boolean {
    return url.origin !== this.url.origin;
  }

  /** Does not follow a redirect, since fetch would send most headers on to another origin. */
  send(url: URL, init: Pick<RequestInit, "method" | "body" | "signal">): Promise<Response> {
    return fetch(url, {
      ...init,
      headers: this.isOtherOrigin(url) ? DEFAULT_HEADERS : this.headers,
      redirect: "manual",
    });
  }
}

/** Undefined if the body is larger than `maxBytes`. */
export async function readBody({ body }: Response, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

/** Such as `404 Not Found`. The server's own status text is not used, since it could echo a secret. */
export function statusText(status: number): string {
  return `${status} ${STATUS_CODES[status] ?? ""}`.trim();
}

/** The only part of an error from fetch that is safe to show. Its message can quote URLs and headers. */
export function networkErrorCode(error: unknown): string | undefined {
  return errorCode((error as Error).cause) ?? errorCode(error);
}
