import { hidePasswords } from "../base/secrets.js";
import { releaseName } from "../base/words.js";
import { inputsOf } from "../graph/dependencies.js";
import { resolveReference } from "../pipeline/shared/reference.js";
import type { Project } from "../project/project.js";
import type { InputEvidence } from "../store/records/evidence.js";
import type { Manifest } from "../store/records/manifest.js";
import type { Store } from "../store/store.js";

export interface LineageNode {
  /**
   * A product's id, or an input's location: a file path, a table or a URL. If one path was read with different
   * contents, each version is a separate node called `path@hash`.
   */
  id: string;
  kind: "product" | "file";
  /** The hash of the file that a release was built from. */
  sha256?: string;
  /** Set if `id` includes the hash. */
  path?: string;
}

export interface Lineage {
  /** The nodes at which the lineage tree starts. */
  roots: string[];
  direction: "upstream" | "downstream";
  release: string | null;
  nodes: LineageNode[];
  /** Data flows from `from` to `to`. */
  edges: { from: string; to: string }[];
}

type Parents = [product: string, parents: LineageNode[]][];

export function fileNode(path: string, sha256?: string): LineageNode {
  // The prefix keeps a file from being confused with a product of the same name.
  return { id: /^[A-Za-z]\w*$/.test(path) ? `./${path}` : path, kind: "file", sha256 };
}

function definedParents({ graph, settings }: Project, id: string): LineageNode[] {
  const files = inputsOf(graph.product(id)).flatMap((input) =>
    input.kind === "data" ? fileNode(hidePasswords(input.settings.file ?? input.from.location(settings.root))) : [],
  );
  return [...files, ...graph.sources(id).map((parent): LineageNode => ({ id: parent, kind: "product" }))];
}

function recordedParents(inputs: readonly InputEvidence[]): LineageNode[] {
  return inputs.flatMap((input): LineageNode[] =>
    "product" in input
      ? [{ id: input.release ? releaseName(input) : input.product, kind: "product" }]
      : "table" in input
        ? [fileNode(input.table)]
        : input.files.map(({ path, sha256 }) => fileNode(path, sha256)),
  );
}

/** `name` is the release's node id. Upstream releases are followed through their own manifests. */
async function recordedLineage(store: Store, manifest: Manifest, name: string, seen: Set<string>): Promise<Parents> {
  const built = [...manifest.upstream, { id: name, inputs: manifest.inputs }];
  // An upstream release built its own copy of each of its upstream products, so those get separate nodes.
  const local = (id: string): string =>
    name.includes("@") && manifest.upstream.some((product) => product.id === id) ? `${id} in ${name}` : id;
  const parents: Parents = built.map(({ id, inputs }) => [
    local(id),
    recordedParents(inputs).map((node) => ({ ...node, id: local(node.id) })),
  ]);
  for (const input of built.flatMap(({ inputs }) => inputs)) {
    // Another environment's release is not in this store.
    if (!("product" in input) || !input.release || input.environment || seen.has(releaseName(input))) continue;
    seen.add(releaseName(input));
    parents.unshift(
      ...(await recordedLineage(
        store,
        await store.product(input.product).manifest(input.release),
        releaseName(input),
        seen,
      )),
    );
  }
  return parents;
}

/** A pinned release may have read an earlier file at the same path. */
function withDistinctFiles(parents: Parents): Parents {
  const nodes = parents.flatMap(([, from]) => from);
  const lastHash = new Map(nodes.map(({ id, sha256 }) => [id, sha256]));
  const changed = new Set(nodes.flatMap(({ id, sha256 }) => (lastHash.get(id) === sha256 ? [] : id)));
  const distinct = (node: LineageNode): LineageNode =>
    node.sha256 && changed.has(node.id)
      ? { ...node, id: `${node.id}@${node.sha256.slice(0, 12)}`, path: node.id }
      : node;
  return parents.map(([product, from]) => [product, from.map(distinct)]);
}

function lineageOf(parents: Parents, start: Pick<Lineage, "roots" | "direction" | "release">): Lineage {
  const nodes = new Map<string, LineageNode>();
  const edges = new Map<string, Lineage["edges"][number]>();
  for (const [to, from] of parents) {
    for (const node of [...from, { id: to, kind: "product" } as const]) nodes.set(node.id, node);
    for (const { id } of from) edges.set(`${id}\0${to}`, { from: id, to });
  }
  return { ...start, nodes: [...nodes.values()], edges: [...edges.values()] };
}

/** Builds lineage from the specs, or from the manifest if a release is named. It reads no data. */
export async function lineage(
  project: Project,
  reference?: string,
  options: { downstream?: boolean } = {},
): Promise<Lineage> {
  const { graph } = project;
  const found = reference === undefined ? undefined : await resolveReference(project, reference);
  const entry = found && (found.named ?? (found.product ? undefined : found.releases.current()));
  if (found && entry && !options.downstream) {
    const manifest = await found.releases.manifest(entry.id);
    const parents = withDistinctFiles(await recordedLineage(found.store, manifest, found.id, new Set()));
    return lineageOf(parents, { roots: [found.id], direction: "upstream", release: entry.id });
  }
  const starts = found ? [found.id] : graph.ids();
  const ids = graph.ordered(options.downstream ? graph.downstream(starts) : graph.upstream(starts));
  const parentsOf = (id: string): LineageNode[] =>
    definedParents(project, id).filter((parent) => !options.downstream || !found || ids.includes(parent.id));
  const result = lineageOf(
    ids.map((id) => [id, parentsOf(id)]),
    { roots: starts, direction: options.downstream ? "downstream" : "upstream", release: null },
  );
  const inner = new Set(result.edges.map((edge) => (options.downstream ? edge.to : edge.from)));
  return found ? result : { ...result, roots: result.nodes.flatMap(({ id }) => (inner.has(id) ? [] : id)) };
}
