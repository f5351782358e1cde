// Finds the type of an expression, and refuses every node that is not known to mean the same on both engines.
import { type Tree, trees } from "../../../sql/tree.js";
import { call } from "./functions.js";
import { cast, constant } from "./literals.js";
import { commonType, comparableType } from "./mixed-types.js";
import { columnValue, NO_FROM, type Scope, valuesOf } from "./scope.js";
import { BOOLEAN, describe, isUnknown, typeOf, UNKNOWN, type Value } from "./values.js";

export function condition(tree: Tree, scope: Scope): void {
  const value = scope.checker.value(tree, scope);
  if (!["boolean", "null", "unknown"].includes(value.kind))
    scope.checker.refuse(
      tree,
      `Trino does not accept ${describe(value)} as a condition.`,
      "Write a comparison, as in x <> 0.",
    );
}

function comparison(tree: Tree, parts: unknown[], scope: Scope): Value {
  comparableType(tree, valuesOf(parts, scope), scope.checker);
  return BOOLEAN;
}

/** Trino wrongly returns false for `5 in (x, null)`, and for any list with a value that it can simplify to null. */
function inList(tree: Tree, scope: Scope): Value {
  const values = valuesOf([tree.children], scope);
  const list = values.slice(1);
  if (isUnknown(comparableType(tree, values, scope.checker))) return BOOLEAN;
  const isAllLiterals = list.every(({ kind, text }) => kind === "null" || text !== undefined);
  if (list.length === 1 || isAllLiterals || list.every(({ notNull }) => notNull)) return BOOLEAN;
  return scope.checker.refuse(tree, "Trino may ignore a null in a list of computed values.", "Write x = a or x = b.");
}

function coalesce(tree: Tree, scope: Scope): Value {
  const { checker } = scope;
  const [first, second] = trees(tree.children);
  if (!second || !/^coalesce\b/i.test(checker.source(tree)))
    return checker.refuse(tree, "Trino does not support this form of coalesce.", "Write coalesce(x, y).");
  // coalesce(split_part(...), '') is portable: past the last part, Trino returns null and DuckDB returns ''.
  const emptyIfNull = checker.source(second) === "''";
  const values = valuesOf([{ ...first, emptyIfNull }, trees(tree.children).slice(1)], scope);
  return { ...commonType(tree, values, checker), notNull: values.some(({ notNull }) => notNull) };
}

function caseExpression(tree: Tree, scope: Scope): Value {
  const branches = trees(tree.case_checks);
  for (const { when_expr } of branches) condition(when_expr as Tree, scope);
  const values = valuesOf([...branches.map(({ then_expr }) => then_expr), tree.else_expr], scope);
  return { ...commonType(tree, values, scope.checker), notNull: values.every(({ notNull }) => notNull) };
}

function subquery(tree: Tree, scope: Scope): Value {
  const { checker, tables } = scope;
  const isList = tree.subquery_type === "ANY";
  if (isList && tree.comparison_type !== "COMPARE_EQUAL")
    return checker.refuse(
      tree,
      "Comparisons with any or all are not portable.",
      "Use in, exists, or a comparison with min or max.",
    );
  const inner = { checker, tables, from: NO_FROM, aliases: [], outer: scope, allowsCorrelation: !isList };
  const [column] = checker.query((tree.subquery as Tree).node as Tree, inner).columns;
  if (tree.subquery_type === "SCALAR") return typeOf(column?.type ?? UNKNOWN);
  if (isList) comparableType(tree, [...valuesOf([tree.child], scope), column?.type ?? UNKNOWN], checker);
  return BOOLEAN;
}

export function expression(tree: Tree, scope: Scope): Value {
  switch (tree.class === "OPERATOR" ? tree.type : tree.class) {
    case "CONSTANT":
      return constant(tree, scope.checker);
    case "PARAMETER":
      return { kind: "date", notNull: true };
    case "COLUMN_REF":
      return columnValue(tree, scope);
    case "CAST":
      return cast(tree, scope);
    case "FUNCTION":
    case "WINDOW":
      return call(tree, scope);
    case "COMPARISON":
      return comparison(tree, [tree.left, tree.right], scope);
    case "BETWEEN":
      return comparison(tree, [tree.input, tree.lower, tree.upper], scope);
    case "COMPARE_IN":
    case "COMPARE_NOT_IN":
      return inList(tree, scope);
    case "OPERATOR_IS_NULL":
    case "OPERATOR_IS_NOT_NULL":
      return comparison(tree, [tree.children], scope);
    case "CONJUNCTION":
    case "OPERATOR_NOT":
      for (const part of trees(tree.children)) condition(part, scope);
      return BOOLEAN;
    case "OPERATOR_COALESCE":
      return coalesce(tree, scope);
    case "CASE":
      return caseExpression(tree, scope);
    case "SUBQUERY":
      return subquery(tree, scope);
    case "STAR":
      return scope.checker.refuse(tree, "Trino does not support this form of *.", "List the columns by name.");
    default:
      return scope.checker.refuse(
        tree,
        "This kind of expression is not known to mean the same on Trino.",
        "docs/reference/portable-sql.md lists what is portable.",
      );
  }
}
