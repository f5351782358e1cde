// Which products a publication releases, and in which order.

import { DataRaftError } from "../../base/errors.js";
import { list } from "../../base/words.js";
import type { Graph } from "../../graph/graph.js";
import { select } from "../../graph/selectors.js";
import type { Project } from "../../project/project.js";
import { type Selection, selectProducts } from "../shared/selection.js";

/** The products that the user asked for. */
export function requestedProducts(graph: Graph, selectors: readonly string[] = []): string[] {
  const ids = select(graph, selectors).filter((id) => selectors.length || graph.product(id).ports.length);
  if (ids.length) return ids;
  throw new DataRaftError(
    "usage",
    "No product has outputs, so there is nothing to publish.",
    "Name a product, as in `dataraft publish ID`, or give one outputs.",
  );
}

/** Resolves the selectors of `publish` to ids. Refuses to exclude a product that would be released all the same. */
export async function productsToPublish(project: Project, selection: Selection): Promise<string[]> {
  const { graph } = project;
  const ids = await selectProducts(project, selection, selection.select?.length ? [] : requestedProducts(graph));
  const excluded = selection.exclude?.length ? await selectProducts(project, { select: selection.exclude }) : [];
  const kept = withCompanions(graph, ids).find((id) => excluded.includes(id));
  if (!kept) return ids;
  const causes = ids.filter((id) => withCompanions(graph, [id]).includes(kept));
  const remedy = "A group is released as a whole, and an incremental product with its consumers. Exclude those too.";
  throw new DataRaftError("usage", `${kept} is excluded, but would be released with ${list(causes)}.`, remedy);
}

/** Adds the other members of their groups, and every incremental product that is built for them. In build order. */
export function withCompanions(graph: Graph, ids: readonly string[], isUnbuilt?: (id: string) => boolean): string[] {
  const released = new Set(ids);
  for (const id of released) {
    const incremental = [...graph.needed([id], isUnbuilt)].filter((other) => graph.product(other).strategy);
    for (const other of [...graph.members(id), ...incremental]) if (!isUnbuilt?.(other)) released.add(other);
  }
  return graph.ordered(released);
}

/** Splits products into batches. One that reads another's stored release comes in a later batch than that one. */
export function inBatches(graph: Graph, ids: readonly string[]): string[][] {
  const selected = new Set(ids);
  const batchOf = new Map<string, number>();
  const find = (id: string): number => {
    const known = batchOf.get(id);
    if (known !== undefined) return known;
    // This ends a cycle, which references can close.
    batchOf.set(id, -1);
    const built = graph.needed(withCompanions(graph, [id]));
    const pinned = [...built].flatMap((other) => graph.pinned(other)).filter((other) => selected.has(other));
    const batch = Math.max(0, ...pinned.map((other) => find(other) + 1));
    for (const member of graph.members(id)) batchOf.set(member, batch);
    return batch;
  };
  const batches: string[][] = [];
  for (const id of ids) {
    const batch = find(id);
    batches[batch] = [...(batches[batch] ?? []), id];
  }
  return batches.filter(Boolean);
}
