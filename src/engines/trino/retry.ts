// Repeats a request that a gateway or the network failed, as Trino's client protocol asks.
// Every request is safe to repeat: a POST only registers a statement, which starts when its first page is fetched,
// and Trino serves the same page again until the next one is asked for.
import { setTimeout as sleep } from "node:timers/promises";
import { DataRaftError } from "../../base/errors.js";
import { LIMITS } from "../../base/limits.js";
import { retryAfterSeconds } from "../../base/retry-after.js";
import { number } from "../../base/words.js";
import { isTransient, type RequestError, requestFailure } from "./errors.js";

/** With the longest Retry-After added, this is under the five minutes after which Trino abandons a query. */
const RETRY_MILLISECONDS = 60_000;
const FIRST_WAIT_MILLISECONDS = 100;
const LONGEST_WAIT_MILLISECONDS = 2000;
const SAME_OUTAGE_MILLISECONDS = 10_000;

/** When retrying last ran out of time, by server. A command waits for an outage once, not for each product. */
const gaveUpAt = new Map<string, number>();

function waitTooLong(status: number | undefined, seconds: number): DataRaftError {
  const wait = `${number(Math.ceil(seconds))} seconds; the limit is ${LIMITS.retryAfterSeconds}`;
  const message = `Trino's URL answered with the status ${status}, and its Retry-After asks for a wait of ${wait}.`;
  return new DataRaftError("unavailable", message, "Run again after that time.");
}

export async function withRetries<T>(origin: string, request: () => Promise<T>, signal: AbortSignal): Promise<T> {
  const start = performance.now();
  const isKnownOutage = start - (gaveUpAt.get(origin) ?? -Infinity) < SAME_OUTAGE_MILLISECONDS;
  for (let tries = 0; ; tries++) {
    try {
      const answer = await request();
      gaveUpAt.delete(origin);
      return answer;
    } catch (thrown) {
      signal.throwIfAborted();
      const error = thrown as RequestError;
      if (!isTransient(error)) throw requestFailure(error);
      const { response } = error;
      const asked = retryAfterSeconds(new Headers(response?.headers));
      if (asked > LIMITS.retryAfterSeconds) throw waitTooLong(response?.status, asked);
      if (isKnownOutage || performance.now() - start >= RETRY_MILLISECONDS) {
        gaveUpAt.set(origin, performance.now());
        throw requestFailure(error);
      }
      const backOff = Math.min(FIRST_WAIT_MILLISECONDS * 2 ** tries, LONGEST_WAIT_MILLISECONDS);
      await sleep(Math.max(Math.ceil(asked * 1000), backOff), undefined, { signal });
    }
  }
}
