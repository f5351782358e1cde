// Turns HTTP error statuses and network errors into page failures.
import { retryAfterSeconds } from "../../base/retry-after.js";
import { networkErrorCode, statusText } from "../http-client.js";
import { NotFound, PageFailure, TransientFailure } from "./failures.js";

const REMEDIES: Record<number, string> = {
  202: "The server is still preparing the rows. Try again later.",
  204: "This status does not prove that there are no rows. A page without rows must hold an empty array.",
  206: "That is only a part of the page. Remove any Range header.",
  304: "Remove the header If-None-Match or If-Modified-Since: every run reads all the rows.",
  401: "Check the credentials in headers or in the URL.",
  403: "Check the credentials in headers or in the URL, and what they may read.",
};

/** `isOtherOrigin` means that the request went to a different origin than the first page. */
export function statusFailure({ status, headers }: Response, isOtherOrigin: boolean): PageFailure {
  const message = `answered ${statusText(status)}`;
  if (status === 408 || status === 429 || status >= 500)
    return new TransientFailure(message, undefined, retryAfterSeconds(headers));
  if (status === 404) return new NotFound(message, "Check the URL, and that the rows have been delivered.");
  if (isOtherOrigin && (status === 401 || status === 403)) {
    const remedy =
      "Headers and credentials are sent only to the first page's scheme, host and port. Use a URL on the other origin.";
    return new PageFailure(`${message} from another origin`, remedy);
  }
  return new PageFailure(message, REMEDIES[status] ?? "Check the URL and the headers against the API's manual.");
}

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ENOTFOUND: "the host's name is unknown",
  EAI_AGAIN: "the host's name could not be looked up",
  ECONNRESET: "the connection was cut off",
  UND_ERR_SOCKET: "the connection was cut off",
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "the connection was cut off",
  UND_ERR_CONNECT_TIMEOUT: "connecting timed out",
  UND_ERR_HEADERS_TIMEOUT: "the server sent nothing for five minutes",
  UND_ERR_BODY_TIMEOUT: "the server sent nothing for five minutes",
  Z_DATA_ERROR: "its compression is damaged",
};

export function networkFailure(error: unknown): PageFailure {
  const cause = (error as Error).cause as Error | undefined;
  const code = String(networkErrorCode(error) ?? "no code");
  if (cause?.message === "bad port")
    return new PageFailure("is on a port that is reserved for other protocols", "Serve it on another port.");
  if (/CERT|SIGNATURE|^ERR_SSL_/.test(code)) {
    const remedy =
      "Check that the server supports https under this host name. For a private certificate authority, set NODE_EXTRA_CA_CERTS.";
    return new PageFailure(`has no trusted TLS connection (${code})`, remedy);
  }
  const message = `could not be read: ${CAUSES[code] ?? `the request failed (${code})`}`;
  return new TransientFailure(message, "Check the URL and the network, or raise retries.");
}
