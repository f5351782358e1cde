// In a spec, a product's id refers to the input that reads it. The id is ambiguous if two inputs read different rows.
import { list } from "../base/words.js";
import {
  inputsCalled,
  inputsReferencedAs,
  joinedTables,
  referringColumns,
  sqlOf,
  tablesOf,
} from "../graph/dependencies.js";
import type { Input, Name, Product } from "../spec/definitions.js";
import type { Diagnostics, Span } from "../spec/diagnostic.js";

interface Ambiguity extends Name {
  /** Such as "the source or the input old". */
  meanings: string;
  remedy: string;
}

/** A value that is equal for inputs that read the same rows. Rows that a test gives are always different. */
function rowsOf(input: Input): unknown {
  return input.kind === "product" ? input.release?.replace(/^v0*/, "v") : input;
}

function ambiguities(product: Product): Ambiguity[] {
  const tables = [...joinedTables(product), ...sqlOf(product).flatMap(tablesOf)].map(({ name, at }) => ({
    name,
    at,
    inputs: inputsCalled(product, name),
    remedy: "Use the input's own name. In SQL, data is the table so far.",
  }));
  const references = referringColumns(product).map(({ references: { product: name }, at }) => ({
    name,
    at: at.get("references"),
    inputs: inputsReferencedAs(product, name),
    remedy: `Under inputs, give the name ${name} to the one that is meant.`,
  }));
  return [...tables, ...references].flatMap(({ inputs, ...use }) => {
    if (new Set(inputs.map(rowsOf)).size < 2) return [];
    const names = inputs.map((input) => (input === product.source ? "the source" : `the input ${input.name}`));
    return { ...use, meanings: list(names, "or") };
  });
}

export function checkAmbiguousNames(product: Product, diagnostics: Diagnostics): void {
  for (const { name, at, meanings, remedy } of ambiguities(product)) {
    const message = `In ${product.id}, ${name} could mean ${meanings}, which read different releases.`;
    diagnostics.report("ambiguous-name", at, message, remedy);
  }
}

/** `tested` is the product with a test's rows in place of some of its inputs. */
export function checkGivenAmbiguity(product: Product, tested: Product, at: Span, diagnostics: Diagnostics): void {
  if (ambiguities(product).length) return;
  for (const { name, meanings } of ambiguities(tested)) {
    const message = `With these given rows, ${name} in ${product.id} could mean ${meanings}.`;
    const remedy = `Give the rows to ${name} itself, or use the inputs' own names in ${product.id}.`;
    diagnostics.report("ambiguous-name", at, message, remedy);
  }
}
