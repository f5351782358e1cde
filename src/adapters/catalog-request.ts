// Sends requests to a catalog's server. Messages never show the URL, and quote only the reason for a refusal.
import { type DataRaftError, EventRefused, unavailable } from "../base/errors.js";
import { hidePasswords, withoutSecrets } from "../base/secrets.js";
import { isHttp } from "./catalog-address.js";
import { HttpClient, networkErrorCode, readBody, statusText } from "./http-client.js";

export interface Server {
  url: string;
  token?: string;
  signal: AbortSignal;
}

/** These statuses are about the address, the credentials or a temporary state. Any other event would fail too. */
const RETRYABLE_STATUSES = [401, 403, 404, 405, 407, 408, 421, 425, 429];

const MAX_BODY_BYTES = 65_536;
const MAX_REASON_LENGTH = 300;

/** The server's URL may already end with the start of `path`, as `/api` does with `api/v1/tables`. */
function urlOf(server: string, path: string): URL {
  if (!isHttp(server) || !URL.canParse(server)) throw unavailable("Its address is not an HTTP URL.", "Correct it.");
  const url = new URL(server);
  const base = url.pathname.replace(/\/+$/, "");
  const steps = path.split("/").filter(Boolean);
  const shared = steps.findLastIndex((_, index) => base.endsWith(`/${steps.slice(0, index + 1).join("/")}`));
  url.pathname = [base, ...steps.slice(shared + 1)].join("/");
  return url;
}

async function request(
  { url: server, token, signal }: Server,
  method: string,
  path: string,
  body?: object,
): Promise<Response> {
  const url = urlOf(server, path);
  const type = method === "PATCH" ? "application/json-patch+json" : "application/json";
  try {
    // A token with an invalid character fails here too, with a message that quotes it.
    const client = new HttpClient(url, { "content-type": type, ...(token && { authorization: `Bearer ${token}` }) });
    return await client.send(client.url, { method, body: body && JSON.stringify(body), signal });
  } catch (error) {
    const code = networkErrorCode(error);
    throw code
      ? unavailable(`It cannot be reached (${code}).`)
      : unavailable("The request could not be made.", "Check its URL and token.");
  }
}

/** OpenMetadata and Marquez explain a refusal in `message` or `errors`. The rest of a body could echo the request. */
async function reasonIn(response: Response): Promise<string> {
  const text = new TextDecoder().decode(await readBody(response, MAX_BODY_BYTES));
  if (response.headers.get("content-type")?.startsWith("text/plain") && !text.startsWith("{")) return text;
  const { message, errors, error } = JSON.parse(text);
  return [message ?? errors ?? error]
    .flat()
    .filter((part) => typeof part === "string")
    .join("; ");
}

/** The body of a 401 may quote the credentials, and a 5xx may show the server's own secrets, so neither is shown. */
async function shownReason(response: Response): Promise<string> {
  const { status } = response;
  if (status < 400 || status >= 500 || status === 401 || status === 407) {
    await response.body?.cancel();
    return "";
  }
  const reason = hidePasswords(withoutSecrets(await reasonIn(response).catch(() => "")));
  const line = reason.replace(/[\s\p{C}]+/gu, " ").trim();
  return line && ` Its reason: "${line.length > MAX_REASON_LENGTH ? `${line.slice(0, MAX_REASON_LENGTH)}...` : line}".`;
}

async function statusError(response: Response, method: string, path: string): Promise<DataRaftError> {
  const { status } = response;
  const message = `It answered ${statusText(status)} to ${method} ${path}.${await shownReason(response)}`;
  if (status < 400) return unavailable(message, "Redirects are not followed: give the final URL.");
  if (status === 401 || status === 403) return unavailable(message, "Check its token.");
  if (status === 404 || status === 405) return unavailable(message, "Check its settings.");
  return status < 500 && !RETRYABLE_STATUSES.includes(status) ? new EventRefused(message) : unavailable(message);
}

async function entityIn<T>(response: Response, path: string): Promise<T> {
  const entity = (await response.json().catch(() => undefined)) as { id?: unknown } | undefined;
  if (entity?.id === undefined)
    throw unavailable(`Its answer to ${path} does not look like a catalog's response.`, "Check its URL.");
  return entity as T;
}

async function requestOrThrow(server: Server, method: string, path: string, body: object): Promise<Response> {
  const response = await request(server, method, path, body);
  if (!response.ok) throw await statusError(response, method, path);
  return response;
}

export async function submit(
  server: Server,
  method: "POST" | "PUT" | "PATCH",
  path: string,
  body: object,
): Promise<void> {
  await (await requestOrThrow(server, method, path, body)).body?.cancel();
}

/** Returns the entity as the server has stored it. */
export async function putEntity<T extends { id: string }>(server: Server, path: string, body: object): Promise<T> {
  return entityIn(await requestOrThrow(server, "PUT", path, body), path);
}

/** Undefined if the server has no such entity. */
export async function getEntity<T extends { id: string }>(server: Server, path: string): Promise<T | undefined> {
  const response = await request(server, "GET", path);
  if (response.ok) return entityIn(response, path);
  const error = await statusError(response, "GET", path);
  if (response.status !== 404) throw error;
  return undefined;
}
