import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../base/limits.js";
import { number } from "../../base/words.js";
import { PageFailure, TransientFailure } from "./failures.js";

const FIRST_WAIT_SECONDS = 0.5;
const MAX_WAIT_SECONDS = 30;

/** Retries after each transient failure, with exponential backoff. */
export async function withRetries<T>(retries: number, signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TransientFailure)) throw error;
      if (error.wait > LIMITS.retryAfterSeconds) {
        const asked = `asks for a wait of ${number(Math.ceil(error.wait))} seconds`;
        const message = `${error.message}, and its Retry-After ${asked}; the limit is ${LIMITS.retryAfterSeconds}`;
        throw new PageFailure(message, "Run again after that time, or ask the API's owner for a higher quota.");
      }
      if (tries > retries)
        throw new PageFailure(`${error.message}${retries ? ` (tried ${tries} times)` : ""}`, error.remedy);
      // Random jitter stops runs that failed together from retrying together.
      const backOff = Math.min(FIRST_WAIT_SECONDS * 2 ** (tries - 1), MAX_WAIT_SECONDS) * (1 - Math.random() / 4);
      await sleep(Math.ceil(Math.max(backOff, error.wait) * 1000), undefined, { signal });
    }
  }
}
