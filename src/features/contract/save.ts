// Adds a contract to a product's document, and leaves the rest of the file as it was written.
import { resolve } from "node:path";
import { Document, stringify, visit } from "yaml";
import { DataRaftError } from "../../base/errors.js";
import { isSqlFile, type SpecSource } from "../../project/source.js";
import type { Product } from "../../spec/definitions.js";

/** A column's settings are below the document and three mappings, each with its pair. */
const COLUMN_DEPTH = 7;
const JSON_STYLE = {
  collectionStyle: "flow",
  defaultStringType: "QUOTE_DOUBLE",
  defaultKeyType: null,
  lineWidth: 0,
} as const;

/** The contract as a spec would write it. The columns are a Map, which keeps the order of names such as `2026`. */
function writtenContract({ contract: { spec, columns } }: Product): object {
  const { inferred, ...fields } = spec;
  return { ...fields, columns: new Map(columns.map(({ name }) => [name, spec.columns[name]])) };
}

export function contractYaml(product: Product): string {
  const document = new Document({ contract: writtenContract(product) });
  visit(document, {
    Map(_, map, path) {
      if (path.length === COLUMN_DEPTH) map.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}

export function cannotSave({ id }: Product, reason: string): DataRaftError {
  const remedy = `\`dataraft contract ${id}\` prints it. Add it to the spec by hand.`;
  return new DataRaftError("usage", `The contract of ${id} cannot be saved: ${reason}.`, remedy);
}

function withContract(product: Product): string {
  const { at } = product;
  const { text } = at.file;
  const { start } = at.get("id").label;
  const indent = " ".repeat(start - text.lastIndexOf("\n", start) - 1);
  const insert = (position: number, added: string): string =>
    text.slice(0, position) + (text.includes("\r\n") ? added.replaceAll("\n", "\r\n") : added) + text.slice(position);
  if (at.flow) {
    // JSON is YAML too, so a spec that is written as JSON stays so.
    const json = stringify(writtenContract(product), JSON_STYLE).trimEnd();
    return insert(at.get("id").end, `, "contract": ${json}`);
  }
  const lines = contractYaml(product).replace(/^(?=.)/gm, indent);
  const lineEnd = text.indexOf("\n", at.end - 1);
  return lineEnd === -1 ? insert(text.length, `\n${lines}`) : insert(lineEnd + 1, lines);
}

/** The file that gets the contract, and its new text. A .sql file without a document gets one beside it. */
export function specWithContract(product: Product, source: SpecSource): { path: string; text: string } {
  const { path, instance } = product.at.file;
  if (instance) throw cannotSave(product, "its document has for_each, so other products would get it too");
  if (!isSqlFile(path)) return { path, text: withContract(product) };
  const beside = path.replace(/\.sql$/i, ".yaml");
  const before = new TextDecoder().decode(source.read(resolve(source.root, beside))?.bytes()).replace(/[^\n]$/, "$&\n");
  const head = stringify({ kind: "Product", id: product.id });
  return { path: beside, text: `${before}${before && "---\n"}${head}${contractYaml(product)}` };
}
