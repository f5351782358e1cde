import type { Lineage, LineageNode } from "../../operations/lineage.js";

export type Network = Pick<Lineage, "nodes" | "edges">;

export interface Neighbourhood extends Network {
  /** Some upstream or downstream nodes are not drawn. */
  isTruncated: boolean;
}

const MAX_NODES_PER_SIDE = 10;

/** Nearest nodes first. Returns up to one node more than the limit, so that the caller can detect truncation. */
function nearest(id: string, next: (id: string) => string[]): string[] {
  const found = new Set([id]);
  for (const known of found)
    for (const other of next(known)) if (found.size <= MAX_NODES_PER_SIDE + 1) found.add(other);
  return [...found].slice(1);
}

/** The part of the graph around each product, small enough to read. */
export class Neighbourhoods {
  readonly #nodes = new Map<string, { node: LineageNode; parents: string[]; children: string[] }>();

  constructor(private readonly network: Network) {
    for (const node of network.nodes) this.#nodes.set(node.id, { node, parents: [], children: [] });
    for (const { from, to } of network.edges) {
      this.#nodes.get(from)?.children.push(to);
      this.#nodes.get(to)?.parents.push(from);
    }
  }

  of(id: string): Neighbourhood {
    const sides = (["parents", "children"] as const).map((side) =>
      nearest(id, (known) => this.#nodes.get(known)?.[side] ?? []),
    );
    const shown = new Set([id, ...sides.flatMap((side) => side.slice(0, MAX_NODES_PER_SIDE))]);
    return {
      nodes: [...shown].flatMap((known) => this.#nodes.get(known)?.node ?? []),
      edges: this.network.edges.filter(({ from, to }) => shown.has(from) && shown.has(to)),
      isTruncated: sides.some((side) => side.length > MAX_NODES_PER_SIDE),
    };
  }
}
