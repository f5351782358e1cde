// Follows columns through one product's recipe, from its inputs to its output.
import { byName, findNamed, foldName } from "../base/words.js";
import type { Input, Lookup, Name, Product, Sql, Step } from "../spec/definitions.js";
import { tableContract } from "../spec/strategy.js";
import type { Tree } from "../sql/tree.js";
import { inputsCalled } from "./dependencies.js";
import type { Graph } from "./graph.js";
import { traceExpression, traceQuery } from "./sql-lineage.js";
import { combined, startingTable, steering, type TracedTable, traceIn, UNKNOWN, unitedByName } from "./trace.js";

type Tables = (name: string) => TracedTable;

function productTable(graph: Graph, name: string, isDelivery = false): TracedTable {
  const { id, contract: delivered } = graph.product(name);
  const contract = isDelivery ? delivered : tableContract(graph.product(name));
  return startingTable(
    contract.columns.map((column) => column.name),
    contract.allowExtra,
    { product: id },
  );
}

function inputTable(graph: Graph, product: Product, input: Input): TracedTable {
  if (input.kind === "product") return productTable(graph, input.product, input.readsDelivery);
  if (input.kind === "members") {
    const table = unitedByName(input.members.map((id) => productTable(graph, id)));
    // The label comes from no column.
    return {
      ...table,
      columns: [...(input.label ? [{ name: input.label, trace: combined([]) }] : []), ...table.columns],
    };
  }
  const names = [...byName([...input.columns, ...(input.contract?.columns ?? [])]).values()].map(({ name }) => name);
  const isClosed = input.contract?.allowExtra === false || input.settings.header === false;
  return startingTable(names, !isClosed, { product: product.id, input: input.name });
}

function lookUp(left: TracedTable, right: TracedTable, { by, columns, unmatched }: Lookup): TracedTable {
  const keys = steering(
    right.rows,
    ...by.flatMap(({ ours, theirs }) => [traceIn(left, ours.name) ?? UNKNOWN, traceIn(right, theirs.name) ?? UNKNOWN]),
  );
  const all = right.columns.filter(({ name }) => !by.some(({ theirs }) => foldName(theirs.name) === foldName(name)));
  const brought =
    columns?.map(({ to, from }) => ({ name: to.name, trace: traceIn(right, from.name) ?? UNKNOWN })) ?? all;
  // The left table must have the key columns, even if no spec lists its columns.
  const ours = by.flatMap(({ ours: { name } }) =>
    findNamed(left.columns, name) ? [] : { name, trace: traceIn(left, name) ?? UNKNOWN },
  );
  return {
    columns: [
      ...left.columns,
      ...ours,
      ...brought.map(({ name, trace }) => ({ name, trace: combined([trace, keys]) })),
    ],
    others: [
      ...left.others,
      ...(columns ? [] : right.others.map((traceOf) => (name: string) => combined([traceOf(name), keys]))),
    ],
    rows: unmatched === "drop" || unmatched === "quarantine" ? combined([left.rows, keys]) : left.rows,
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
        result.columns = [
          ...result.columns.filter((column) => foldName(column.name) !== foldName(name)),
          { name, trace },
        ];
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
      const kept = table.columns.filter(
        ({ name }) => !step.columns.some(({ from }) => foldName(from.name) === foldName(name)),
      );
      return {
        ...table,
        columns: [...kept, ...step.columns.map(({ to, from }) => ({ ...named(from), name: to.name }))],
      };
    }
    case "summarise": {
      const by = step.by.map(named);
      const results: TracedTable["columns"] = [];
      for (const { name, sql } of step.columns) {
        // In `amount: sum(amount)` the argument is the table's column, even if no spec lists it.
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
      return unitedByName([table, ...step.tables.map(({ name }) => others(foldName(name)))]);
    case "lookup":
      return lookUp(table, others(foldName(step.from.name)), step);
    case "sql":
      return traceQuery(treeOf(step.sql), over(table));
    default:
      return table;
  }
}

/** The product's output, in terms of the columns of its own inputs. */
export function traceRecipe(graph: Graph, product: Product): TracedTable {
  const others: Tables = (name) => {
    const [input] = inputsCalled(product, name);
    return input ? inputTable(graph, product, input) : productTable(graph, name);
  };
  const delivery = product.recipe.reduce(
    (table, step) => applyStep(table, step, others),
    product.source.kind === "none" ? unitedByName([]) : inputTable(graph, product, product.source),
  );
  // The dates that `history` adds come from no column.
  const added = tableContract(product).columns.slice(product.contract.columns.length);
  return { ...delivery, columns: [...delivery.columns, ...added.map(({ name }) => ({ name, trace: combined([]) }))] };
}
