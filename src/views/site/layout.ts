// Places the nodes of a lineage graph, from left to right.
import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { LineageNode } from "../../operations/lineage.js";
import { widthOf } from "../style.js";
import type { Network } from "./neighbourhood.js";

export const NODE_HEIGHT = 36;
/** The width of one character in the monospaced label font of pictures.css. */
const LETTER_WIDTH = 7.3;
const MAX_LABEL_LENGTH = 30;
/** dagre adds a hidden node wherever an edge crosses a column. With more than this many, the layout takes seconds. */
const MAX_COLUMN_CROSSINGS = 300;

type Edge = Network["edges"][number];
type Box = Point & { width: number };

export interface Drawing {
  width: number;
  height: number;
  /** `x` and `y` are the centre. */
  nodes: (LineageNode & Box & { label: string })[];
  /** An edge that is not routed may pass behind nodes. */
  edges: (Edge & { path: string; isRouted: boolean })[];
}

function labelOf({ id, kind }: LineageNode): string {
  const letters = [...id];
  if (letters.length <= MAX_LABEL_LENGTH) return id;
  return kind === "file" ? `…${letters.slice(1 - MAX_LABEL_LENGTH).join("")}` : `${id.slice(0, MAX_LABEL_LENGTH - 1)}…`;
}

/** All edges or, in a large graph, only each node's edge from its deepest parent. `edges` must list parents first. */
function edgesToRoute(edges: Edge[]): Edge[] {
  const deepest = new Map<string, { edge: Edge; depth: number }>();
  const depthOf = (id: string): number => deepest.get(id)?.depth ?? 0;
  for (const edge of edges)
    if (depthOf(edge.from) >= depthOf(edge.to)) deepest.set(edge.to, { edge, depth: depthOf(edge.from) + 1 });
  const crossings = edges.reduce((sum, { from, to }) => sum + Math.abs(depthOf(to) - depthOf(from)), 0);
  return crossings <= MAX_COLUMN_CROSSINGS ? edges : [...deepest.values()].map(({ edge }) => edge);
}

/** The curve is horizontal at each point, so that it meets the nodes at a right angle. */
function curve(points: Point[]): string {
  const at = (x: number, y: number): string => `${Math.round(x)} ${Math.round(y)}`;
  const pieces = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    if (!before) return `M${at(x, y)}`;
    const middle = (before.x + x) / 2;
    return `C${at(middle, before.y)} ${at(middle, y)} ${at(x, y)}`;
  });
  return pieces.join("");
}

export function draw(network: Network): Drawing {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 18, ranksep: 44, marginx: 20, marginy: 20 });
  // Keys get a prefix, because dagre keeps nodes in plain objects, where `constructor` already exists.
  const key = (id: string): string => `node ${id}`;
  const nodes = network.nodes.map((node) => {
    const label = labelOf(node);
    const width = Math.ceil(widthOf(label) * LETTER_WIDTH) + (node.kind === "product" ? 42 : 24);
    return { ...node, label, width, height: NODE_HEIGHT, x: 0, y: 0 };
  });
  for (const node of nodes) graph.setNode(key(node.id), node);
  // A product that reads its own last release has an edge to itself. That edge is not drawn.
  const edges = network.edges.filter(({ from, to }) => from !== to);
  for (const { from, to } of edgesToRoute(edges)) graph.setEdge(key(from), key(to), {});
  layout(graph);
  const route = ({ from, to }: Edge): Point[] => {
    const [start, end]: [Box, Box] = [graph.node(key(from)), graph.node(key(to))];
    // dagre's points alternate between the gaps and the columns; the points in the columns avoid the nodes.
    const points: Point[] = graph.edge(key(from), key(to))?.points ?? [];
    const between = points.slice(1, -1).filter((_, index) => index % 2);
    return [{ x: start.x + start.width / 2, y: start.y }, ...between, { x: end.x - end.width / 2 - 7, y: end.y }];
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes,
    edges: edges.map((edge) => ({
      ...edge,
      path: curve(route(edge)),
      isRouted: graph.hasEdge(key(edge.from), key(edge.to)),
    })),
  };
}
