import { DataRaftError } from "../base/errors.js";
import { findNamed, suggest } from "../base/words.js";
import { type ColumnEdge, ColumnLineage } from "../graph/column-lineage.js";
import { productNamed } from "../graph/selectors.js";
import type { ColumnRef } from "../graph/trace.js";
import type { Project } from "../project/project.js";

export interface ColumnLineageResult {
  product: string;
  column: string;
  direction: "upstream" | "downstream";
  /** False where some SQL on the way does not tell exactly; `unknown` then names those columns. */
  complete: boolean;
  unknown: ColumnRef[];
  /** Upstream: the source products' columns that its value comes from. */
  sources: ColumnRef[];
  /** Downstream: the columns that are computed from it. */
  targets: ColumnRef[];
  /** Columns that only steer it, or that it only steers, through a join, a filter or a group. */
  steering: ColumnRef[];
  edges: ColumnEdge[];
}

/** A file's column is named by the product that reads it; a named input is named too. */
function shown({ product, column, input }: ColumnRef): ColumnRef {
  return input && input !== "source" ? { product, column, input } : { product, column };
}

/** From the specs; no data is read. */
export function columnLineage(
  { graph }: Project,
  id: string,
  name: string,
  options: { downstream?: boolean } = {},
): ColumnLineageResult {
  if (id.includes("@"))
    throw new DataRaftError(
      "usage",
      "Column lineage comes from today's specs, not from a release.",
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
  const lineage = new ColumnLineage(graph);
  const start = { product: id, column };
  const { values, steering, edges, unknown } = options.downstream
    ? lineage.downstream([start])
    : lineage.upstream(start);
  const ends = (refs: ColumnRef[]): ColumnRef[] => refs.filter(({ input }) => input || options.downstream).map(shown);
  return {
    ...start,
    direction: options.downstream ? "downstream" : "upstream",
    complete: !unknown.length,
    unknown,
    sources: options.downstream ? [] : ends(values),
    targets: options.downstream ? ends(values) : [],
    steering: ends(steering),
    edges,
  };
}
