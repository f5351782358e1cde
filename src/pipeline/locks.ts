import type { Problem } from "../base/errors.js";
import { DEFAULT_WAIT_SECONDS } from "../base/time.js";
import type { Leases } from "../storage/leases.js";
import type { Releases } from "../store/releases.js";
import { productLock, type Store } from "../store/store.js";
import type { WriterOptions } from "./shared/context.js";

/** All writers take locks in the same order, so they cannot deadlock. Each timeout gives a problem. */
export async function takeProductLocks(
  store: Store,
  locks: Leases,
  products: readonly string[],
  { wait = DEFAULT_WAIT_SECONDS, signal, onProgress }: WriterOptions,
): Promise<{ locked: Map<string, Releases>; problems: Map<string, Problem> }> {
  const deadline = performance.now() + wait * 1000;
  const locked = new Map<string, Releases>();
  const problems = new Map<string, Problem>();
  for (const product of products.toSorted()) {
    let isTaken = await locks.tryTake(productLock(product));
    if (!isTaken) onProgress?.({ type: "step", product, doing: "waiting for another writer", isWaiting: true });
    isTaken ||= await locks.take(productLock(product), deadline, signal);
    if (isTaken) {
      locked.set(product, await store.takeOver(product));
      continue;
    }
    problems.set(product, {
      kind: "unavailable",
      message: `Another process is still writing ${product} after ${wait} s.`,
      remedy: "Try again, or wait longer with --wait. The lock is released when that process ends.",
    });
  }
  return { locked, problems };
}
