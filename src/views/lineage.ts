import type { Lineage } from "../operations/lineage.js";
import { bold, dim } from "./style.js";

/** A product that appears more than once is expanded only the first time. */
function tree({ roots, direction, release, nodes, edges }: Lineage): string[] {
  const next = new Map<string, string[]>();
  for (const { from, to } of edges) {
    const [near, far] = direction === "upstream" ? [to, from] : [from, to];
    next.set(near, [...(next.get(near) ?? []), far]);
  }
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const lines: string[] = [];
  const shown = new Set<string>();
  const visit = (id: string, prefix: string, childPrefix: string): void => {
    const { kind, sha256, path = id } = byId.get(id) ?? {};
    const others = next.get(id) ?? [];
    const note = sha256 ? ` sha256:${sha256.slice(0, 12)}` : shown.has(id) && others.length ? " (shown above)" : "";
    const name = kind === "file" ? path : bold(release && !prefix ? `${id}@${release}` : id);
    lines.push(`${dim(prefix)}${name}${dim(note)}`);
    if (shown.has(id)) return;
    shown.add(id);
    for (const [index, other] of others.entries()) {
      const isLast = index === others.length - 1;
      visit(other, `${childPrefix}${isLast ? "└─ " : "├─ "}`, `${childPrefix}${isLast ? "   " : "│  "}`);
    }
  };
  for (const root of roots) visit(root, "", "");
  return lines;
}

function mermaid({ nodes, edges }: Lineage): string[] {
  const keys = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const label = (text: string): string =>
    `"${text.replace(/[^\p{L}\p{N} ./_-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
  return [
    "flowchart LR",
    ...nodes.map(({ id, kind }) => `  ${keys.get(id)}${kind === "file" ? `[/${label(id)}/]` : `[${label(id)}]`}`),
    ...edges.map(({ from, to }) => `  ${keys.get(from)} --> ${keys.get(to)}`),
  ];
}

function dot({ nodes, edges }: Lineage): string[] {
  const name = (id: string): string => JSON.stringify(id);
  return [
    "digraph lineage {",
    "  rankdir=LR;",
    ...nodes.map(({ id, kind }) => `  ${name(id)} [shape=${kind === "file" ? "note" : "box"}];`),
    ...edges.map(({ from, to }) => `  ${name(from)} -> ${name(to)};`),
    "}",
  ];
}

export const lineageViews = { tree, mermaid, dot };
