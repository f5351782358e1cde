import { DataRaftError } from "../base/errors.js";
import { findNamed, suggest } from "../base/words.js";
import { productNamed } from "../graph/selectors.js";
import type { Project } from "../project/project.js";
import { type ColumnLineageResult, traceColumn } from "../queries/column-lineage.js";

export type { ColumnLineageResult };

/** Traces one column through the specs. It reads no data. */
export function columnLineage(
  { graph }: Project,
  id: string,
  name: string,
  options: { downstream?: boolean } = {},
): ColumnLineageResult {
  if (id.includes("@"))
    throw new DataRaftError(
      "usage",
      "Column lineage comes from the current specs, not from a release.",
      `Leave out ${id.slice(id.indexOf("@"))}.`,
    );
  const { contract } = productNamed(graph, id);
  const column = findNamed(contract.columns, name)?.name;
  if (!column)
    throw new DataRaftError(
      "usage",
      `The contract of ${id} has no column ${name}.`,
      suggest(
        name,
        contract.columns.map((known) => known.name),
      ),
    );
  return traceColumn(graph, { product: id, column }, options.downstream);
}
