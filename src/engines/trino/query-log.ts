// Keeps classified values out of the text of statements, which Trino logs.

import { assertPresent, DataRaftError } from "../../base/errors.js";
import { namesOf, type StoredFlow } from "../../compile/flow.js";
import { inputsOf } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { ColumnRef } from "../../graph/trace.js";
import { findColumns } from "../../ingest/layout/headers.js";
import { graphWithGivenInputs } from "../../project/given-inputs.js";
import type { ProductInput } from "../../spec/definitions.js";
import type { RowSource } from "../backend.js";
import { ALLOW_IN_QUERY_LOG, queryLogRefusal } from "./validate/check-query-log.js";
import { ClassifiedColumns, type Finding } from "./validate/classified-columns.js";

/** Tells which columns the product's tables in the cluster do not have. */
async function absentColumns({ product, tableOf }: RowSource): Promise<(ref: ColumnRef) => boolean> {
  const headers = new Map<string | undefined, string[]>();
  for (const input of inputsOf(product)) {
    const table = input.kind === "data" ? await tableOf(input) : undefined;
    if (table) headers.set(input.name, table.columns);
  }
  return (ref) => {
    const names = ref.product === product.id && headers.get(ref.input);
    return Boolean(names && !findColumns(names, [{ name: ref.column, required: true }]).size);
  };
}

/** The input is traced as a file: --source may have made it one, and an old release may have unlisted columns. */
async function classifiedByUse(source: RowSource, flow: StoredFlow): Promise<Finding | undefined> {
  const { product, input } = source;
  const name = input === product.source ? product.id : `${product.id}.${input.name}`;
  const graph = graphWithGivenInputs(source.graph, [{ name, at: input.at, file: "" }]);
  const reader = graph.product(product.id);
  const file = assertPresent(inputsOf(reader)[inputsOf(product).indexOf(input)]);
  // JSON without rows is given every column that the specs mention.
  const seen = flow.rows ? namesOf(flow) : [];
  return new ClassifiedColumns(graph, seen, await absentColumns(source)).inInput(reader, file);
}

/** A release's column is classified if it was when it was published, or if its product's is now. */
function classifiedInRelease(graph: Graph, input: ProductInput, flow: StoredFlow): { cause: string } | undefined {
  const { id } = graph.product(input.product);
  const classified = new ClassifiedColumns(graph, namesOf(flow));
  for (const { name, masked } of flow.columns) {
    const cause = masked ? `${id}.${name}` : classified.causeOf({ product: id, column: name });
    if (cause) return { cause };
  }
  return undefined;
}

/** `flow` has the input's rows, as read on this machine. */
export async function refuseClassifiedRows(source: RowSource, flow: StoredFlow): Promise<void> {
  const { graph, product, input } = source;
  const finding =
    (input.kind === "product" && classifiedInRelease(graph, input, flow)) ||
    (inputsOf(product).includes(input) && (await classifiedByUse(source, flow)));
  if (finding) throw new DataRaftError("usage", ...queryLogRefusal(product, input, finding));
}

/** For values of a classified column that the user has typed as a filter. */
export function refuseClassifiedFilter(column: string): never {
  throw new DataRaftError(
    "usage",
    `${column} is classified, and the values to filter it by would show in Trino's query log.`,
    `Split by it with --by ${column} instead. ${ALLOW_IN_QUERY_LOG}`,
  );
}
