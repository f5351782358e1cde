import { DataRaftError } from "../base/errors.js";
import { orderClause } from "../compile/flow.js";
import { inLocalEngine } from "../engines/engines.js";
import { fieldsOf } from "../engines/materialise.js";
import { dryRun, type RowReader } from "../pipeline/dry-run.js";
import { emptyRun } from "../pipeline/empty-run.js";
import type { BuildOptions } from "../pipeline/plan/plan-run.js";
import type { WriterOptions } from "../pipeline/shared/context.js";
import { checkExportTarget, type ExportTarget, exportRows } from "../pipeline/shared/export.js";
import { selectProducts } from "../pipeline/shared/selection.js";
import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records/run-report.js";

export type { BuildOptions };

export interface RunOptions extends BuildOptions, WriterOptions {
  /** Gets the accepted rows of the one selected product. */
  out?: ExportTarget;
}

function exportingTo(out: ExportTarget): RowReader {
  return async (context, accepted) => {
    const { engine, scratch, signal } = context;
    const flow = await inLocalEngine(context, accepted);
    const fields = await fieldsOf(engine, flow);
    const request = { engine, query: flow.sql, fields, order: orderClause(flow), scratchFile: scratch.file, signal };
    return (await exportRows(out, request)).warnings;
  };
}

/** A dry run: builds and checks, and writes no release and no port. */
export async function run(project: Project, options: RunOptions = {}): Promise<RunReport> {
  const { out } = options;
  const ids = await selectProducts(project, options);
  if (!project.graph.ids().length)
    throw new DataRaftError(
      "usage",
      "The project has no products.",
      "Add a spec with kind: Product, or run `dataraft init`.",
    );
  if (out && ids.length !== 1) {
    const remedy = `Name one, as in \`dataraft run ${ids.at(-1) ?? "ID"} --out rows.csv\`.`;
    throw new DataRaftError("usage", "--out writes the rows of one product.", remedy);
  }
  if (!ids.length) return emptyRun(project, "run", options);
  if (out) checkExportTarget(project, out, Object.values(options.sources ?? {}));
  return dryRun(project, ids, options, { read: out ? exportingTo(out) : undefined });
}
