// The names that a product's checks can have, for tests that expect some of them.
import { inputsOf } from "../graph/dependencies.js";
import type { Graph } from "../graph/graph.js";
import type { Column, Product } from "../spec/definitions.js";

function ofColumn(column: Column): string[] {
  const settings = {
    type: true,
    not_null: !column.nullable,
    unique: column.unique,
    enum: column.enum,
    min: column.min,
    max: column.max,
    pattern: column.pattern !== undefined,
    length: (column.minLength ?? column.maxLength) !== undefined,
    references: column.references,
  };
  return Object.entries(settings).flatMap(([kind, isSet]) => (isSet ? `${kind}:${column.name}` : []));
}

export function checkNamesOf(product: Product): string[] {
  const inputs = inputsOf(product);
  const contracts = [product.contract, ...inputs.flatMap(({ contract }) => contract ?? [])];
  const typed = [
    ...inputs.flatMap((input) => (input.kind === "data" ? input.columns.map(({ name }) => name) : [])),
    ...contracts.flatMap(({ untyped }) => untyped),
  ];
  const names = [
    ...[...product.rules, ...contracts.flatMap(({ rules }) => rules)].map(({ name }) => name),
    ...product.recipe.flatMap((step) => (step.kind === "lookup" ? `lookup:${step.from.name}` : [])),
    ...(contracts.some(({ key }) => key.length) ? ["unique_key"] : []),
    ...["readable", "complete", "schema", "nonempty", "recipe"],
    ...(inputs.some(({ kind }) => kind === "members") ? ["members"] : []),
    ...contracts.flatMap(({ columns }) => columns.flatMap(ofColumn)),
    ...typed.map((name) => `type:${name}`),
  ];
  return [...new Set(names)];
}

/** As `product.check`. A rule named by its SQL may contain dots, so the tested product's checks are tried first. */
export function qualifiedCheck(graph: Graph, tested: string, name: string): string {
  const isOwn = checkNamesOf(graph.product(tested)).includes(name) || !/^[A-Za-z]\w*\./.test(name);
  return isOwn ? `${tested}.${name}` : name;
}
