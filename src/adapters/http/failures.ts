// The errors of one page. A server may echo a secret anywhere, so no message quotes a body, link or status line.
import { LIMITS, mebibytes } from "../../base/limits.js";

/** The message follows "Page 2 of <the source>". */
export class PageFailure extends Error {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

/** A retry may succeed. `wait` is the delay in seconds that the server asks for. */
export class TransientFailure extends PageFailure {
  constructor(
    message: string,
    remedy = "Try again later, or raise retries.",
    readonly wait = 0,
  ) {
    super(message, remedy);
  }
}

export class NotFound extends PageFailure {}

export function cutOff(): TransientFailure {
  return new TransientFailure("was cut off before its end");
}

export function tooLarge(): PageFailure {
  const message = `is larger than ${mebibytes(LIMITS.pageBytes)}, which is the limit`;
  return new PageFailure(message, "Ask the server for smaller pages, or download it and read it as a file.");
}
