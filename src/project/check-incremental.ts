// Refuses what would make a table depend on the order in which its dates were published.
import { pinnedInputs } from "../graph/dependencies.js";
import type { Graph } from "../graph/graph.js";
import type { Product } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";

export const USE_INCREMENTAL = "To build on earlier dates, set incremental to append, merge or history.";

/** The SQL is evaluated again whenever the table is rebuilt, so it may depend on nothing but its row. */
export function checkDeleteWhen({ deleteWhen }: Product, diagnostics: Diagnostics): void {
  const facts = deleteWhen?.facts;
  if (!facts || !(facts.readsOtherRows || facts.tables.length || facts.usesBusinessDate)) return;
  const remedy = "Compute a column in the recipe, and test that column here.";
  diagnostics.report("sql-not-allowed", deleteWhen.at, "delete_when can read only the columns of its own row.", remedy);
}

export function checkPins(product: Product, graph: Graph, diagnostics: Diagnostics): void {
  for (const input of pinnedInputs(product)) {
    const read = graph.find(input.product);
    const at = input.at.get("product");
    const isFixed = input.release?.startsWith("v");
    if (read === product) {
      diagnostics.report("dependency-cycle", at, `${product.id} may not read itself.`, USE_INCREMENTAL);
    } else if (read && !isFixed && graph.followedUpstream([read.id]).has(product.id)) {
      const message = `${read.id} is built from ${product.id}, and a product may not read itself.`;
      diagnostics.report("dependency-cycle", at, message, USE_INCREMENTAL);
    } else if (read && !isFixed) {
      const reader = graph.members(read.id).find((id) => graph.needed([id]).has(product.id) && id !== read.id);
      const message = `${reader} is released together with ${read.id}, but would be built from its previous release.`;
      if (reader) diagnostics.report("dependency-cycle", input.at.get("release"), message, "Remove release.");
    }
  }
}
