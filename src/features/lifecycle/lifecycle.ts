import { type LifecycleState, transitionProblem } from "../../governance/lifecycle.js";
import { type Actor, actorOf, withProductLocks } from "../../pipeline/exclusive.js";
import type { WriterOptions } from "../../pipeline/shared/context.js";
import { definitionHash } from "../../pipeline/shared/definition-hash.js";
import { resolveProduct } from "../../pipeline/shared/reference.js";
import { decidePolicies, type Project } from "../../project/project.js";
import type { LifecycleStep } from "../../store/lifecycle.js";
import { addLifecycleStep, lifecycleState, lifecycleSteps } from "../../store/lifecycle.js";
import type { Releases } from "../../store/releases.js";
import { isChecked } from "../../store/runs.js";

export interface Lifecycle {
  product: string;
  state: LifecycleState;
  /** Oldest first, refused ones included. */
  steps: LifecycleStep[];
  /** Why the requested transition was refused. */
  refusal?: LifecycleStep["refusal"];
}

export async function lifecycleOf(releases: Releases): Promise<Lifecycle> {
  return { product: releases.product, state: await lifecycleState(releases), steps: await lifecycleSteps(releases) };
}

export async function changeLifecycle(
  project: Project,
  id: string,
  to: LifecycleState,
  options: WriterOptions & Actor,
): Promise<Lifecycle> {
  const { product } = await resolveProduct(project, id);
  return withProductLocks(project.settings, [id], options, async (store) => {
    const releases = await store.releases(id);
    const from = await lifecycleState(releases);
    if (from === to) return lifecycleOf(releases);
    const definition_sha256 = product ? definitionHash(product) : null;
    const passingRun = await store.runs.latest(
      id,
      (run) => isChecked(run) && run.validation !== "failed" && run.definition_sha256 === definition_sha256,
    );
    const policies = to === "active" ? decidePolicies(project, id, ["activate"]) : [];
    const refusal = transitionProblem(from, to, { product: id, isAcceptedByRun: Boolean(passingRun), policies });
    const run_id = to === "validated" ? passingRun?.run_id : undefined;
    await addLifecycleStep(releases, {
      from,
      to,
      at: new Date().toISOString(),
      by: actorOf(options),
      definition_sha256,
      run_id,
      policies,
      refusal,
    });
    return { ...(await lifecycleOf(releases)), refusal };
  });
}
