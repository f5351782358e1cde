// Restricts users' SQL with an allow-list over its syntax tree, and records what the SQL reads.
import { foldName } from "../base/words.js";
import type { Sql, SqlFacts } from "../spec/definitions.js";
import type { Diagnostics, Span } from "../spec/diagnostic.js";
import type { DiagnosticCode } from "../spec/diagnostic-codes.js";
import * as known from "./functions.js";
import { childrenOf, type Tree, trees } from "./tree.js";

const QUERY_NODES = ["SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"];
const TABLE_NODES = ["BASE_TABLE", "SUBQUERY", "JOIN", "TABLE_FUNCTION", "EXPRESSION_LIST", "EMPTY", "PIVOT"];
const OWN_INPUTS = "SQL reads the product's own inputs only. Declare the data under inputs, and use it by its name.";
const SAME_RESULT = "The same inputs must give the same result.";

interface Scope {
  /** The names of the common table expressions in scope. */
  ctes: ReadonlySet<string>;
  inQuery: boolean;
  /** The nearest node that has a position. */
  at: Span;
}

class Guard {
  readonly facts: Omit<SqlFacts, "tree"> = {
    columns: [],
    tables: [],
    columnOnlyNames: [],
    readsOtherRows: false,
    readsOrder: false,
    usesBusinessDate: false,
    divides: false,
    rewritesJson: false,
    indexed: [],
  };
  refused = false;

  constructor(
    private readonly spanOf: (tree: Tree) => Span | undefined,
    private readonly diagnostics: Diagnostics,
  ) {}

  refuse(code: DiagnosticCode, at: Span, message: string, remedy: string): void {
    this.refused = true;
    this.diagnostics.report(code, at, message, remedy);
  }

  visit(tree: Tree, outer: Scope, isTable = false): void {
    let scope = { ...outer, at: this.spanOf(tree) ?? outer.at };
    if (tree.sample) {
      const remedy = `${SAME_RESULT} Filter by hash(key) % 10 = 0 instead.`;
      this.refuse("sql-not-deterministic", scope.at, "Sampling is random.", remedy);
    }
    if (tree.class) this.expression(tree, scope);
    else if (isTable) {
      if (!this.table(tree, scope)) return;
    } else if (typeof tree.type === "string" && tree.type.endsWith("_NODE")) {
      if (!QUERY_NODES.includes(tree.type)) {
        this.refuse("sql-not-allowed", scope.at, "SQL here can only read.", "Write a select.");
        return;
      }
      scope = { ...scope, inQuery: true };
      for (const { key, value } of tree.cte_map?.map ?? []) {
        this.visit(value, scope);
        scope = { ...scope, ctes: new Set([...scope.ctes, foldName(key)]) };
      }
      if (tree.modifiers?.some(({ type }) => type !== "ORDER_MODIFIER")) this.facts.readsOrder = true;
    }
    for (const [field, child] of childrenOf(tree)) {
      if (field === "cte_map" || field === "sample") continue;
      if (isTable && field === "function") {
        for (const [, argument] of childrenOf(child)) this.visit(argument, scope);
        continue;
      }
      // Only the recursive half of a recursive query sees the query's own name.
      const ctes = tree.cte_name && field === "right" ? new Set([...scope.ctes, foldName(tree.cte_name)]) : scope.ctes;
      this.visit(
        child,
        { ...scope, ctes },
        field === "from_table" || (isTable && ["left", "right", "source"].includes(field)),
      );
    }
  }

  table(tree: Tree, { at, ctes }: Scope): boolean {
    const name = tree.table_name ?? "";
    const called = tree.function?.function_name ?? "";
    if (!TABLE_NODES.includes(tree.type ?? "") || tree.at_clause) {
      this.refuse("sql-not-allowed", at, "This kind of table cannot be used here.", OWN_INPUTS);
    } else if (tree.type === "TABLE_FUNCTION") {
      if (known.JSON_REWRITERS.test(foldName(called))) this.facts.rewritesJson = true;
      if (known.TABLE_FUNCTIONS.has(foldName(called)) && tree.function?.qualified_name?.path?.length === 1) return true;
      this.refuse("sql-not-allowed", at, `The table function ${called} cannot be used.`, OWN_INPUTS);
    } else if (tree.type !== "BASE_TABLE") return true;
    else if (tree.qualified_name?.path?.length !== 1 || !(ctes.has(foldName(name)) || /^[A-Za-z][\w@-]*$/.test(name))) {
      const message = `The table ${tree.qualified_name?.path?.join(".")} is outside this product.`;
      this.refuse("sql-not-allowed", at, message, OWN_INPUTS);
    } else if (!ctes.has(foldName(name))) {
      this.facts.tables.push({ name, at });
      if (foldName(name) === "data") this.facts.readsOtherRows = true;
    }
    return false;
  }

  expression(tree: Tree, scope: Scope): void {
    const { at } = scope;
    if (tree.class === "COLUMN_REF") {
      const names = tree.column_names ?? [];
      const [name = ""] = names;
      this.facts.columns.push(...names.map((part) => ({ name: part, at })));
      this.facts.indexed.push(...names.slice(0, -1));
      if (names.length === 1 && known.BARE_CLOCK_NAMES.has(foldName(name)))
        this.facts.columnOnlyNames.push({ name, at });
      if (names.length === 1 && foldName(name) === "data" && !scope.inQuery)
        this.facts.columnOnlyNames.push({ name, at });
    } else if (tree.class === "PARAMETER") {
      if (foldName(tree.identifier ?? "") === "business_date") this.facts.usesBusinessDate = true;
      else
        this.refuse(
          "sql-not-allowed",
          at,
          "Unknown parameter.",
          "Use $business_date, or declare it under vars in dataraft.yaml.",
        );
    } else if ((tree.class === "STAR" || tree.class === "POSITIONAL_REFERENCE") && !scope.inQuery) {
      const remedy = "Write their names, or use a sql step.";
      this.refuse("sql-not-allowed", at, "An expression must name the columns that it uses.", remedy);
    } else if (tree.class === "FUNCTION" || tree.class === "WINDOW") this.call(tree, scope);
    else if (tree.syntax_type === "SINGLE_ARROW") this.facts.rewritesJson = true;
    else if (tree.type?.endsWith("_EXTRACT")) this.facts.indexed.push(...(trees(tree.children)[0]?.column_names ?? []));
  }

  call(tree: Tree, { at, inQuery }: Scope): void {
    const name = foldName(tree.function_name ?? "");
    // In `price.round(2)` the first argument comes before the dot.
    const before = tree.qualified_name?.path?.slice(0, -1) ?? [];
    this.facts.columns.push(...before.map((part) => ({ name: part, at })));
    this.facts.columnOnlyNames.push(
      ...before.filter((part) => known.BARE_CLOCK_NAMES.has(foldName(part))).map((part) => ({ name: part, at })),
    );
    if (known.DIVISIONS.has(name)) this.facts.divides = true;
    if (known.JSON_REWRITERS.test(name)) this.facts.rewritesJson = true;
    const given = (tree.arguments as unknown[] | undefined)?.length ?? 0;
    if (known.CLOCK_FUNCTIONS.has(name) || (name === "age" && given < 2)) {
      this.refuse("sql-not-deterministic", at, `${name} reads the clock.`, `${SAME_RESULT} Use $business_date.`);
    } else if (known.RANDOM_FUNCTIONS.has(name)) {
      const remedy = `${SAME_RESULT} Derive the value from the row, as with md5 or hash.`;
      this.refuse("sql-not-deterministic", at, `${name} is random.`, remedy);
    } else if (known.ENGINE_FUNCTIONS.has(name)) {
      const remedy = "SQL reads the product's own inputs only.";
      this.refuse("sql-not-allowed", at, `The function ${name} cannot be used.`, remedy);
    } else if (known.ROW_MULTIPLIERS.has(name) && !inQuery) {
      this.refuse("sql-not-allowed", at, `${name} turns one row into several.`, "Use a sql step for that.");
    }
    const followsOrder =
      known.ORDERED_FUNCTIONS.has(name) || /ROWS$/.test(`${tree.start}`) || /ROWS$/.test(`${tree.end}`);
    if (tree.class === "WINDOW") this.facts.readsOtherRows = true;
    if (!followsOrder || tree.orders || tree.arg_orders || tree.order_bys?.orders) return;
    this.facts.readsOrder = true;
    if (tree.partitions) {
      const message = `Within each partition, ${name} would take the rows in any order.`;
      this.refuse("sql-not-deterministic", at, message, "Add an order by to the window.");
    }
  }
}

/** What the SQL reads; undefined if it was refused. */
export function guard(
  sql: Sql,
  tree: Tree,
  spanOf: (tree: Tree) => Span | undefined,
  diagnostics: Diagnostics,
): SqlFacts | undefined {
  const guarding = new Guard(spanOf, diagnostics);
  guarding.visit(tree, { ctes: new Set(), inQuery: false, at: sql.at });
  return guarding.refused ? undefined : { ...guarding.facts, tree };
}
