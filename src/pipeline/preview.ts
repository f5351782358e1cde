// Builds products against a store that it only reads. Its own record, locks and failing rows are temporary.
import { DataRaftError } from "../base/errors.js";
import type { AcceptedRows } from "../engines/backend.js";
import { dropTablesOfKilledPlans } from "../engines/engines.js";
import type { Project } from "../project/project.js";
import { Scratch } from "../storage/local/scratch.js";
import type { RunReport } from "../store/records/run-report.js";
import { checkProducts } from "./dry-run.js";
import { deferralOf } from "./plan/deferral.js";
import { type BuildOptions, planRun } from "./plan/plan-run.js";
import { recordedRun } from "./recorded-run.js";
import type { RunContext } from "./shared/context.js";
import { readOnlyStoreOf, storeAt } from "./shared/store.js";

export interface PreviewRequest {
  ids: readonly string[];
  /** These are read from their releases. */
  unbuilt: readonly string[];
  /** Gets the rows of each of `ids` that passes its checks, while the engine still holds them. */
  read(context: RunContext, id: string, rows: AcceptedRows): Promise<void>;
}

export async function preview(
  project: Project,
  { ids, unbuilt, read }: PreviewRequest,
  options: BuildOptions,
): Promise<RunReport> {
  const { graph, settings } = project;
  const store = readOnlyStoreOf(settings);
  const found = await deferralOf(project, ids, options);
  const deferral = found && { ...found, ids: found.ids.filter((id) => !unbuilt.includes(id)) };
  const products = ids.map((id) => graph.product(id));
  const plan = planRun(project, products, options, { unbuilt, deferral });
  const folder = Scratch.outsideProject();
  const engine = settings.engine && { ...settings.engine, schema: `${settings.engine.schema}_dataraft_plan` };
  const temporary = { ...settings, engine, releases: folder.file("releases"), scratch: folder.file("scratch") };
  await dropTablesOfKilledPlans(temporary, options.signal);
  try {
    folder.create();
    const request = { command: "run", businessDate: plan.businessDate, selected: plan.selected } as const;
    const report = await recordedRun(temporary, request, options, async (run, outcomes) => {
      // The run's own store does not list these failing rows, so their tables in a cluster are dropped with the run's.
      const context = { ...run, store, rowStore: storeAt(run.scratch.file("rows"), settings) };
      const { accepted } = await checkProducts(context, outcomes, project, plan, ids);
      for (const [id, rows] of accepted) await outcomes.attempt([id], () => read(context, id, rows));
    });
    if (report.error) throw new DataRaftError(report.error.kind, report.error.message, report.error.remedy);
    return report;
  } finally {
    folder.remove();
  }
}
