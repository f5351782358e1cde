// Adjusts the columns that were found in a file, using the rest of the product's spec.

import { findNamed, foldName } from "../../base/words.js";
import { selectColumns } from "../../compile/conform.js";
import type { FlowColumn, StoredFlow } from "../../compile/flow.js";
import { formatFor } from "../../formats/formats.js";
import { isMasked } from "../../governance/classification.js";
import { traceRecipe } from "../../graph/recipe-lineage.js";
import { traceIn } from "../../graph/trace.js";
import { columnsRead } from "../../ingest/columns-read.js";
import type { ExpectedColumn } from "../../ingest/layout/expectation.js";
import type { DataInput } from "../../spec/definitions.js";
import { formatOfInput, isZip } from "../../spec/file-format.js";
import type { LocatedFile } from "../../storage/local/locate.js";
import type { Build } from "./context.js";

/** Masks each column that is not in the contract but may be a classified column under another name. */
export function withMasks({ project, product }: Build, input: DataInput, flow: StoredFlow): StoredFlow {
  const { contract, recipe } = product;
  const classified = contract.columns.filter((column) => isMasked(contract, column));
  if (!classified.length) return flow;
  const output = traceRecipe(project.graph, product);
  const traces = classified.map(({ name }) => traceIn(output, name));
  const isUnclear =
    isMasked(contract) || traces.some((trace) => trace?.unknown ?? true) || (!recipe.length && !contract.allowExtra);
  const feeding = new Set(
    traces
      .flatMap((trace) => trace?.values ?? [])
      .flatMap((ref) => (ref.input === input.name ? foldName(ref.column) : [])),
  );
  const mayBeClassified = ({ name }: FlowColumn): boolean =>
    !findNamed(contract.columns, name) && (isUnclear || feeding.has(foldName(name)));
  return {
    ...flow,
    columns: flow.columns.map((column) => (mayBeClassified(column) ? { ...column, masked: true } : column)),
  };
}

/** Marks the columns that the recipe reads from the input, since a folder such as region=north can give those. */
export function withUsedColumns(
  { product, project }: Build,
  input: DataInput,
  files: readonly LocatedFile[],
  expected: ExpectedColumn[],
): ExpectedColumn[] {
  if (!files.some(({ folder, path }) => folder?.includes("=") || isZip(path))) return expected;
  const used = new Set(
    columnsRead(product, input, project.graph, { replacesProduct: false, hasRows: true }).map(foldName),
  );
  // `columnsRead` stops at a query. The names in the first step's query can only be those of its tables.
  const [first] = product.recipe;
  if (input === product.source && first?.kind === "sql")
    for (const { name } of first.sql.facts?.columns ?? []) used.add(foldName(name));
  return expected.map((column) => ({ ...column, isUsed: used.has(foldName(column.name)) }));
}

/** JSON without rows gets every column that the specs mention. This removes those that the recipe will add. */
export function withoutRecipeColumns(
  { product, tables }: Build,
  input: DataInput,
  files: readonly LocatedFile[],
  flow: StoredFlow,
): StoredFlow {
  const format = input.settings.file ? formatOfInput(input.settings) : files[0] && formatFor(files[0], {});
  if (flow.rows || (format !== "json" && format !== "jsonl")) return flow;
  const own: { name: string }[] = [...input.columns, ...(input.contract?.columns ?? [])];
  const made = product.recipe.flatMap((step): { name: string }[] => {
    if (step.kind === "rename")
      return step.columns.flatMap(({ to }) => (step.columns.some(({ from }) => from.name === to.name) ? [] : to));
    if (step.kind !== "lookup") return [];
    if (step.from.name === input.name) own.push(...step.by.map(({ theirs }) => theirs));
    else if (input === product.source) own.push(...step.by.map(({ ours }) => ours));
    // A lookup table is assumed to have only its keys and the columns that the lookup takes.
    if (input !== product.source)
      return flow.columns.filter(
        ({ name }) => !step.columns?.some(({ from }) => foldName(from.name) === foldName(name)),
      );
    return step.columns?.map(({ to }) => to) ?? tables.get(foldName(step.from.name))?.columns ?? [];
  });
  return selectColumns(
    flow,
    flow.columns.filter(({ name }) => findNamed(own, name) || !findNamed(made, name)),
  );
}
