// A flow is a table at one point of a product's build: a query, and what is known about its rows without running it.

import { assertPresent } from "../base/errors.js";
import { identifier } from "../base/quote.js";
import { byName, findNamed, foldName } from "../base/words.js";
import type { Sql } from "../spec/definitions.js";
import { RESERVED_PREFIX } from "../spec/names.js";
import type { ColumnType } from "../types/column-type.js";
import { type Dialect, DUCKDB } from "./dialect.js";
import type { TextStyle } from "./text-style.js";

/** The hidden column that holds the file and row number that a row came from. */
export const ORIGIN = `${RESERVED_PREFIX}origin`;

/** The condition that marks every value of a column as failed, so that later checks skip the whole column. */
export const ALL_ROWS = "true";

/** The values of a column that failed their type check. */
export interface Rejection {
  /** SQL for the original text. It is null in rows where the value fits the type. */
  text: string;
  type: ColumnType;
  /** The engine type of the original values. */
  from: string;
  style: TextStyle;
}

export interface FlowColumn {
  name: string;
  /** The engine type. It is set after a lossless conversion, which also guarantees that no value is infinite. */
  type?: string;
  /** A check has shown that the column has no nulls. */
  hasNoNulls?: boolean;
  /** Reading the file has shown that every value matches this pattern. It holds until the first contract is checked. */
  matches?: string;
  rejected?: Rejection;
  /**
   * SQL conditions that are true if this value already failed a check, or was computed from a value that did. Later
   * checks skip such values, so that one error is counted once.
   */
  failedValueConditions: string[];
  /** The column's values are masked wherever samples are shown. */
  masked: boolean;
}

export interface OrderTerm {
  /** The name of a hidden column. */
  column: string;
  descending?: boolean;
}

export interface Flow {
  /** A query that selects `columns` by name, and the `hidden` columns that DataRaft adds for its own use. */
  sql: string;
  dialect: Dialect;
  columns: FlowColumn[];
  hidden: string[];
  /** The order in which the rows are shown and written. */
  order: OrderTerm[];
  /** The query returns the rows in that order without an `order by`. */
  sorted: boolean;
  /** The order was set by an `arrange` step. */
  arranged: boolean;
  /** Sets of columns that are known to be unique. */
  distinct: string[][];
  /** Because an earlier check failed, rows may be missing, or may be here by mistake. */
  hasUnreliableRows: boolean;
  /** The number of steps added to the query since the rows were last stored. */
  pendingSteps: number;
  /** The number of input rows of a pending step that groups them. The engine uses it to tune the query. */
  grouping?: number;
  /** The flow is treated as stored, but each scan repeats one small join. */
  isJoined?: boolean;
  /** The rows come from a file, but were stored in any order, so none can be traced to its line. */
  isUntraced?: boolean;
}

/** A flow whose rows have been computed and counted. */
export interface StoredFlow extends Flow {
  rows: number;
}

export function flowOf(
  sql: string,
  columns: readonly { name: string; masked?: boolean }[],
  hidden: string[] = [],
  dialect: Dialect = DUCKDB,
): Flow {
  const plain = columns.map(({ name, masked = false }) => ({ name, failedValueConditions: [], masked }));
  return {
    sql,
    dialect,
    columns: plain,
    hidden,
    order: [],
    sorted: true,
    arranged: false,
    distinct: [],
    hasUnreliableRows: false,
    pendingSteps: 1,
  };
}

/** The tables other than `data` that user SQL may refer to, by lower-case name. */
export type Tables = ReadonlyMap<string, StoredFlow>;

export function namesOf(flow: Flow): string[] {
  return flow.columns.map(({ name }) => name);
}

export function columnOf(flow: Flow, name: string): FlowColumn {
  return assertPresent(findNamed(flow.columns, name), `the column ${name}`);
}

export function quoted(names: readonly string[]): string {
  return names.map(identifier).join(", ");
}

export function from(flow: Flow): string {
  return `(${flow.sql}) as data`;
}

/** Unused names for new hidden columns. */
export function freshNames(flow: Flow, count: number): string[] {
  const first = 1 + Math.max(0, ...flow.hidden.map((name) => Number(/\d+$/.exec(name)?.[0] ?? 0)));
  return Array.from({ length: count }, (_, index) => `${RESERVED_PREFIX}w${first + index}`);
}

export function freshName(flow: Flow): string {
  return assertPresent(freshNames(flow, 1)[0]);
}

export function orderTerms({ order }: Flow): string {
  return order.map(({ column, descending }) => `${column}${descending ? " desc" : ""} nulls last`).join(", ");
}

export function orderClause(flow: Flow): string {
  return flow.sorted || !flow.order.length ? "" : ` order by ${orderTerms(flow)}`;
}

/** User SQL in parentheses, unchanged. The line break ends a trailing comment. */
export function parenthesised(sql: Sql): string {
  return `(${sql.text}\n)`;
}

/** A `with` clause that defines the tables which the user SQL refers to, without their hidden columns. */
export function withTables(fragments: readonly Sql[], flow: Flow, tables: Tables): string {
  const names = new Set(fragments.flatMap((sql) => sql.facts?.tables.map(({ name }) => foldName(name)) ?? []));
  const definitions = [...names].map((name) => {
    const table = name === "data" ? flow : assertPresent(tables.get(name), `the table ${name}`);
    return `${identifier(name)} as (select ${quoted(namesOf(table))} from (${table.sql}))`;
  });
  return definitions.length ? `with ${definitions.join(", ")} ` : "";
}

/** The columns that user SQL may read. For a subquery, these are all columns of the tables that it refers to. */
export function columnsReadBy(sql: Sql, flow: Flow, tables: Tables): FlowColumn[] {
  const known = byName(flow.columns);
  const named = sql.facts?.columns.flatMap(({ name }) => known.get(foldName(name)) ?? []) ?? [];
  const ofTables = sql.facts?.tables.flatMap(
    ({ name }) => (foldName(name) === "data" ? flow : tables.get(foldName(name)))?.columns ?? [],
  );
  return [...named, ...(ofTables ?? [])];
}

/** Whether a result of this SQL may disclose a classified value. */
export function readsMasked(fragments: readonly Sql[], flow: Flow, tables: Tables): boolean {
  return fragments.some((sql) => columnsReadBy(sql, flow, tables).some(({ masked }) => masked));
}

export function failedConditionsOf(columns: readonly FlowColumn[]): string[] {
  return [...new Set(columns.flatMap((column) => column.failedValueConditions))];
}

/**
 * The conditions under which the result of user SQL depends on a failed value. If the SQL reads other rows, as a window
 * function does, one failed value affects every result.
 */
export function failedConditionsOfSql(sql: Sql, flow: Flow, tables: Tables): string[] {
  const failedWhen = failedConditionsOf(columnsReadBy(sql, flow, tables));
  const readsOtherRows = sql.facts?.readsOtherRows || sql.facts?.tables.length;
  return readsOtherRows && (failedWhen.length || flow.hasUnreliableRows) ? [ALL_ROWS] : failedWhen;
}

export function anyOf(conditions: readonly string[]): string {
  return conditions.length ? `(${conditions.join(" or ")})` : "false";
}

export function markFailedWhen(flow: Flow, failedWhen: readonly string[]): Flow {
  return {
    ...flow,
    columns: flow.columns.map((column) => ({
      ...column,
      failedValueConditions: [...new Set([...column.failedValueConditions, ...failedWhen])],
    })),
  };
}

/** Orders the rows by hidden copies of visible columns, so that later steps may change or drop the originals. */
export function orderedBy(
  flow: Flow,
  terms: readonly { name: string; descending?: boolean }[],
  then: OrderTerm[],
): Flow {
  const copies = freshNames(flow, terms.length);
  const selected = terms.map(({ name }, index) => `, ${identifier(name)} as ${copies[index]}`);
  return {
    ...flow,
    sql: `select *${selected.join("")} from ${from(flow)}`,
    hidden: [...flow.hidden, ...copies],
    order: [...terms.map(({ descending }, index) => ({ column: assertPresent(copies[index]), descending })), ...then],
    sorted: false,
  };
}

/** For rows that are known to be wrong, so that later checks skip them. */
export function markAllFailed<T extends Flow>(flow: T): T {
  return { ...flow, ...markFailedWhen(flow, [ALL_ROWS]), hasUnreliableRows: true };
}
