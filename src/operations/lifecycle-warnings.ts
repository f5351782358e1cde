import type { Graph } from "../graph/graph.js";
import { lifecycleState } from "../store/lifecycle.js";
import type { Store } from "../store/store.js";

/** What a product should be told about those that it reads. */
export function lifecycleWarnings(store: Store, graph: Graph, id: string): string[] {
  return graph.sources(id).flatMap((source) => {
    const state = lifecycleState(store.releases(source));
    return state === "deprecated" || state === "retired" ? `${id} reads ${source}, which is ${state}.` : [];
  });
}
