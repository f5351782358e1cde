import type { Problem } from "../base/errors.js";
import { DEFAULT_WAIT_SECONDS } from "../base/time.js";
import type { Leases } from "../storage/object-store.js";
import { productLock } from "../store/store.js";
import type { WriterOptions } from "./shared/context.js";

/** All writers take locks in the same order, so they cannot deadlock. Returns a problem for each timeout. */
export async function takeProductLocks(
  locks: Leases,
  products: readonly string[],
  { wait = DEFAULT_WAIT_SECONDS, signal, onProgress }: WriterOptions,
): Promise<Map<string, Problem>> {
  const deadline = performance.now() + wait * 1000;
  const problems = new Map<string, Problem>();
  for (const product of products.toSorted()) {
    if (await locks.tryTake(productLock(product))) continue;
    onProgress?.({ type: "step", product, doing: "waiting for another writer", isWaiting: true });
    if (await locks.take(productLock(product), deadline, signal)) continue;
    problems.set(product, {
      kind: "unavailable",
      message: `Another process is still writing ${product} after ${wait} s.`,
      remedy: "Try again, or wait longer with --wait. The lock is released when that process ends.",
    });
  }
  return problems;
}
