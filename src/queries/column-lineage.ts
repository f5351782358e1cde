import { type ColumnEdge, ColumnLineage } from "../graph/column-lineage.js";
import type { Graph } from "../graph/graph.js";
import type { ColumnRef } from "../graph/trace.js";

export interface ColumnLineageResult {
  product: string;
  column: string;
  direction: "upstream" | "downstream";
  /** False if some SQL on the path cannot be traced exactly. `unknown` then lists those columns. */
  complete: boolean;
  unknown: ColumnRef[];
  /** Upstream: the source products' columns that its value comes from. */
  sources: ColumnRef[];
  /** Downstream: the columns that are computed from it. */
  targets: ColumnRef[];
  /** Columns that are related to it only through a join, a filter or a grouping. */
  steering: ColumnRef[];
  edges: ColumnEdge[];
}

/** A file's column is identified by the product that reads it, and by the input's name unless that is `source`. */
function publicRef({ product, column, input }: ColumnRef): ColumnRef {
  return input && input !== "source" ? { product, column, input } : { product, column };
}

export function traceColumn(graph: Graph, start: ColumnRef, downstream = false): ColumnLineageResult {
  const lineage = new ColumnLineage(graph);
  const { values, steering, edges, unknown } = downstream ? lineage.downstream([start]) : lineage.upstream(start);
  const endpoints = (refs: ColumnRef[]): ColumnRef[] => refs.filter(({ input }) => input || downstream).map(publicRef);
  return {
    ...start,
    direction: downstream ? "downstream" : "upstream",
    complete: !unknown.length,
    unknown,
    sources: downstream ? [] : endpoints(values),
    targets: downstream ? endpoints(values) : [],
    steering: endpoints(steering),
    edges,
  };
}
