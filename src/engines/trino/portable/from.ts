// Portability rules for the tables and joins of a `from` clause.
import { foldName } from "../../../base/words.js";
import { childrenOf, type Tree, trees } from "../../../sql/tree.js";
import { commonType } from "./mixed-types.js";
import {
  type Checker,
  type Column,
  columnsNamed,
  type From,
  fromTable,
  NO_FROM,
  type Scope,
  type Table,
} from "./scope.js";
import { typeOf, UNKNOWN } from "./values.js";

export const UNKNOWN_TABLE: Table = { columns: [], open: true };

/** Whether the node or one of its descendants passes the test. Subqueries are not searched. */
export function contains(tree: Tree, test: (node: Tree) => boolean): boolean {
  return test(tree) || childrenOf(tree).some(([field, child]) => field !== "subquery" && contains(child, test));
}

function hasSubquery(tree: Tree): boolean {
  return contains(tree, (node) => node.class === "SUBQUERY");
}

/** Applies column aliases, as in `t(a, b)`. They are matched by position. */
export function withColumnAliases(tree: Tree, table: Table, names: unknown, checker: Checker): Table {
  if (!Array.isArray(names)) return table;
  if (table.open) return { columns: names.map((name) => ({ name, type: UNKNOWN })), open: true };
  if (names.length !== table.columns.length)
    checker.refuse(tree, `Trino needs names for all ${table.columns.length} columns.`, "Name them all, or none.");
  return {
    ...table,
    columns: table.columns.map((column, index) => ({ ...column, name: names[index] ?? column.name })),
  };
}

/** The columns of a union of the tables, matched by position. */
export function unionOf(tree: Tree, tables: readonly Table[], checker: Checker): Table {
  const open = tables.some((table) => table.open);
  const columns = (tables[0]?.columns ?? []).map(({ name }, index) => {
    const types = tables.map((table) => table.columns[index]?.type ?? UNKNOWN);
    return { name, type: open ? UNKNOWN : typeOf(commonType(tree, types, checker)) };
  });
  return { columns, open };
}

function tableOf(tree: Tree, scope: Scope): Table {
  const { checker } = scope;
  if (tree.type === "BASE_TABLE" && !checker.source(tree).startsWith("'"))
    return scope.tables(foldName(tree.table_name ?? ""));
  if (tree.type === "SUBQUERY") return checker.query((tree.subquery as Tree).node as Tree, scope);
  if (tree.type === "EXPRESSION_LIST") {
    const rows = tree.values as Tree[][];
    for (const value of rows.flat().filter(hasSubquery))
      checker.refuse(value, "Trino cannot run a subquery in values.", "Write selects, joined with union all.");
    const tables = rows.map((row) => ({
      columns: row.map((value) => ({ type: checker.value(value, scope) })),
      open: false,
    }));
    return unionOf(tree, tables, checker);
  }
  checker.refuse(
    tree,
    "This kind of table is not portable to Trino.",
    "Use an input by its name, a subquery, or (values (1), (2)) as t(n).",
  );
  return UNKNOWN_TABLE;
}

function checkJoin(tree: Tree, scope: Scope): From {
  const { checker } = scope;
  const [left, right] = [fromClause(tree.left as Tree, scope), fromClause(tree.right as Tree, scope)];
  const relations = [...left.relations, ...right.relations];
  if (!/^(INNER|LEFT|RIGHT|FULL) (REGULAR|CROSS)$/.test(`${tree.join_type} ${tree.ref_type}`)) {
    checker.refuse(
      tree,
      "Trino does not support this kind of join.",
      "Write an inner, left, right, full or cross join, or use exists.",
    );
    return { relations, all: UNKNOWN_TABLE, usingColumns: [] };
  }
  const names = (tree.using_columns ?? []) as string[];
  const keys = names.map((name): Column => {
    const types = [left, right].map(({ all }) => columnsNamed(all, name)[0]?.type ?? UNKNOWN);
    const type = typeOf(commonType(tree, types, checker));
    // DuckDB keeps the type of one side, and Trino uses the wider type.
    if (type.kind !== "unknown" && types.some(({ kind }) => kind !== type.kind))
      checker.refuse(tree, `The two ${name} columns have different types.`, "Join with `on`.");
    return { name, type };
  });
  const keyNames = names.map(foldName);
  const others = [...left.all.columns, ...right.all.columns].filter(
    ({ name = "" }) => !keyNames.includes(foldName(name)),
  );
  const isMoved =
    !left.all.open && keyNames.some((name, index) => foldName(left.all.columns[index]?.name ?? "") !== name);
  const from = {
    relations,
    all: { columns: [...keys, ...others], open: left.all.open || right.all.open },
    usingColumns: [...left.usingColumns, ...right.usingColumns, ...keyNames],
    reordered: left.reordered || right.reordered || isMoved,
  };
  for (const condition of trees(tree.condition)) {
    if (hasSubquery(condition))
      checker.refuse(
        condition,
        "Trino cannot always run a subquery in a join's condition.",
        "Move the subquery to `where`, or to a `with` clause.",
      );
    else checker.condition(condition, { ...scope, from });
  }
  return from;
}

export function fromClause(tree: Tree, scope: Scope): From {
  if (tree.type === "EMPTY") return NO_FROM;
  if (tree.type === "JOIN") return checkJoin(tree, scope);
  return fromTable(
    tree.alias ?? tree.table_name ?? "",
    withColumnAliases(tree, tableOf(tree, scope), tree.column_name_alias, scope.checker),
  );
}
