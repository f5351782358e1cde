import { type PruneOptions, type Pruning, pruneStore } from "../features/prune/prune.js";
import { withProductLocks } from "../pipeline/exclusive.js";
import { checkDate } from "../pipeline/plan/business-date.js";
import { selectStored } from "../pipeline/shared/reference.js";
import { storeOf } from "../pipeline/shared/store.js";
import type { Project } from "../project/project.js";
import type { Store } from "../store/store.js";

export type { PruneOptions, Pruning };

/** Removes the data of replaced releases, and old failing rows. Every manifest stays. */
export async function prune(project: Project, options: PruneOptions = {}): Promise<Pruning> {
  if (options.before !== undefined) checkDate(options.before, "--before");
  const products = await selectStored(project, options);
  const work = (store: Store): Promise<Pruning> => pruneStore(project, store, products, options);
  return options.apply ? withProductLocks(project.settings, products, options, work) : work(storeOf(project.settings));
}
