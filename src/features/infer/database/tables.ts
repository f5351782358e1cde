// Infers a product from a database table. The rows and the catalog are both read through the database's adapter.
import { BUILT_IN } from "../../../adapters/built-in.js";
import type { Context } from "../../../adapters/protocol.js";
import { readSource } from "../../../adapters/reading.js";
import { checkTable } from "../../../adapters/tables.js";
import { assertPresent, DataRaftError } from "../../../base/errors.js";
import { literal } from "../../../base/quote.js";
import { splitTableName } from "../../../base/table-name.js";
import { list } from "../../../base/words.js";
import { UnreadableFile } from "../../../ingest/layout/scan.js";
import { Endpoint } from "../../../spec/endpoint.js";
import type { TableSourceSpec } from "../../../spec/schema/database.js";
import { type Inference, infer } from "../infer.js";
import { type InferContext, readAsText, type TextTable } from "../read-text.js";
import { refusalOf } from "../refusal.js";
import type { Database } from "./address.js";

export type DatabaseContext = InferContext & Context;

const TABLES = `select table_schema::text, table_name::text, table_schema = current_schema() from information_schema.tables
  where table_catalog = current_database() and table_schema not in ('pg_catalog', 'information_schema') order by 1, 2`;

/** Queries for a table's columns that are in its primary key, or are numbers without a precision. */
const CATALOG: Record<Database["adapter"], (table: string) => string> = {
  postgres: (table) => `select attname::text, coalesce(attnum = any(indkey), false), atttypid = 'numeric'::regtype
    from pg_attribute left join pg_index on indrelid = attrelid and indisprimary
    where attrelid = to_regclass(${literal(table)}) and attnum > 0 order by attnum`,
  duckdb: (table) => {
    const [name = "", schema = "main"] = splitTableName(table).reverse();
    return `select unnest(constraint_column_names), true as is_key, false as is_numeric from duckdb_constraints()
      where constraint_type = 'PRIMARY KEY' and lower(schema_name) = lower(${literal(schema)})
        and lower(table_name) = lower(${literal(name)})`;
  },
};

export function sourceOf({ adapter, address }: Database, settings: TableSourceSpec): Record<string, unknown> {
  return { [adapter]: address, ...settings };
}

async function read(database: Database, settings: TableSourceSpec, context: DatabaseContext): Promise<TextTable> {
  const { files, columns } = await readSource(new Endpoint(BUILT_IN, "source", sourceOf(database, settings)), context);
  const file = assertPresent(files[0]);
  try {
    return await readAsText(file, { file: file.path }, { ...context, columns });
  } catch (error) {
    throw error instanceof UnreadableFile ? refusalOf(file.name, error) : error;
  }
}

async function select<Row extends unknown[]>(
  database: Database,
  query: string,
  context: DatabaseContext,
): Promise<Row[]> {
  return context.engine.select<Row>((await read(database, { query }, context)).sql);
}

function asWritten(name: string): string {
  return /^[a-z_][a-z\d_]*$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

/** The database's only table. With several, the user has to choose, since each is read completely. */
export async function onlyTable(database: Database, context: DatabaseContext): Promise<string> {
  const found = await select<[string, string, boolean]>(database, TABLES, context);
  const names = found.map(([schema, name, isDefault]) =>
    (isDefault ? [name] : [schema, name]).map(asWritten).join("."),
  );
  const [only, other] = names;
  if (only && !other) return only;
  const remedy = only
    ? `Add --table with one or more of ${list(names, "and", 40)}.`
    : "Check the database and its grants.";
  throw new DataRaftError("usage", `${database.address} has ${only ? "several" : "no"} tables.`, remedy);
}

export async function inferTable(database: Database, table: string, context: DatabaseContext): Promise<Inference> {
  const [problem] = checkTable({ table });
  if (problem) throw new DataRaftError("usage", `--table ${table}: ${problem.message}`, problem.remedy);
  const rows = await read(database, { table }, context);
  const catalog = await select<[string, boolean, boolean]>(database, CATALOG[database.adapter](table), context);
  const numeric = catalog.flatMap(([name, , isNumeric]) => (isNumeric ? name : []));
  const inference = await infer(rows, context, (header) => numeric.includes(header));
  const isKey = (header: string | undefined): boolean => catalog.some(([name, inKey]) => inKey && name === header);
  const key = inference.columns.flatMap(({ name, index }) => (isKey(rows.headers[index]) ? name : []));
  return key.length ? { ...inference, key } : inference;
}
