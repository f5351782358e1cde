// Follows columns through SQL by its syntax tree.
import { findNamed, foldName } from "../base/words.js";
import { TABLE_FUNCTIONS } from "../sql/functions.js";
import { childrenOf, type Tree, trees } from "../sql/tree.js";
import {
  combined,
  NOTHING,
  opaque,
  steering,
  type Trace,
  type TracedTable,
  traceIn,
  UNKNOWN,
  unitedByName,
  unlisted,
} from "./trace.js";

type Column = TracedTable["columns"][number];

/** A table in a `from` clause, by its alias. */
interface Relation extends TracedTable {
  name: string;
}

/** The tables that a `from` clause brings into scope. `all` is what `*` gives, with the columns of `using` once. */
interface From {
  relations: Relation[];
  all: TracedTable;
}

interface Scope {
  /** Finds a table by its case-folded name. */
  tables: (name: string) => TracedTable;
  from?: From;
  /** Earlier items of the same select. */
  aliases?: Column[];
  /** A lambda's parameters. */
  locals?: Column[];
  outer?: Scope;
}

const NO_TABLE: TracedTable = { columns: [], others: [], rows: NOTHING };

/** These say which rows a function sees, or in what order. */
const STEERING_FIELDS = [
  "partitions",
  "orders",
  "arg_orders",
  "order_bys",
  "filter",
  "filter_expr",
  "start_expr",
  "end_expr",
];

function columnTrace([first = "", second]: string[], scope: Scope): Trace | undefined {
  const scopes: Scope[] = [];
  for (let next: Scope | undefined = scope; next; next = next.outer) scopes.push(next);
  for (const { from, aliases = [], locals = [] } of scopes) {
    const relation = findNamed(from?.relations ?? [], first);
    const own =
      findNamed(locals, first) ??
      (relation && second ? undefined : (findNamed(from?.all.columns ?? [], first) ?? findNamed(aliases, first)));
    if (own) return own.trace;
    if (relation) return second ? traceIn(relation, second) : opaque([relation]).others[0]?.(first);
  }
  // An unlisted name belongs to the nearest table that may have more columns.
  return unlisted(scopes.find(({ from }) => from?.all.others.length)?.from?.all.others ?? [], first);
}

function expression(tree: Tree, scope: Scope): Trace {
  if (tree.class === "COLUMN_REF") return columnTrace(tree.column_names ?? [], scope) ?? UNKNOWN;
  if (tree.class === "STAR" || tree.class === "POSITIONAL_REFERENCE")
    return opaque([scope.from?.all ?? NO_TABLE]).others[0]?.("") ?? UNKNOWN;
  if (tree.class === "LAMBDA" && tree.syntax_type === "LAMBDA_KEYWORD") {
    const parameters = JSON.stringify(tree.lhs).matchAll(/"column_names":(\[[^\]]*\])/g);
    const locals = [...parameters].map(([, names = "[]"]) => ({ name: String(JSON.parse(names)[0]), trace: NOTHING }));
    return expression(tree.expr as Tree, { ...scope, locals: [...locals, ...(scope.locals ?? [])] });
  }
  if (tree.class === "SUBQUERY") {
    const { columns, others, rows } = query((tree.subquery as Tree).node as Tree, {
      tables: scope.tables,
      outer: scope,
    });
    const values =
      tree.subquery_type === "EXISTS" ? [] : [...columns.map(({ trace }) => trace), others.length ? UNKNOWN : NOTHING];
    return combined([...values, rows, ...trees(tree.child).map((child) => expression(child, scope))]);
  }
  // In `price.round(2)` the first argument comes before the dot.
  const before = tree.class === "FUNCTION" ? (tree.qualified_name?.path?.slice(0, -1) ?? []) : [];
  const receiver =
    before.length && !["main", "system"].includes(before[0] ?? "") ? columnTrace(before, scope) : undefined;
  const parts = childrenOf(tree).map(([field, child]) =>
    STEERING_FIELDS.includes(field) ? steering(expression(child, scope)) : expression(child, scope),
  );
  return combined([receiver ?? NOTHING, ...parts]);
}

/** `t(a, b)` renames columns by position. Positions are unknown if the table has unlisted columns. */
function aliased(table: TracedTable, names: unknown): TracedTable {
  if (!Array.isArray(names)) return table;
  if (table.others.length) return opaque([table]);
  return {
    ...table,
    columns: table.columns.map((column, index) => ({ ...column, name: names[index] ?? column.name })),
  };
}

function joined(tree: Tree, scope: Scope): From {
  const left = fromClause(tree.left as Tree, scope);
  const right = fromClause(tree.right as Tree, { tables: scope.tables, outer: { ...scope, from: left } });
  const relations = [...left.relations, ...right.relations];
  const natural = left.all.columns.flatMap(({ name }) =>
    tree.ref_type === "NATURAL" && findNamed(right.all.columns, name) ? name : [],
  );
  const shared = ((tree.using_columns as string[] | undefined) ?? natural).map((name) => {
    const [ours = UNKNOWN, theirs = UNKNOWN] = [traceIn(left.all, name), traceIn(right.all, name)];
    const trace =
      tree.join_type === "RIGHT" ? theirs : /FULL|OUTER/.test(String(tree.join_type)) ? combined([ours, theirs]) : ours;
    return { name, trace, steers: steering(ours, theirs) };
  });
  const merged = [
    ...left.all.columns.map((column) => findNamed(shared, column.name) ?? column),
    ...shared.filter(({ name }) => !findNamed(left.all.columns, name)),
  ];
  const both = {
    columns: [...merged, ...right.all.columns.filter(({ name }) => !findNamed(shared, name))],
    others: [...left.all.others, ...right.all.others],
    rows: NOTHING,
  };
  const conditions = trees(tree.condition).map((condition) =>
    steering(expression(condition, { ...scope, from: { relations, all: both } })),
  );
  const rows = combined([left.all.rows, right.all.rows, ...conditions, ...shared.map(({ steers }) => steers)]);
  const onlyFilters = tree.join_type === "SEMI" || tree.join_type === "ANTI";
  return onlyFilters
    ? { relations: left.relations, all: { ...left.all, rows } }
    : { relations, all: { ...both, rows } };
}

function tableOf(tree: Tree, scope: Scope): TracedTable {
  if (tree.type === "BASE_TABLE") return scope.tables(foldName(tree.table_name ?? ""));
  if (tree.type === "SUBQUERY") return query((tree.subquery as Tree).node as Tree, scope);
  if (tree.type === "PIVOT") return opaque([fromClause(tree.source as Tree, scope).all]);
  if (tree.type === "TABLE_FUNCTION") {
    const trace = expression(tree.function as Tree, scope);
    const names = TABLE_FUNCTIONS.get(foldName(tree.function?.function_name ?? "")) ?? [];
    return { ...NO_TABLE, columns: names.map((name) => ({ name, trace })) };
  }
  const rows = (tree.values ?? []) as Tree[][];
  const columns = (rows[0] ?? []).map((_, index) => ({
    name: `col${index}`,
    trace: combined(rows.map((row) => expression(row[index] ?? {}, scope))),
  }));
  return { ...NO_TABLE, columns };
}

function fromClause(tree: Tree, scope: Scope): From {
  if (tree.type === "JOIN") return joined(tree, scope);
  const all = aliased(tableOf(tree, scope), tree.column_name_alias);
  return { relations: [{ ...all, name: tree.alias ?? tree.table_name ?? tree.function?.function_name ?? "" }], all };
}

function star(tree: Tree, scope: Scope & { from: From }): TracedTable {
  const table =
    (typeof tree.relation_name === "string" ? findNamed(scope.from.relations, tree.relation_name) : scope.from.all) ??
    opaque([scope.from.all]);
  if (tree.columns || tree.qualified_exclude_list) return opaque([table]);
  const excluded = new Set(((tree.exclude_list ?? []) as string[]).map(foldName));
  const replaced = ((tree.replace_list ?? []) as { key: string; value: Tree }[]).map(({ key, value }) => ({
    name: key,
    trace: expression(value, scope),
  }));
  const renamed = ((tree.rename_list ?? []) as { key: { column: string }; value: string }[]).map(({ key, value }) => ({
    name: key.column,
    to: value,
  }));
  const mentioned = [...replaced, ...renamed].flatMap(({ name }) =>
    findNamed(table.columns, name) ? [] : { name, trace: traceIn(table, name) ?? UNKNOWN },
  );
  const columns = [...table.columns, ...mentioned].filter(({ name }) => !excluded.has(foldName(name)));
  return {
    ...table,
    columns: columns.map(({ name, trace }) => ({
      name: findNamed(renamed, name)?.to ?? name,
      trace: findNamed(replaced, name)?.trace ?? trace,
    })),
  };
}

function select(tree: Tree, outer: Scope): TracedTable {
  const result: TracedTable = { columns: [], others: [], rows: NOTHING };
  const scope = { ...outer, from: fromClause(tree.from_table ?? {}, outer), aliases: result.columns };
  for (const item of tree.select_list ?? []) {
    const expands =
      item.class !== "STAR" && item.class !== "SUBQUERY" && /"class":"STAR"/.test(JSON.stringify(item)) && !item.alias;
    if (item.class === "STAR" || expands) {
      const { columns, others } = expands ? opaque([scope.from.all]) : star(item, scope);
      result.columns.push(...columns);
      result.others.push(...others);
    } else result.columns.push({ name: item.alias ?? item.column_names?.at(-1) ?? "", trace: expression(item, scope) });
  }
  const term = (part: Tree): Trace => {
    const position = part.class === "CONSTANT" ? Number((part.literal as { text?: string }).text) : 0;
    return result.columns[position - 1]?.trace ?? expression(part, scope);
  };
  const isLimited = tree.modifiers?.some(({ type }) => type !== "ORDER_MODIFIER");
  const modifiers = isLimited
    ? (tree.modifiers ?? []).flatMap((modifier) => [
        ...trees(modifier.distinct_on_targets),
        ...trees(modifier.orders).map((order) => order.expression as Tree),
      ])
    : [];
  const clauses = [tree.where_clause, tree.group_expressions, tree.having, tree.qualify, modifiers].flatMap(trees);
  return { ...result, rows: combined([scope.from.all.rows, steering(...clauses.map(term))]) };
}

function unitedByPosition([first = NO_TABLE, ...rest]: TracedTable[]): TracedTable {
  const all = [first, ...rest];
  if (all.some(({ others }) => others.length)) return opaque(all);
  const columns = first.columns.map(({ name }, index) => ({
    name,
    trace: combined(all.map((table) => table.columns[index]?.trace ?? UNKNOWN)),
  }));
  return { columns, others: [], rows: combined(all.map(({ rows }) => rows)) };
}

function naming(scope: Scope, name: string, table: TracedTable): Scope {
  return { ...scope, tables: (other) => (other === foldName(name) ? table : scope.tables(other)) };
}

function query(tree: Tree, outer: Scope): TracedTable {
  let scope = outer;
  for (const { key, value } of tree.cte_map?.map ?? [])
    scope = naming(scope, key, aliased(query(value.query_node as Tree, scope), value.aliases));
  if (tree.type === "SELECT_NODE") return select(tree, scope);
  if (tree.type === "RECURSIVE_CTE_NODE") {
    let table = aliased(query(tree.left as Tree, scope), tree.aliases);
    // Each round can carry a value one column further.
    for (let rounds = table.columns.length + 1; rounds; rounds--)
      table = unitedByPosition([table, query(tree.right as Tree, naming(scope, tree.cte_name ?? "", table))]);
    return table;
  }
  const [first = NO_TABLE, ...rest] = trees(tree.children).map((child) => query(child, scope));
  if (tree.setop_type === "UNION_BY_NAME") return unitedByName([first, ...rest]);
  if (tree.setop_type !== "EXCEPT") return unitedByPosition([first, ...rest]);
  return {
    ...first,
    rows: combined([
      first.rows,
      ...rest.map((table) => steering(table.rows, ...table.columns.map(({ trace }) => trace))),
    ]),
  };
}

/** `tables` gives a table by its case-folded name, `data` included. */
export function traceQuery(tree: Tree, tables: Scope["tables"]): TracedTable {
  return query(tree, { tables });
}

/** An expression over the rows of `data`. `earlier` are results that it may use by name. */
export function traceExpression(tree: Tree, tables: Scope["tables"], earlier: Column[] = []): Trace {
  const all = tables("data");
  return expression(tree, { tables, from: { relations: [{ ...all, name: "data" }], all }, aliases: earlier });
}
