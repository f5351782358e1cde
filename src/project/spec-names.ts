// Lists the names in the specs for shell completion. It only parses YAML: it starts no engine and validates nothing.
import { isMap, isScalar, isSeq, parseAllDocuments } from "yaml";
import { Diagnostics, type SourceFile } from "../spec/diagnostic.js";
import { instancesOf } from "../spec/for-each.js";
import { parseDocuments } from "../spec/yaml.js";
import { findRoot, readSettings, readSpecFiles } from "./folder.js";

export interface SpecNames {
  products: string[];
  metrics: string[];
  tags: string[];
  groups: string[];
}

/** Keeps only the words that need no quoting in a shell. */
function shellSafeWords(nodes: readonly unknown[]): string[] {
  return nodes.flatMap((node) =>
    isScalar(node) && /^[\p{L}\p{N}_.-]+$/u.test(`${node.value}`) ? `${node.value}` : [],
  );
}

/** A broken spec still contributes the names that can be read from it. */
export function specNames(directory: string): SpecNames {
  const ignored = new Diagnostics();
  const { settings, configuration } = readSettings(findRoot(directory), ignored);
  const instances = (file: SourceFile): string[] =>
    parseDocuments(file, ignored)
      .documents.flatMap((document) => instancesOf(document, configuration.variables, ignored) ?? [])
      .map(({ at }) => JSON.stringify(at.toValue()));
  const specs = readSpecFiles(settings, ignored)
    .flatMap((file) => (file?.text.includes("for_each") ? instances(file) : (file?.text ?? [])))
    .flatMap((text) => [...parseAllDocuments(text, { schema: "failsafe", logLevel: "silent" })])
    .flatMap(({ contents }) => (isMap<unknown, unknown>(contents) ? contents : []));
  const fields = (kind: string, name: string): unknown[] =>
    specs.filter((spec) => String(spec.get("kind")) === kind).map((spec) => spec.get(name, true));
  return {
    products: [...new Set([...shellSafeWords(fields("Product", "id")), ...configuration.sqlFiles.ids()])],
    metrics: shellSafeWords(fields("Metric", "id")),
    groups: shellSafeWords(fields("Group", "id")),
    tags: [...new Set(shellSafeWords(fields("Product", "tags").flatMap((tags) => (isSeq(tags) ? tags.items : tags))))],
  };
}
