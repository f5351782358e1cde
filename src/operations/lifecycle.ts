import { DataRaftError } from "../base/errors.js";
import { suggest } from "../base/words.js";
import { changeLifecycle, type Lifecycle, lifecycleOf } from "../features/lifecycle/lifecycle.js";
import { LIFECYCLE_STATES } from "../governance/lifecycle.js";
import type { Actor } from "../pipeline/exclusive.js";
import type { WriterOptions } from "../pipeline/shared/context.js";
import { resolveProduct } from "../pipeline/shared/reference.js";
import type { Project } from "../project/project.js";

export type { Lifecycle };

/** Returns a product's lifecycle state, or changes it to `state`. A refused change is only recorded. */
export async function lifecycle(
  project: Project,
  id: string,
  options: WriterOptions & Actor & { state?: string } = {},
): Promise<Lifecycle> {
  const { product, releases } = await resolveProduct(project, id);
  if (options.state === undefined) return lifecycleOf(releases);
  const to = LIFECYCLE_STATES.find((state) => state === options.state);
  if (!to)
    throw new DataRaftError(
      "usage",
      `${options.state} is not a lifecycle state.`,
      suggest(options.state, LIFECYCLE_STATES),
    );
  if (!product && to !== "retired")
    throw new DataRaftError("usage", `No spec defines ${id} any more.`, "It can only be retired.");
  return changeLifecycle(project, id, to, options);
}
