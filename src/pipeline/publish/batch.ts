// Takes a batch of products through the stages: plan, build, commit and deliver.
import { beside, mapAsync } from "../../base/async.js";
import { saveAcceptances } from "../../store/acceptances.js";
import { type Built, buildGraph } from "../build/graph-build.js";
import type { Outcomes } from "../outcomes.js";
import type { RunContext } from "../shared/context.js";
import { Planning } from "./planning.js";
import type { Refusals } from "./refusals.js";
import { Releasing } from "./releasing.js";
import type { PublishRequest } from "./request.js";

/** Later runs on the same inputs need no `--accept`, even if this one stops before the release. */
async function keepAcceptances(
  context: RunContext,
  { fingerprints }: PublishRequest,
  { results }: Built,
): Promise<void> {
  for (const [id, { status, checks }] of results) {
    const acceptances = checks.flatMap(({ name, accepted }) => (accepted ? [[name, accepted] as const] : []));
    const fingerprint = status === "completed" && acceptances.length && (await fingerprints.of(context, id));
    if (fingerprint)
      await saveAcceptances(
        context.store.product(id),
        context.businessDate,
        fingerprint,
        Object.fromEntries(acceptances),
      );
  }
}

export async function publishBatch(
  context: RunContext,
  outcomes: Outcomes,
  request: PublishRequest,
  refusals: Refusals,
  ids: readonly string[],
): Promise<void> {
  const { project, sources, fingerprints, options, accept } = request;
  const planning = new Planning(context, outcomes, request, refusals);
  const toBuild = await planning.planBatch(ids);
  const built = await buildGraph(context, {
    project,
    sources,
    fingerprints,
    targets: toBuild,
    wanted: toBuild,
    refused: refusals.causes,
    statistics: "keep",
    isPublication: true,
    force: options.force,
    accept,
    onResult: (id, result) => outcomes.addBuild(project, id, result),
  });
  if (accept) await keepAcceptances(context, request, built);
  const releasing = new Releasing(context, outcomes, request, refusals, planning, ids, built);
  // A commit leaves a core idle. Otherwise the memory is returned at the exit, when nothing can run beside it.
  const returning = context.engine.returnMemory().catch(() => undefined);
  await beside(
    returning,
    mapAsync(ids, (id) => releasing.release(id)),
  );
}
