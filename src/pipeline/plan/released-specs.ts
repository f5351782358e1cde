// Compares today's specs with those that a store's releases were built from.
import { dependsOnDate } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { Definition } from "../../spec/definitions.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Store } from "../../store/store.js";
import { findAsOf } from "../shared/as-of.js";
import { hasSameLogic } from "../shared/definition-hash.js";

export interface Released {
  manifest: Manifest;
  /** The latest date whose rows it has. */
  date: string;
  /** The product, or one that it needs, is no longer defined as it was for this release. */
  isChanged: boolean;
}

export interface Comparison {
  graph: Graph;
  timezone: string;
  /** The releases as of this date are compared. Default: the current ones. */
  date?: string;
  /** Today's definition. Undefined for a product that counts as changed in any case. */
  definitionOf?: (id: string) => Definition | undefined;
}

/** Whether the product, or one that it needs, depends on the business date. */
export function isDated(graph: Graph, id: string): boolean {
  return [...graph.needed([id])].some((other) => dependsOnDate(graph.product(other)));
}

/** Has those of the products, and of all that they need, that have a release. */
export async function compareWithReleases(
  store: Store,
  ids: Iterable<string>,
  { graph, timezone, date = "9999-12-31", definitionOf = (id) => graph.product(id).definition }: Comparison,
): Promise<Map<string, Released>> {
  const released = new Map<string, Released>();
  const stored = new Set(await store.products());
  for (const id of graph.ordered(graph.needed(ids)).filter((other) => stored.has(other))) {
    const releases = await store.releases(id);
    const found = await findAsOf(releases, date);
    if (!found || releases.isPruned(found.entry.id)) continue;
    const manifest = await releases.manifest(found.entry.id);
    const built = new Map([...manifest.upstream, { ...manifest, id }].map((part) => [part.id, part.definition]));
    const isChanged = (other: string): boolean => {
      const [before, now] = [built.get(other), definitionOf(other)];
      // A product that was read from the store is judged by its own release.
      return !now || (before ? !hasSameLogic(before, now) : Boolean(released.get(other)?.isChanged));
    };
    const read = [...graph.needed([id], (other) => !built.has(other))];
    released.set(id, { manifest, date: found.date, isChanged: manifest.timezone !== timezone || read.some(isChanged) });
  }
  return released;
}
