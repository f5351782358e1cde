// Builds the graph for a test. Each given input becomes a file input, so the products upstream of it are not built.
import { BUILT_IN } from "../adapters/built-in.js";
import { findNamed } from "../base/words.js";
import { followsDate, inputsOf } from "../graph/dependencies.js";
import { Graph } from "../graph/graph.js";
import type { DataInput, Input, InputColumn, Product, ProductInput } from "../spec/definitions.js";
import { Diagnostics } from "../spec/diagnostic.js";
import { Endpoint } from "../spec/endpoint.js";
import { formatOf, formatOfInput } from "../spec/file-format.js";
import type { Given } from "../spec/read-test.js";
import type { FileInputSpec } from "../spec/schema/input.js";
import { tableContract } from "../spec/strategy.js";
import { columnTypeFor } from "../types/engine-types.js";
import { membersShape } from "./members-shape.js";

export interface NamedInput {
  product: Product;
  input: Input;
}

/** The inputs of these products, keyed by the names that `given` uses. */
export function namedInputs(graph: Graph, ids: Iterable<string>): Map<string, NamedInput> {
  const entries = [...ids].flatMap((id) => {
    const product = graph.product(id);
    return inputsOf(product).map(
      (input) => [input === product.source ? id : `${id}.${input.name}`, { product, input }] as const,
    );
  });
  return new Map(entries);
}

export function inputName({ name }: Given): string {
  return name.replace(/\.source$/, "");
}

/** The columns that a product input has for certain. An older release may have had others. */
function guaranteedColumns(graph: Graph, input: ProductInput): InputColumn[] {
  const read = graph.find(input.product);
  const columns = read ? (input.readsDelivery ? read.contract : tableContract(read)).columns : [];
  const own = input.contract?.columns ?? [];
  const kept =
    mayHaveOlderContract(input) && input.contract ? columns.filter(({ name }) => findNamed(own, name)) : columns;
  return kept.map(({ name, type, timezone, at }) => ({ name, type, timezone, at }));
}

export function mayHaveOlderContract({ release, version }: ProductInput): boolean {
  return Boolean(release && (!followsDate({ release }) || version));
}

export function fileInput(input: Omit<DataInput, "kind" | "from" | "settings">, settings: FileInputSpec): DataInput {
  // A test writes its rows just before it reads them, which must not look like a file that is still growing.
  const from = new Endpoint(BUILT_IN, "source", { file: settings.file, pick: settings.pick, check_complete: false });
  return { ...input, kind: "data", from, settings };
}

/** A given file is read with the input's settings. Inline rows ignore the settings that describe a file's format. */
export function replacementInput(graph: Graph, input: Input, given: Given): DataInput {
  const file = "file" in given ? given.file : "";
  if (input.kind === "product") {
    const { name, contract, at, product } = input;
    return fileInput(
      { name, contract, at, replacesProduct: product, columns: guaranteedColumns(graph, input) },
      { file },
    );
  }
  if (input.kind === "members") {
    const { name, contract, at } = input;
    const { columns } = membersShape(graph, input, new Diagnostics());
    const typed = columns.flatMap((column) =>
      column.type ? { name: column.name, type: columnTypeFor(column.type), at } : [],
    );
    return fileInput({ name, contract, at, columns: typed }, { file });
  }
  const { settings } = input;
  if ("file" in given)
    return fileInput(input, {
      ...settings,
      file,
      format: settings.format ?? formatOf(file) ?? formatOfInput(settings),
    });
  const { contract, extra, spellings, ambiguous_time } = settings;
  const columns = input.columns.map(({ name, type, timezone, at }) => ({ name, type, timezone, at }));
  return fileInput({ ...input, columns }, { file, contract, extra, spellings, ambiguous_time });
}

/** `replace` returns the replacement for an input. A given name that matches no input is ignored. */
export function graphWithGivenInputs(
  graph: Graph,
  given: readonly Given[],
  replace: (named: NamedInput, given: Given) => DataInput = ({ input }, entry) => replacementInput(graph, input, entry),
): Graph {
  if (!given.length) return graph;
  const inputs = namedInputs(graph, graph.ids());
  const replaced = new Map<Input, DataInput>();
  for (const entry of given) {
    const named = inputs.get(inputName(entry));
    if (named) replaced.set(named.input, replace(named, entry));
  }
  const products = graph.ids().map((id) => {
    const { source, inputs: others } = graph.product(id);
    const given = (input: Input): Input => replaced.get(input) ?? input;
    return { ...graph.product(id), source: source.kind === "none" ? source : given(source), inputs: others.map(given) };
  });
  return new Graph(products);
}
