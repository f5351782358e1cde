// A recipe after binding: every column name is known to exist, and is spelled as in its table.
import type { Lookup, Sql } from "../spec/definitions.js";

export interface ComputedColumn {
  name: string;
  sql: Sql;
  /** The engine type that DuckDB found for the expression. */
  type?: string;
}

/** A column that is either copied, possibly under a new name, or computed. */
export type Projection = { name: string; from: string } | ComputedColumn;

export interface BoundLookup {
  kind: "lookup";
  lookup: Lookup;
  by: { ours: string; theirs: string }[];
  addedColumns: { name: string; from: string }[];
}

export interface QueryColumn {
  name: string;
  type?: string;
  /** The columns that the value comes from, with lower-case table names. Absent if the SQL does not show them. */
  from?: { table: string; column: string }[];
}

export type BoundStep =
  | { kind: "project"; columns: Projection[] }
  | { kind: "filter"; sql: Sql }
  | { kind: "summarise"; by: string[]; columns: ComputedColumn[] }
  | { kind: "distinct" }
  | { kind: "arrange"; terms: { name: string; descending: boolean }[] }
  | { kind: "union"; tables: string[]; columns: { name: string; type?: string }[] }
  | { kind: "sql"; sql: Sql; columns: QueryColumn[] }
  | BoundLookup;

export function sqlOfBound(step: BoundStep): Sql[] {
  if (step.kind === "project" || step.kind === "summarise")
    return step.columns.flatMap((column) => ("sql" in column ? column.sql : []));
  return "sql" in step ? [step.sql] : [];
}
