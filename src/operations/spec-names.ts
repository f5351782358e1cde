// The names that the specs define, from their YAML alone: no engine starts, and nothing is validated.
import { isMap, isScalar, isSeq, parseAllDocuments } from "yaml";
import { findRoot, readSettings, readSpecFiles } from "../project/folder.js";
import { Diagnostics } from "../spec/diagnostic.js";

export interface SpecNames {
  products: string[];
  metrics: string[];
  tags: string[];
}

/** Only what a shell takes as it is. */
function plainWords(nodes: readonly unknown[]): string[] {
  return nodes.flatMap((node) =>
    isScalar(node) && /^[\p{L}\p{N}_.-]+$/u.test(`${node.value}`) ? `${node.value}` : [],
  );
}

/** A broken spec gives whatever can be read of it. */
export function specNames(directory: string): SpecNames {
  const ignored = new Diagnostics();
  const specs = readSpecFiles(readSettings(findRoot(directory), ignored).settings, ignored)
    .flatMap((file) => [...parseAllDocuments(file?.text ?? "", { schema: "failsafe", logLevel: "silent" })])
    .flatMap(({ contents }) => (isMap<unknown, unknown>(contents) ? contents : []));
  const fields = (kind: string, name: string): unknown[] =>
    specs.filter((spec) => String(spec.get("kind")) === kind).map((spec) => spec.get(name, true));
  return {
    products: plainWords(fields("Product", "id")),
    metrics: plainWords(fields("Metric", "id")),
    tags: [...new Set(plainWords(fields("Product", "tags").flatMap((tags) => (isSeq(tags) ? tags.items : tags))))],
  };
}
