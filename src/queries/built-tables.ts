// The tables of `query --build`: products as they would be published now.
import { assertPresent, DataRaftError } from "../base/errors.js";
import { foldName, list } from "../base/words.js";
import { type Flow, flowOf, from, namesOf, orderClause, quoted } from "../compile/flow.js";
import { engineRulesOf } from "../engines/choose-rules.js";
import { inputsOf } from "../graph/dependencies.js";
import type { BuildOptions } from "../pipeline/plan/plan-run.js";
import type { Reader } from "../pipeline/shared/read-only.js";
import { blockersOf, type TrialBuild, withTrialBuild } from "../pipeline/trial-build.js";
import type { Project } from "../project/project.js";
import type { Product } from "../spec/definitions.js";

/** Rows that fail their checks are never queried. The error is that of the product which failed first. */
function tableOf({ built }: TrialBuild, id: string): Flow {
  const table = built.tables.get(id);
  // Like a release, the table is sorted and has no internal columns.
  if (table) return flowOf(`select ${quoted(namesOf(table))} from ${from(table)} ${orderClause(table)}`, table.columns);
  const [cause = id] = assertPresent(built.results.get(id)).blocked_by;
  const result = assertPresent(built.results.get(cause));
  const { error } = result;
  if (error) throw new DataRaftError(error.kind, `${cause} could not be built. ${error.message}`, error.remedy);
  const message = `${id} has no rows to query: ${cause === id ? "it" : cause} is blocked by ${list(blockersOf(result))}.`;
  throw new DataRaftError("refused", message, `\`dataraft run ${id}\` shows the details.`);
}

async function refuseServerTables({ graph, settings }: Project, products: readonly Product[]): Promise<void> {
  const rules = await engineRulesOf(settings);
  for (const id of graph.needed(products.map((product) => product.id))) {
    if (!inputsOf(graph.product(id)).some((input) => rules.isServerTable?.(input))) continue;
    const message = `--build runs without the cluster, but ${id} reads a table there.`;
    throw new DataRaftError("usage", message, "Publish it, and query the release.");
  }
}

/** `work` gets the whole table of each product by its case-folded id, in the embedded engine. */
export async function withBuiltTables<T>(
  project: Project,
  products: readonly Product[],
  options: BuildOptions,
  work: (reader: Reader, tables: Map<string, Flow>) => Promise<T>,
): Promise<T> {
  await refuseServerTables(project, products);
  return withTrialBuild(project, products, { ...options, wantsTables: true }, (trial) =>
    work(trial.reader, new Map(products.map(({ id }) => [foldName(id), tableOf(trial, id)]))),
  );
}
