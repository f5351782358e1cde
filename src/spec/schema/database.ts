// The settings of the adapters for databases.
import Type, { type Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

const reading = {
  table: optional(S.Name, "The table or view, as name or schema.name."),
  query: optional(S.Sql, "A query in the database's own SQL, instead of a table. $business_date is a date."),
};

const writing = {
  table: required(S.Name, "The table, as name or schema.name."),
  mode: optional(
    S.Choice(["replace", "append"]),
    "append adds a business_date column, and replaces only the rows of that date. Default: replace.",
  ),
  overwrite: optional(S.Flag, "Allows taking over a table that this port did not write."),
};

const duckdb = {
  duckdb: required(S.Name, "The database file, from the project's root."),
  timeout: optional(S.Seconds, "Seconds to wait while another program has the file open. Default: 10."),
};

const postgres = {
  postgres: required(S.Name, "A URL such as postgres://user:${PASSWORD}@host/database."),
  timeout: optional(S.Seconds, "Seconds to wait for the connection, and for a lock. Default: 60."),
};

export const DuckDbSource = S.Fields({ ...duckdb, ...reading });
export const DuckDbTarget = S.Fields({ ...duckdb, ...writing });
export const PostgresSource = S.Fields({ ...postgres, ...reading });
export const PostgresTarget = S.Fields({ ...postgres, ...writing });

const TableSource = Type.Object(reading);
const TableTarget = Type.Object(writing);

export type TableSourceSpec = Static<typeof TableSource>;
export type TableTargetSpec = Static<typeof TableTarget>;
export type DuckDbSourceSpec = Static<typeof DuckDbSource>;
export type DuckDbTargetSpec = Static<typeof DuckDbTarget>;
export type PostgresSourceSpec = Static<typeof PostgresSource>;
export type PostgresTargetSpec = Static<typeof PostgresTarget>;
