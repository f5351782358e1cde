// Local rows reach Trino inside statements, and the cluster logs every statement. Classified values must not be sent.
import { findNamed } from "../../../base/words.js";
import {
  footerMentions,
  inputsOf,
  pinnedInputs,
  productMentions,
  sqlOf,
  tablesOf,
} from "../../../graph/dependencies.js";
import { Graph } from "../../../graph/graph.js";
import type { Input, Product } from "../../../spec/definitions.js";
import type { Diagnostics } from "../../../spec/diagnostic.js";
import { ClassifiedColumns, type Finding, isLocal } from "./classified-columns.js";

export const ALLOW_IN_QUERY_LOG =
  "If everyone who can read that log may see them, set allow_classified_in_query_log: true under engine in dataraft.yaml.";

export function queryLogRefusal(
  { id, source }: Product,
  input: Input,
  { cause, isUntraced }: Pick<Finding, "cause" | "isUntraced">,
): [message: string, remedy: string] {
  const name = input === source ? `The source of ${id}` : `The input ${input.name} of ${id}`;
  const message = `${name} is read on this machine and may hold values of the classified column ${cause}, which would show in Trino's query log.`;
  const move =
    input.kind === "product"
      ? `Publish ${input.product} on Trino, and read that release.`
      : "Load it into a table of the cluster, and make that a trino input.";
  const trace = isUntraced
    ? " If it holds none, name the columns in the SQL instead of *, so that lineage can tell."
    : "";
  return [message, `${move}${trace} ${ALLOW_IN_QUERY_LOG}`];
}

/** Lineage needs SQL that parses and names that exist. Other checks report what is wrong with those. */
function hasLineage(product: Product, graph: Graph): boolean {
  const pieces = sqlOf(product);
  const footers = footerMentions(product).map(({ mention }) => mention);
  const tables = [
    ...productMentions(product),
    ...pieces.flatMap(tablesOf).filter((table) => !findNamed(product.inputs, table.name) && !footers.includes(table)),
  ];
  const ids = [...tables.map(({ name }) => name), ...pinnedInputs(product).map((input) => input.product)];
  return pieces.every(({ facts }) => facts) && ids.every((id) => graph.find(id));
}

/** Reports the cases that the specs alone reveal. A run checks again, with the columns that each input really has. */
export function checkQueryLog(products: readonly Product[], diagnostics: Diagnostics): void {
  const graph = new Graph(products);
  if (!products.every((product) => hasLineage(product, graph))) return;
  const classified = new ClassifiedColumns(graph);
  for (const product of products) {
    for (const input of inputsOf(product).filter(isLocal)) {
      const finding = classified.inInput(product, input);
      if (finding)
        diagnostics.report("classified-in-query-log", input.at.label, ...queryLogRefusal(product, input, finding));
    }
  }
}
