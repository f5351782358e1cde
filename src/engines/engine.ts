import type { Dialect } from "../compile/dialect.js";

/** Integers wider than 32 bits and decimals arrive as text, so no digit is lost. */
export type Cell = string | number | boolean | null;

/** A column as the engine types it, such as `DECIMAL(12,2)`. */
export interface Field {
  name: string;
  type: string;
}

export interface Mode {
  /** For checks: division by zero is null and so fails a rule, where infinity or NaN would pass it. */
  nullOnDivisionByZero?: boolean;
  /** Division by zero is an error. */
  failOnDivisionByZero?: boolean;
  /** One thread, for SQL whose result depends on the order in which the rows arrive. */
  serial?: boolean;
  /** The statement groups at most this many rows by one column, into a few aggregates. */
  grouping?: number;
  /** Stops this statement alone. */
  signal?: AbortSignal;
}

export interface Table {
  /** In DuckDB it has a `rowid` that counts its rows from 0, in the order in which the query gave them. */
  name: string;
  rows: number;
  /** The rows were stored in any order, so their row ids mean nothing. */
  isUnordered?: boolean;
}

export interface Capabilities {
  /** It runs in this process: it can read local files, and repeating a small join costs less than storing its rows. */
  isEmbedded: boolean;
  /** Text can carry a collation. */
  hasCollations: boolean;
  /** A division by zero can happen in a recipe. Otherwise `validate` has ruled it out. */
  mayDivideByZero: boolean;
}

/** Runs the compiler's SQL. Rows stay inside it: only counts and samples come out. */
export interface Engine {
  dialect: Dialect;
  capabilities: Capabilities;
  describe(query: string): Promise<Field[]>;
  select<Row = Cell[]>(query: string, mode?: Mode): Promise<Row[]>;
  /** Fetches some thousand rows quickly. A number may arrive as text, or lose digits. */
  selectSample(values: readonly string[], table: string): Promise<Cell[][]>;
  materialise(query: string, mode?: Mode): Promise<Table>;
  /** A table for rows that a command which only reads will look at several times. */
  reusable(query: string): Promise<string>;
  /** True only if no two rows have the same values in these columns. False means that they may. */
  isDistinct(query: string, columns: readonly string[], rows: number, firstType?: string): Promise<boolean>;
  /** Frees every table that none of these queries reads. */
  keepOnly(queries: readonly string[]): Promise<void>;
}

/** The embedded engine, which also reads and writes this machine's files. */
export interface LocalEngine extends Engine {
  append(table: Table, query: string): Promise<void>;
  /** Writes a file; `options` are those of SQL's COPY. Returns the number of rows. */
  write(query: string, path: string, options: string, mode?: Mode): Promise<number>;
  drop(table: Table): Promise<void>;
}
