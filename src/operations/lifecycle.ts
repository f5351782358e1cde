import { DataRaftError } from "../base/errors.js";
import { suggest } from "../base/words.js";
import { LIFECYCLE_STATES, type LifecycleState, refuseStep } from "../governance/lifecycle.js";
import { decidePolicies, type Project } from "../project/project.js";
import { addLifecycleStep, lifecycleState, lifecycleSteps } from "../store/lifecycle.js";
import type { LifecycleStep } from "../store/records.js";
import type { Releases } from "../store/releases.js";
import { isChecked } from "../store/runs.js";
import { type Actor, actorOf, exclusively } from "./exclusive.js";
import { resolveProduct } from "./reference.js";
import { definitionHash } from "./report.js";
import type { SessionOptions } from "./session.js";

export interface Lifecycle {
  product: string;
  state: LifecycleState;
  /** Oldest first, refused ones included. */
  steps: LifecycleStep[];
  /** Why the step that was asked for was not taken. */
  refusal?: LifecycleStep["refusal"];
}

function lifecycleOf(releases: Releases): Lifecycle {
  return { product: releases.product, state: lifecycleState(releases), steps: lifecycleSteps(releases) };
}

/** Tells a product's state, or with `state` moves it there. A refusal is recorded, and changes no state. */
export async function lifecycle(
  project: Project,
  id: string,
  options: SessionOptions & Actor & { state?: string } = {},
): Promise<Lifecycle> {
  const { product, releases: unlocked } = resolveProduct(project, id);
  if (options.state === undefined) return lifecycleOf(unlocked);
  const to = LIFECYCLE_STATES.find((state) => state === options.state);
  if (!to)
    throw new DataRaftError(
      "usage",
      `${options.state} is not a lifecycle state.`,
      suggest(options.state, LIFECYCLE_STATES),
    );
  if (!product && to !== "retired")
    throw new DataRaftError("usage", `No spec defines ${id} any more.`, "It can only be retired.");

  return exclusively(project.settings, [id], options, async (store) => {
    const releases = store.releases(id);
    const from = lifecycleState(releases);
    if (from === to) return lifecycleOf(releases);
    const definition_sha256 = product ? definitionHash(product) : null;
    const proof = store.runs.latest(
      id,
      (run) => isChecked(run) && run.validation !== "failed" && run.definition_sha256 === definition_sha256,
    );
    const policies = to === "active" ? decidePolicies(project, id, ["activate"]) : [];
    const refusal = refuseStep(from, to, { product: id, isProven: Boolean(proof), policies });
    const run_id = to === "validated" ? proof?.run_id : undefined;
    addLifecycleStep(releases, {
      from,
      to,
      at: new Date().toISOString(),
      by: actorOf(options),
      definition_sha256,
      run_id,
      policies,
      refusal,
    });
    return { ...lifecycleOf(releases), refusal };
  });
}
