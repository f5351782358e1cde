import { DataRaftError } from "../base/errors.js";
import { suggest } from "../base/words.js";
import type { Product } from "../spec/definitions.js";
import type { Graph } from "./graph.js";

export function productNamed(graph: Graph, id: string): Product {
  const product = graph.find(id);
  if (product?.id === id) return product;
  throw new DataRaftError(
    "usage",
    `No product is called ${id}.`,
    suggest(id, graph.ids(), "The project has no products."),
  );
}

function membersOf(graph: Graph, group: string): string[] {
  const members = graph.ids().filter((id) => graph.product(id).group === group);
  if (members.length) return members;
  const groups = [...new Set(graph.ids().flatMap((id) => graph.product(id).group ?? []))];
  throw new DataRaftError(
    "usage",
    `No group is called ${group}.`,
    suggest(group, groups, "The project has no groups."),
  );
}

function nameIn(selector: string): string {
  return selector.replace(/^\+|\+$/g, "");
}

/** The git refs that `changed:` selectors name. */
export function changedRefs(selectors: readonly string[]): string[] {
  return selectors.flatMap((selector) => /^changed:(.+)$/s.exec(nameIn(selector))?.[1] ?? []);
}

/** The products that have changed since a git ref. */
type Changed = (ref: string) => string[];

function matches(graph: Graph, name: string, changed?: Changed): string[] {
  if (name === "changed:")
    throw new DataRaftError("usage", "changed: needs a git ref.", "Write it as in changed:origin/main.");
  const [ref] = changedRefs([name]);
  if (ref && changed) return changed(ref);
  if (name.startsWith("group:")) return membersOf(graph, name.slice("group:".length));
  if (!name.startsWith("tag:")) return [productNamed(graph, name).id];
  const tag = name.slice("tag:".length);
  const tagged = graph.ids().filter((id) => graph.product(id).tags.includes(tag));
  if (tagged.length) return tagged;
  const tags = [...new Set(graph.ids().flatMap((id) => graph.product(id).tags))];
  throw new DataRaftError("usage", `No product has the tag ${tag}.`, suggest(tag, tags, "No product has tags."));
}

/** `id`, `+id`, `id+`, `tag:x`, `group:x` and `changed:REF`, in build order. No selector selects everything. */
export function select(graph: Graph, selectors: readonly string[] = [], changed?: Changed): string[] {
  const selected = selectors.flatMap((selector) => {
    const ids = matches(graph, nameIn(selector), changed);
    const before = selector.startsWith("+") ? graph.upstream(ids) : ids;
    return [...before, ...(selector.endsWith("+") ? graph.downstream(ids) : [])];
  });
  return graph.ordered(selectors.length ? selected : graph.ids());
}
