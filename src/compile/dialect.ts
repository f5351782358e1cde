// The SQL that differs between engines. Types always use DuckDB's names.
import { literal } from "../base/quote.js";
import { textOf } from "./render.js";
import { DUCKDB_FUNCTIONS, type SqlFunctions } from "./sql-functions.js";

export interface Dialect extends SqlFunctions {
  /** The name of a type in a cast. */
  type(type: string): string;
  /** A value as exact text: decimals keep their scale, and instants are ISO 8601 in UTC. */
  textOf(value: string, type: string): string;
  /** The reverse of `textOf`, for a text that is known to fit. */
  fromText(text: string, type: string): string;
  /** Whether the whole value matches a contract's pattern, which is RE2. */
  matchesPattern(value: string, pattern: string): string;
  /** An instant as users' SQL must see it, so that its date and hour are the project's. */
  inZone(instant: string): string;
  /** A hash of a text, for sampling. Engines give different values. */
  hashOf(text: string): string;
  /** A condition that is true for about this share of the rows. An engine may choose them by the `position` columns. */
  isSampled(position: readonly string[], share: number): string;
  /** The select list for `all` the columns of a query, without the `excluded` ones. */
  allExcept(all: readonly string[], excluded: readonly string[]): string;
  /** A value of users' SQL in the type to which DuckDB bound it. Engines have different rules for a decimal's scale. */
  asBound(value: string, type: string | undefined): string;
  /** The name of a column in a stored table. */
  storedName(name: string, index: number): string;
  /** Whether a stored table keeps its rows in the order in which they came. */
  keepsOrder: boolean;
  /** The most exact sum of doubles that the engine has. */
  sumOfDoubles(value: string): string;
  /** An entry of a `with` clause that is not computed ahead of its use. */
  inlineTable(name: string, query: string): string;
}

export const DUCKDB: Dialect = {
  ...DUCKDB_FUNCTIONS,
  type: (type) => type,
  textOf,
  fromText: (text, type) => `cast(${text} as ${type})`,
  matchesPattern: (value, pattern) => `regexp_full_match(${value}, ${literal(pattern)})`,
  inZone: (instant) => instant,
  hashOf: (text) => `hash(${text})`,
  isSampled: (position, share) =>
    position.length
      ? `hash(${position.join(", ")}) < cast(${BigInt(Math.floor(share * 2 ** 64))} as ubigint)`
      : `random() < ${share}`,
  allExcept: (_, excluded) => `* exclude (${excluded.join(", ")})`,
  asBound: (value) => value,
  // Numbered, so that no column of the user's can hide `rowid`.
  storedName: (_, index) => `c${index}`,
  keepsOrder: true,
  sumOfDoubles: (value) => `fsum(${value})`,
  inlineTable: (name, query) => `${name} as not materialized (${query})`,
};
