// The state of one portability check, and the names that are in scope at each point of the SQL.
import { findNamed, foldName } from "../../../base/words.js";
import { type Tree, trees } from "../../../sql/tree.js";
import { UNKNOWN, type Value, type ValueType } from "./values.js";

export interface Column {
  /** Absent if the SQL gives no name, so that each engine would generate its own. */
  name?: string;
  type: ValueType;
}

export interface Table {
  columns: Column[];
  /** The table may have more columns that are not known yet. */
  open: boolean;
}

/** The tables that a `from` clause brings into scope. `all` has the columns that `*` selects. */
export interface From {
  relations: (Table & { name: string })[];
  all: Table;
  /** The lower-case names in `using`. Trino removes these columns from their tables, and puts them first. */
  usingColumns: string[];
  /** Putting the `using` columns first changes the order of the columns. */
  reordered?: boolean;
}

export type Refusal = [message: string, remedy: string] | undefined;

export interface Checker {
  /** The project's time zone. */
  zone: string;
  /** DuckDB has resolved every name. So a name that the checker cannot find exists only on DuckDB. */
  isBound: boolean;
  /** The text that a node was parsed from. */
  source(tree: Tree): string;
  refuse(tree: Tree, message: string, remedy: string): Value;
  // Expressions and queries contain each other. The rules recurse through these methods to avoid an import cycle.
  value(tree: Tree, scope: Scope): Value;
  condition(tree: Tree, scope: Scope): void;
  query(tree: Tree, scope: Scope): Table;
}

export interface Scope {
  checker: Checker;
  /** Finds a table by its lower-case name. */
  tables: (name: string) => Table;
  from: From;
  /** The select list's aliases, in lower case. An alias that only repeats its column's name is not listed. */
  aliases: string[];
  /** Set in clauses where an alias could be confused with a column. Lists the lower-case names that are still safe. */
  unambiguous?: string[];
  /** This clause is evaluated after grouping. */
  grouped?: boolean;
  /** This is inside an `order by`. */
  ordering?: boolean;
  outer?: Scope;
  /** Trino supports a reference from here to a column of the directly enclosing query. */
  allowsCorrelation?: boolean;
}

export const NO_FROM: From = { relations: [], all: { columns: [], open: false }, usingColumns: [] };

export function fromTable(name: string, table: Table): From {
  return { relations: [{ ...table, name }], all: table, usingColumns: [] };
}

/** Checks each expression. A part may be one node, a list of nodes, or absent. */
export function valuesOf(parts: unknown[], scope: Scope): Value[] {
  return parts.flatMap(trees).map((part) => scope.checker.value(part, scope));
}

/** A function's arguments, or the terms of an `order by`. */
export function expressionsOf(list: unknown): Tree[] {
  return trees(list).map(({ expression }) => expression as Tree);
}

export function columnsNamed({ columns }: Table, name: string): Column[] {
  return columns.filter((column) => column.name !== undefined && foldName(column.name) === foldName(name));
}

const ALIAS_REMEDY =
  "Repeat its expression, or compute it first: in a with clause, or in a separate step such as mutate.";
const CORRELATION_REMEDY =
  "Use a join. Or use the outer column only in the where of a plain exists or single-value subquery, with no group by or limit.";

export function columnValue(tree: Tree, scope: Scope): Value {
  const { checker } = scope;
  const [name = "", qualifier, schema] = (tree.column_names ?? []).toReversed();
  const refuseAlias = (): Value =>
    checker.refuse(tree, `${name} is an alias, and Trino would resolve it differently here.`, ALIAS_REMEDY);
  const isAlias = (at: Scope): boolean => !qualifier && at.aliases.includes(foldName(name));
  if (isAlias(scope) && scope.unambiguous && !scope.unambiguous.includes(foldName(name))) return refuseAlias();
  for (let at: Scope | undefined = scope; at && !schema; at = at.outer) {
    const table = qualifier ? findNamed(at.from.relations, qualifier) : at.from.all;
    if (!table) continue;
    if (qualifier && at.from.usingColumns.includes(foldName(name)))
      return checker.refuse(
        tree,
        `After using (${name}), Trino does not accept ${qualifier}.${name}.`,
        `Write ${name} alone, or join with \`on\`.`,
      );
    const [column, second] = columnsNamed(table, name);
    if (second)
      return checker.refuse(tree, `More than one column is named ${name}.`, "Give each column its own name with `as`.");
    if (!column && table.open) return UNKNOWN;
    if (!column && isAlias(at)) return refuseAlias();
    if (!column) continue;
    if (at !== scope && (at !== scope.outer || !scope.allowsCorrelation || at.grouped || at.ordering))
      return checker.refuse(tree, `Trino cannot use ${name} of the outer query here.`, CORRELATION_REMEDY);
    if (column.type.kind !== "unsupported") return column.type;
    return checker.refuse(
      tree,
      `Trino does not support the type of ${name}.`,
      "Set its type under the input's columns.",
    );
  }
  if (!checker.isBound) return UNKNOWN;
  return checker.refuse(
    tree,
    `Trino would not find the column ${name} here.`,
    "Use a column of a table in this from clause. Give computed columns a name with `as`.",
  );
}
