// Portability rules for selects, set operations and `with` clauses.
import { findNamed, foldName } from "../../../base/words.js";
import { type Tree, trees } from "../../../sql/tree.js";
import { AGGREGATES } from "./aggregates.js";
import { contains, fromClause, UNKNOWN_TABLE, unionOf, withColumnAliases } from "./from.js";
import { type Checker, columnsNamed, expressionsOf, type Scope, type Table } from "./scope.js";
import { integerOf, typeOf } from "./values.js";

function star(tree: Tree, { from, checker }: Scope): Table {
  const relation = typeof tree.relation_name === "string" ? tree.relation_name : undefined;
  const table = (relation ? findNamed(from.relations, relation) : from.all) ?? UNKNOWN_TABLE;
  if (Object.keys(tree).some((field) => /_list$|^columns$|^expr$|^alias$/.test(field))) {
    checker.refuse(tree, "Trino supports only a plain *.", "Name the columns, or use a drop, rename or mutate step.");
  } else if (relation ? from.usingColumns.some((name) => columnsNamed(table, name).length) : from.reordered) {
    checker.refuse(
      tree,
      "After using, * selects different columns on Trino, or selects them in a different order.",
      "Name the columns, or join with `on`.",
    );
  } else return table;
  return UNKNOWN_TABLE;
}

function bareName({ class: kind, column_names: names = [] }: Tree): string | undefined {
  return kind === "COLUMN_REF" && names.length === 1 ? names[0] : undefined;
}

/** A key that is equal for expressions that differ only in their position or alias. */
function expressionKey(tree: Tree): string {
  return JSON.stringify(tree, (field, value) =>
    /^(query_location|alias)/.test(field) ? undefined : value,
  ).toLowerCase();
}

function modifier(tree: Tree, type: string): Tree | undefined {
  return tree.modifiers?.find((candidate) => candidate.type === type);
}

/** The terms of the `order by` that are not simply a column of the result. */
function computedOrder(tree: Tree, result: Table, checker: Checker): Tree[] {
  return expressionsOf(modifier(tree, "ORDER_MODIFIER")?.orders).filter((term) => {
    const name = bareName(term);
    if (!name) return term.class !== "CONSTANT";
    const [column, second] = columnsNamed(result, name);
    if (second)
      checker.refuse(term, `More than one column is named ${name}.`, "Give each column its own name with `as`.");
    return !column && !result.open;
  });
}

function refuseOrder(term: Tree, checker: Checker): void {
  checker.refuse(
    term,
    "Here Trino can order only by columns that the query selects.",
    "Select the expression, and order by its name.",
  );
}

function checkModifiers(tree: Tree, scope: Scope): void {
  const { checker } = scope;
  for (const { type, limit, offset, distinct_on_targets, limit_type } of tree.modifiers ?? []) {
    const [target] = trees(distinct_on_targets);
    if (target)
      checker.refuse(
        target,
        "Trino does not support `distinct on`.",
        "Keep the rows where row_number() over (partition by k order by x) is 1.",
      );
    if (type === "ORDER_MODIFIER" || type === "DISTINCT_MODIFIER") continue;
    const numbers = [limit, offset].flatMap(trees);
    const [at = tree] = numbers;
    const isPlain = numbers.every((number) => integerOf(checker.value(number, scope)) !== undefined);
    if (type !== "LIMIT_MODIFIER" || /PERCENT/.test(`${limit_type}`) || !isPlain)
      checker.refuse(at, "On Trino, limit and offset must be plain numbers.", "Write limit 10.");
    else if (!modifier(tree, "ORDER_MODIFIER"))
      checker.refuse(at, "Without an order by, Trino would return arbitrary rows.", "Add an order by.");
  }
}

function checkGroups(tree: Tree, scope: Scope): void {
  const { checker } = scope;
  const [first = tree] = tree.select_list ?? [];
  if (tree.aggregate_handling !== "STANDARD_HANDLING")
    checker.refuse(first, "Trino does not support `group by all`.", "List the groups, as in group by 1, 2.");
  for (const group of trees(tree.group_expressions)) {
    checker.value(group, scope);
    if (trees(tree.group_sets).length > 1 && group.class !== "COLUMN_REF")
      checker.refuse(
        group,
        "Trino accepts only columns in rollup, cube and grouping sets.",
        "Compute the expression in a with clause first.",
      );
  }
}

function select(tree: Tree, outer: Scope): Table {
  const { checker } = outer;
  const items = tree.select_list ?? [];
  const groups = trees(tree.group_expressions);
  const uncorrelated = { ...outer, allowsCorrelation: false };
  const from = fromClause(tree.from_table as Tree, uncorrelated);
  const aliases = items.flatMap(({ alias, column_names }) =>
    alias && foldName(alias) !== foldName(column_names?.at(-1) ?? "") ? foldName(alias) : [],
  );
  const rows: Scope = { ...uncorrelated, from, aliases };
  const has = (test: (node: Tree) => boolean): boolean =>
    [...items, ...trees(tree.where_clause)].some((item) => contains(item, test));
  const isPlain =
    !tree.group_sets &&
    !tree.having &&
    !tree.modifiers &&
    !has((node) => node.class === "WINDOW" || node.class === "SUBQUERY");
  for (const where of trees(tree.where_clause))
    checker.condition(where, { ...rows, allowsCorrelation: outer.allowsCorrelation && isPlain });
  checkGroups(tree, rows);

  const aggregates = has(
    (node) => node.class === "FUNCTION" && AGGREGATES.has(foldName(node.function_name ?? "").replace("_star", "")),
  );
  const grouped = Boolean(aggregates || tree.group_sets || tree.having);
  const keys = groups.map((group) => (group.class === "CONSTANT" ? items[Number(checker.source(group)) - 1] : group));
  const keyNames = keys.flatMap((key) => key?.column_names?.slice(-1).map(foldName) ?? []);
  // After grouping, DuckDB prefers an alias to a column that is not a grouping key. A select item that is itself a key
  // is evaluated on the input rows.
  const results: Scope = { ...rows, grouped, unambiguous: grouped ? keyNames : undefined };
  const groupedExpressions = keys.flatMap((key) => (key ? expressionKey(key) : []));
  const tables = items.map((item): Table => {
    if (item.class === "STAR") return star(item, rows);
    const type = typeOf(checker.value(item, groupedExpressions.includes(expressionKey(item)) ? rows : results));
    return { columns: [{ name: item.alias ?? item.column_names?.at(-1), type }], open: false };
  });
  const result = { columns: tables.flatMap(({ columns }) => columns), open: tables.some(({ open }) => open) };
  for (const having of trees(tree.having)) checker.condition(having, results);
  for (const qualify of trees(tree.qualify))
    checker.refuse(
      qualify,
      "Trino does not support `qualify`.",
      "Select the window function in a with clause, and filter on it outside.",
    );

  for (const term of computedOrder(tree, result, checker)) {
    const isSelected = items.some((item) => expressionKey(item) === expressionKey(term));
    if (modifier(tree, "DISTINCT_MODIFIER") && !isSelected) refuseOrder(term, checker);
    // Inside an `order by` expression, Trino resolves aliases first and DuckDB resolves columns first.
    else checker.value(term, { ...results, ordering: true, unambiguous: [] });
  }
  return result;
}

function setOperation(tree: Tree, scope: Scope): Table {
  const { checker } = scope;
  const parts = trees(tree.children);
  const [at = tree] = parts.at(-1)?.select_list ?? [];
  if (tree.type !== "SET_OPERATION_NODE" || tree.setop_type === "UNION_BY_NAME") {
    checker.refuse(
      at,
      "Trino does not support this way of combining queries.",
      "List the same columns in each select, or use the union step.",
    );
    return UNKNOWN_TABLE;
  }
  const result = unionOf(
    at,
    parts.map((part) => query(part, { ...scope, allowsCorrelation: false })),
    checker,
  );
  for (const term of computedOrder(tree, result, checker)) refuseOrder(term, checker);
  return result;
}

export function query(tree: Tree, outer: Scope): Table {
  let scope = outer;
  for (const { key, value } of tree.cte_map?.map ?? []) {
    const { tables, checker } = scope;
    const node = value.query_node as Tree;
    const table = withColumnAliases(
      node.select_list?.[0] ?? node,
      query(node, { ...scope, allowsCorrelation: false }),
      value.aliases,
      checker,
    );
    scope = { ...scope, tables: (name) => (name === foldName(key) ? table : tables(name)) };
  }
  checkModifiers(tree, scope);
  return tree.type === "SELECT_NODE" ? select(tree, scope) : setOperation(tree, scope);
}
