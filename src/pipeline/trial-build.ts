// Builds and checks products for a command that only looks at their rows. It writes nothing to the project.

import { localEngines } from "../engines/engines.js";
import type { Project } from "../project/project.js";
import type { Product } from "../spec/definitions.js";
import type { Scratch } from "../storage/local/scratch.js";
import { newRunId } from "../store/runs.js";
import { type Built, buildGraph } from "./build/graph-build.js";
import { deferralOf } from "./plan/deferral.js";
import { type BuildOptions, planRun } from "./plan/plan-run.js";
import type { Sources } from "./plan/sources.js";
import { leaveStoredUnbuilt } from "./plan/unbuilt.js";
import { adapterContext, type RunContext } from "./shared/context.js";
import { type Reader, withReader } from "./shared/read-only.js";
import type { BuildResult } from "./shared/results.js";
import { storeAt, storeOf } from "./shared/store.js";

export interface TrialBuild {
  built: Built;
  context: RunContext;
  sources: Sources;
  /** Unlike `context`, it can read releases that are in a cluster. */
  reader: Reader;
}

/** The checks that a product failed, or else the products upstream that failed. */
export function blockersOf({ checks, blocked_by }: BuildResult): readonly string[] {
  const failed = checks.filter(({ status }) => status === "failed" || status === "error").map(({ name }) => name);
  return failed.length ? failed : blocked_by.length ? blocked_by : ["a policy"];
}

/** The rows can be read until `work` ends. */
export async function withTrialBuild<T>(
  project: Project,
  products: readonly Product[],
  options: BuildOptions & { wantsTables?: boolean },
  work: (trial: TrialBuild) => Promise<T>,
): Promise<T> {
  const { settings } = project;
  const ids = products.map(({ id }) => id);
  const deferral = await deferralOf(project, ids, options);
  const { sources, fingerprints, businessDate } = planRun(project, products, options, { deferral });
  const dated = { ...options, businessDate };
  const files = (scratch: Scratch): Promise<string[]> =>
    sources.locate(adapterContext({ ...dated, settings, scratch }));
  return withReader(settings, files, dated, async (reader) => {
    // Failing rows go to a folder that is removed with the scratch folder.
    const stores = { store: storeOf(settings), rowStore: storeAt(reader.scratch.file("rows"), settings) };
    const context: RunContext = {
      ...dated,
      // Only the local engine is used, because there is no recorded run to own staging tables in a cluster.
      ...localEngines(reader.engine, reader.scratch),
      ...stores,
      settings,
      runId: newRunId(new Date()),
    };
    await leaveStoredUnbuilt(context, project.graph, sources, ids);
    const { wantsTables } = options;
    const built = await buildGraph(context, { project, sources, fingerprints, targets: ids, wanted: ids, wantsTables });
    return work({ built, context, sources, reader });
  });
}
