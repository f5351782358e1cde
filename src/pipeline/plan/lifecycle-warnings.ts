import { flatMapAsync } from "../../base/async.js";
import type { Graph } from "../../graph/graph.js";
import { lifecycleState } from "../../store/lifecycle.js";
import type { Store } from "../../store/store.js";

/** Warns about the product's upstream products that are deprecated or retired. */
export async function lifecycleWarnings(store: Store, graph: Graph, id: string): Promise<string[]> {
  return flatMapAsync(graph.sources(id), async (source) => {
    const state = await lifecycleState(store.product(source));
    return state === "deprecated" || state === "retired" ? `${id} reads ${source}, which is ${state}.` : [];
  });
}
