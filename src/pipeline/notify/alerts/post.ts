// Posts one alert. The whole URL is a secret, so no error shows it or the text of a response.

import { isHttp } from "../../../adapters/catalog-address.js";
import { HttpClient, networkErrorCode, readBody, statusText } from "../../../adapters/http-client.js";
import { withEnvironment } from "../../../base/environment.js";
import { unavailable } from "../../../base/errors.js";
import type { AlertDestination } from "../../../spec/project-settings.js";
import type { AlertMessage } from "../../../store/alert-outbox.js";
import { PAYLOADS } from "./payloads.js";

const MAX_BODY_BYTES = 4096;

export function urlOf({ url }: AlertDestination): URL {
  const filled = withEnvironment(url).trim();
  if (isHttp(filled) && URL.canParse(filled)) return new URL(filled);
  throw unavailable("Its address is not an HTTP URL.", "Correct it.");
}

/** Every failure leaves the message in the outbox: a status such as 400 or 410 is about the webhook, not the message. */
export async function post(destination: AlertDestination, message: AlertMessage, signal: AbortSignal): Promise<void> {
  const client = new HttpClient(urlOf(destination), { "content-type": "application/json" });
  const body = JSON.stringify(PAYLOADS[destination.service](message));
  const response = await client.send(client.url, { method: "POST", body, signal }).catch((error: unknown) => {
    throw unavailable(`It cannot be reached (${networkErrorCode(error) ?? "the request failed"}).`);
  });
  const text = String((await readBody(response, MAX_BODY_BYTES).catch(() => undefined)) ?? "");
  // Teams' older connectors answer 200, and give the real status in the text.
  const status = Number(/Teams endpoint returned HTTP error (\d{3})/.exec(text)?.[1] ?? response.status);
  if (status < 300) return;
  // Slack explains with a code, such as channel_is_archived.
  const code = /^[a-z_]{1,40}$/.test(text) && !client.url.href.includes(text) ? ` (${text})` : "";
  const remedy =
    status < 400 ? "Redirects are not followed: give the final URL." : "Check that the webhook still exists.";
  throw unavailable(`It answered ${statusText(status)}${code}.`, status < 500 && status !== 429 ? remedy : undefined);
}
