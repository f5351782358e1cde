import { list } from "../base/words.js";
import type { ColumnRef } from "../graph/trace.js";
import type { ColumnLineageResult } from "../operations/column-lineage.js";
import type { Lineage } from "../operations/lineage.js";
import { lineageViews } from "./lineage.js";
import { dim, yellow } from "./style.js";

function label({ product, column, input }: ColumnRef): string {
  return input
    ? `${column} in ${input === "source" ? "the source" : `the input ${input}`} of ${product}`
    : `${product}.${column}`;
}

/** Converts the edges that carry the column's value to a graph that the product lineage views can draw. */
function asGraph(result: ColumnLineageResult): Lineage {
  const { direction } = result;
  const edges = result.edges.filter(({ kind }) => kind === "value");
  const [near, far] = direction === "upstream" ? (["to", "from"] as const) : (["from", "to"] as const);
  const reached = new Map<string, ColumnRef>([[label(result), result]]);
  for (const id of reached.keys())
    for (const edge of edges) if (label(edge[near]) === id) reached.set(label(edge[far]), edge[far]);
  return {
    roots: [label(result)],
    direction,
    release: null,
    nodes: [...reached].map(([id, { input }]) => ({ id, kind: input ? "file" : "product" })),
    edges: edges
      .filter((edge) => reached.has(label(edge[near])))
      .map(({ from, to }) => ({ from: label(from), to: label(to) })),
  };
}

export function columnLineageView(result: ColumnLineageResult, format: keyof typeof lineageViews): string[] {
  const drawn = lineageViews[format](asGraph(result));
  if (format !== "tree") return drawn;
  const { steering, unknown, direction } = result;
  const names = list(
    steering.map(({ product, input, column }) => [product, input, column].filter(Boolean).join(".")),
    "and",
    30,
  );
  const notes = [
    steering.length
      ? `${dim(`Through joins, filters or grouping, it also ${direction === "upstream" ? "depends on" : "affects"}`)} ${names}.`
      : [],
    unknown.length
      ? `${yellow("Incomplete:")} the exact source of ${list(unknown.map(label))} cannot be determined from the specs, so every possible source is shown.`
      : [],
  ].flat();
  return notes.length ? [...drawn, "", ...notes] : drawn;
}
