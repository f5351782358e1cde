// Builds and checks products. It writes its record and any failing rows, but no release and no port.
import { assertPresent } from "../base/errors.js";
import type { StoredFlow } from "../compile/flow.js";
import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records/run-report.js";
import type { Store } from "../store/store.js";
import { type Built, buildGraph } from "./build/graph-build.js";
import type { Outcomes } from "./outcomes.js";
import { deferralOf } from "./plan/deferral.js";
import { type BuildOptions, planRun, type RunPlan } from "./plan/plan-run.js";
import { leaveStoredUnbuilt } from "./plan/unbuilt.js";
import { recordedRun } from "./recorded-run.js";
import { adapterContext, confine, type RunContext } from "./shared/context.js";

/** Reads a product's accepted rows while the engine still holds them. It may return warnings. */
export type RowReader = (context: RunContext, flow: StoredFlow) => Promise<string[] | undefined>;

/** Builds and checks the selected products. The rows of those that are `wanted` can be read afterwards. */
export async function checkProducts(
  context: RunContext,
  outcomes: Outcomes,
  project: Project,
  { sources, fingerprints, selected }: RunPlan,
  wanted: readonly string[],
): Promise<Built> {
  const targets = selected.map(({ product }) => product.id);
  await confine(context, await sources.locate(adapterContext(context), context.onProgress));
  await leaveStoredUnbuilt(context, project.graph, sources, targets);
  return buildGraph(context, {
    project,
    sources,
    fingerprints,
    targets,
    wanted,
    statistics: "check",
    onResult: (id, result) => outcomes.addBuild(project, id, result),
  });
}

/** `read` gets the rows of the first product, if they are accepted. */
export async function dryRun(
  project: Project,
  ids: readonly string[],
  options: BuildOptions,
  { read, pinStore }: { read?: RowReader; pinStore?: Store } = {},
): Promise<RunReport> {
  const products = ids.map((id) => project.graph.product(id));
  const stored = { pinStore, deferral: await deferralOf(project, ids, options) };
  const plan = planRun(project, products, options, stored);
  const { businessDate, selected } = plan;
  return recordedRun(
    project.settings,
    { command: "run", businessDate, selected },
    options,
    async (context, outcomes) => {
      const first = assertPresent(ids[0]);
      const { accepted } = await checkProducts(context, outcomes, project, plan, read ? [first] : []);
      const rows = accepted.get(first);
      if (rows) outcomes.add(first, { warnings: await read?.(context, rows.flow) });
    },
  );
}
