// Reads back failing, warned and quarantined rows.

import { filterAsync } from "../base/async.js";
import { DataRaftError } from "../base/errors.js";
import { suggest } from "../base/words.js";
import { checkExportTarget, type ExportTarget, exportRows } from "../pipeline/shared/export.js";
import type { WorkOptions } from "../pipeline/shared/progress.js";
import { withReader } from "../pipeline/shared/read-only.js";
import { resolveReference } from "../pipeline/shared/reference.js";
import { storeOf } from "../pipeline/shared/store.js";
import type { Project } from "../project/project.js";
import type { CheckResult, RowFile } from "../store/records/evidence.js";
import { isChecked } from "../store/runs.js";
import { allFailingRowsQuery, type FailingRow, firstFailingRows } from "./row-files.js";

export interface RowsOptions extends WorkOptions {
  check?: string;
  run?: string;
  limit?: number;
  /** Shows the values of classified columns. */
  reveal?: boolean;
  /** Receives every failing row once, with the checks that it failed. */
  out?: ExportTarget;
}

export interface RowsResult {
  product: string;
  /** Null if no run has checked the product. */
  run_id: string | null;
  checks: CheckResult[];
  /** The total number of failures. A row that fails two checks counts twice. */
  total: number;
  rows: FailingRow[];
  /** True if some of the rows have been pruned. */
  pruned: boolean;
  /** How many rows went to `out`. */
  written?: number;
  warnings?: string[];
}

async function checkResultsOf(
  project: Project,
  text: string,
  runId?: string,
): Promise<{ id: string; run_id: string | null; checks: CheckResult[]; failing_rows: RowFile[] }> {
  const { id, store, releases, named } = await resolveReference(project, text);
  if (named && runId)
    throw new DataRaftError("usage", "A release and --run name two different sets of rows.", "Give one of them.");
  if (named) return { ...(await releases.manifest(named.id)), id };
  const run_id = runId ?? (await store.runs.latest(id, isChecked))?.run_id;
  if (!run_id) return { id, run_id: null, checks: [], failing_rows: [] };
  const report = (await store.runs.read(run_id)).products.find((product) => product.id === id);
  if (!report)
    throw new DataRaftError(
      "usage",
      `The run ${run_id} did not check ${id}.`,
      `\`dataraft history ${id}\` lists those that did.`,
    );
  return { ...report, run_id };
}

/** Returns the failing rows of a release, of a given run, or of the last run that checked the product. */
export async function rows(project: Project, reference: string, options: RowsOptions = {}): Promise<RowsResult> {
  const { id, run_id, checks: all, failing_rows } = await checkResultsOf(project, reference, options.run);
  const { failingRows } = storeOf(project.settings);
  const files = await filterAsync(failing_rows, (file) => failingRows.has(file));
  const { check, out, limit = 100, signal } = options;
  if (out) checkExportTarget(project, out);
  if (check && run_id && !all.some(({ name }) => name === check)) {
    throw new DataRaftError(
      "usage",
      `${id} has no check called ${check}.`,
      suggest(
        check,
        all.map(({ name }) => name),
      ),
    );
  }
  const checks = all.filter(({ name, message }) => message && (check ?? name) === name);
  const total = checks.reduce(
    (sum, { name, failed }) => sum + (files.some((file) => file.checks.includes(name)) ? failed : 0),
    0,
  );
  const result: RowsResult = {
    product: id,
    run_id,
    checks,
    total,
    rows: [],
    pruned: files.length < failing_rows.length,
  };
  if (!files.length && !out) return result;
  return withReader(project.settings, [], options, async (reader) => {
    const { engine, scratch } = reader;
    const found = await firstFailingRows(reader, failingRows, files, options, limit);
    const fileSortKey = ({ file }: FailingRow): string => file ?? "\uffff";
    result.rows = found
      .sort((a, b) =>
        fileSortKey(a) === fileSortKey(b) ? (a.row ?? 0) - (b.row ?? 0) : fileSortKey(a) < fileSortKey(b) ? -1 : 1,
      )
      .slice(0, limit);
    if (!out) return result;
    const { query, order } = await allFailingRowsQuery(reader, failingRows, files, options);
    const request = { engine, query, order, fields: await engine.describe(query), scratchFile: scratch.file, signal };
    const { rows: written, warnings } = await exportRows(out, request);
    return { ...result, written, warnings };
  });
}
