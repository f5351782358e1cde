import { userInfo } from "node:os";
import { DataRaftError } from "../base/errors.js";
import type { Settings } from "../spec/project-settings.js";
import type { Leases } from "../storage/leases.js";
import type { Store } from "../store/store.js";
import { takeProductLocks } from "./locks.js";
import { recover } from "./recover.js";
import type { WriterOptions } from "./shared/context.js";
import { storeOf } from "./shared/store.js";

export interface Actor {
  /** The user name to record. Default: the operating system's user. */
  actor?: string;
}

export function actorOf({ actor }: Actor): string {
  try {
    return actor ?? userInfo().username;
  } catch {
    // A container's user may have no name.
    return `user ${process.getuid?.()}`;
  }
}

export async function withLocks<T>(
  store: Store,
  products: readonly string[],
  options: WriterOptions,
  work: (locks: Leases) => Promise<T>,
): Promise<T> {
  const locks = await store.openLocks();
  try {
    const [problem] = (await takeProductLocks(store, locks, products, options)).problems.values();
    if (problem) throw new DataRaftError(problem.kind, problem.message, problem.remedy);
    return await work(locks);
  } finally {
    await locks.close();
  }
}

/** For commands that change the store without a run. They also take the locks and close killed runs. */
export function withProductLocks<T>(
  settings: Settings,
  products: readonly string[],
  options: WriterOptions,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const store = storeOf(settings);
  return withLocks(store, products, options, async (locks) => {
    await recover(settings, store, locks, undefined, options.signal);
    return work(store);
  });
}
