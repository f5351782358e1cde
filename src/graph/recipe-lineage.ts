// Follows columns through one product's recipe, from its inputs to its output.
import { byName, findNamed, fold } from "../base/words.js";
import type { Input, Lookup, Name, Product, Sql, Step } from "../spec/definitions.js";
import type { Tree } from "../sql/tree.js";
import type { Graph } from "./graph.js";
import { traceExpression, traceQuery } from "./sql-lineage.js";
import { combined, startingTable, steering, type TracedTable, traceIn, UNKNOWN, unitedByName } from "./trace.js";

type Tables = (name: string) => TracedTable;

function productTable(graph: Graph, name: string): TracedTable {
  const { id, contract } = graph.product(name);
  return startingTable(
    contract.columns.map((column) => column.name),
    contract.allowExtra,
    { product: id },
  );
}

function inputTable(graph: Graph, product: Product, input: Input): TracedTable {
  if (input.kind === "product") return productTable(graph, input.product);
  const names = [...byName([...input.columns, ...(input.contract?.columns ?? [])]).values()].map(({ name }) => name);
  const isClosed = input.contract?.allowExtra === false || input.settings.header === false;
  return startingTable(names, !isClosed, { product: product.id, input: input.name });
}

function lookUp(near: TracedTable, far: TracedTable, { by, columns, unmatched }: Lookup): TracedTable {
  const keys = steering(
    far.rows,
    ...by.flatMap(({ ours, theirs }) => [traceIn(near, ours.name) ?? UNKNOWN, traceIn(far, theirs.name) ?? UNKNOWN]),
  );
  const all = far.columns.filter(({ name }) => !by.some(({ theirs }) => fold(theirs.name) === fold(name)));
  const brought = columns?.map(({ to, from }) => ({ name: to.name, trace: traceIn(far, from.name) ?? UNKNOWN })) ?? all;
  // The keys are known to be ours, even where no spec lists our columns.
  const ours = by.flatMap(({ ours: { name } }) =>
    findNamed(near.columns, name) ? [] : { name, trace: traceIn(near, name) ?? UNKNOWN },
  );
  return {
    columns: [
      ...near.columns,
      ...ours,
      ...brought.map(({ name, trace }) => ({ name, trace: combined([trace, keys]) })),
    ],
    others: [
      ...near.others,
      ...(columns ? [] : far.others.map((traceOf) => (name: string) => combined([traceOf(name), keys]))),
    ],
    rows: unmatched === "drop" || unmatched === "quarantine" ? combined([near.rows, keys]) : near.rows,
  };
}

function applyStep(table: TracedTable, step: Step, others: Tables): TracedTable {
  const over =
    (data: TracedTable): Tables =>
    (name) =>
      name === "data" ? data : others(name);
  const treeOf = (sql: Sql): Tree => sql.facts?.tree as Tree;
  const named = ({ name }: Name): TracedTable["columns"][number] => ({ name, trace: traceIn(table, name) ?? UNKNOWN });
  switch (step.kind) {
    case "mutate": {
      const result = { ...table };
      for (const { name, sql } of step.columns) {
        const trace = traceExpression(treeOf(sql), over(result));
        result.columns = [...result.columns.filter((column) => fold(column.name) !== fold(name)), { name, trace }];
      }
      return result;
    }
    case "filter":
      return { ...table, rows: combined([table.rows, steering(traceExpression(treeOf(step.sql), over(table)))]) };
    case "select":
      return { ...table, columns: step.names.map(named), others: [] };
    case "drop":
      return { ...table, columns: table.columns.filter(({ name }) => !findNamed(step.names, name)) };
    case "rename": {
      const kept = table.columns.filter(({ name }) => !step.columns.some(({ from }) => fold(from.name) === fold(name)));
      return {
        ...table,
        columns: [...kept, ...step.columns.map(({ to, from }) => ({ ...named(from), name: to.name }))],
      };
    }
    case "summarise": {
      const by = step.by.map(named);
      const results: TracedTable["columns"] = [];
      for (const { name, sql } of step.columns) {
        // In `amount: sum(amount)` the name is the table's, even where no spec lists it.
        const earlier = results.filter(
          (result) =>
            !table.others.length ||
            !step.columns.some(
              (entry) => entry.name === result.name && findNamed(entry.sql.facts?.columns ?? [], result.name),
            ),
        );
        results.push({
          name,
          trace: combined([
            traceExpression(treeOf(sql), over(table), earlier),
            steering(...by.map(({ trace }) => trace)),
          ]),
        });
      }
      return { ...table, columns: [...by, ...results], others: [] };
    }
    case "union":
      return unitedByName([table, ...step.tables.map(({ name }) => others(fold(name)))]);
    case "lookup":
      return lookUp(table, others(fold(step.from.name)), step);
    case "sql":
      return traceQuery(treeOf(step.sql), over(table));
    default:
      return table;
  }
}

/** The product's output, in terms of the columns of its own inputs. */
export function traceRecipe(graph: Graph, product: Product): TracedTable {
  const others: Tables = (name) => {
    const input = findNamed(product.inputs, name);
    return input ? inputTable(graph, product, input) : productTable(graph, name);
  };
  return product.recipe.reduce(
    (table, step) => applyStep(table, step, others),
    inputTable(graph, product, product.source),
  );
}
