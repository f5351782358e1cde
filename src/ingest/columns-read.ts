// Finds the columns that a product reads from an input. A test's rows may omit them, which means null.

import { byName, findNamed, foldName } from "../base/words.js";
import { inputsCalled } from "../graph/dependencies.js";
import type { Graph } from "../graph/graph.js";
import type { DataInput, Name, Product, Sql } from "../spec/definitions.js";
import { expectedColumns } from "./layout/expectation.js";

function names(items: readonly { name: string }[]): string[] {
  return items.map(({ name }) => name);
}

/** In SQL with a subquery or a lambda, a name may not be a column of this table. */
function ownColumns({ facts, text }: Sql): string[] {
  if (!facts || facts.tables.length || /\blambda\b/i.test(text)) return [];
  return names(facts.columns).filter((name) => foldName(name) !== "data");
}

/** The declared columns of a lookup table, and whether it may have more. */
function lookupTableColumns(name: string, product: Product, graph: Graph): { columns: string[]; isOpen: boolean } {
  const [input] = inputsCalled(product, name);
  if (input?.kind === "data" && !input.contract)
    return {
      columns: names(input.columns),
      isOpen: input.settings.extra !== "ignore" && input.settings.header !== false,
    };
  const contract = input?.contract ?? graph.product(input?.kind === "product" ? input.product : name).contract;
  return { columns: names(contract.columns), isOpen: contract.allowExtra };
}

/** The columns that the recipe and the contract use, but the recipe does not create. Stops where SQL hides them. */
function fromSource(product: Product, graph: Graph, hasRows: boolean): string[] {
  const made = new Set<string>();
  const read: string[] = [];
  const use = (used: readonly string[]): number => read.push(...used.filter((name) => !made.has(foldName(name))));
  const make = (added: readonly string[]): void => {
    for (const name of added) made.add(foldName(name));
  };
  for (const step of product.recipe) {
    if (step.kind === "sql") return read;
    if (step.kind === "lookup") {
      use(step.by.map(({ ours }) => ours.name));
      const lookupTable = lookupTableColumns(step.from.name, product, graph);
      // A later name may belong to the lookup table. With no rows, only the specs can name the source's columns, so
      // continue.
      if (lookupTable.isOpen && !step.columns && (hasRows || !lookupTable.columns.length)) return read;
      const keys = step.by.map(({ theirs }) => theirs);
      make(step.columns?.map(({ to }) => to.name) ?? lookupTable.columns.filter((name) => !findNamed(keys, name)));
    } else if (step.kind === "mutate" || step.kind === "summarise") {
      if ("by" in step) use(names(step.by));
      for (const { name, sql } of step.columns) {
        use(ownColumns(sql));
        make([name]);
      }
    } else if (step.kind === "rename") {
      use(step.columns.map(({ from }) => from.name));
      make(step.columns.map(({ to }) => to.name));
    } else if (step.kind === "filter") use(ownColumns(step.sql));
    else use(names("names" in step ? step.names : "terms" in step ? step.terms : []));
    if (step.kind === "select" || step.kind === "summarise") return read;
  }
  use(names(product.contract.columns));
  return read;
}

function fromNamedInput(product: Product, { name }: DataInput): string[] {
  const used = product.recipe.flatMap((step): Name[] =>
    step.kind === "lookup" && inputsCalled(product, step.from.name)[0]?.name === name
      ? [...step.by.map(({ theirs }) => theirs), ...(step.columns ?? []).map(({ from }) => from)]
      : [],
  );
  return names(used);
}

/** With `replacesProduct`, all columns are declared, so none needs to be inferred. */
export function columnsRead(
  product: Product,
  input: DataInput,
  graph: Graph,
  { replacesProduct, hasRows }: { replacesProduct: boolean; hasRows: boolean },
): string[] {
  const isSource = input.name === product.source.name;
  const expected = expectedColumns(isSource ? { ...product, source: input } : product, input);
  const isDeclared = replacesProduct || (input.contract && !input.contract.allowExtra);
  const inferred = isDeclared ? [] : isSource ? fromSource(product, graph, hasRows) : fromNamedInput(product, input);
  const all = [...inferred.map((name) => ({ name })), ...expected.filter(({ required }) => required)];
  return names([...byName(all).values()]);
}
