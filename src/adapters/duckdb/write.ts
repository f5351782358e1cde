// Loads releases into tables of a database file, in one transaction.
import { dirname, resolve } from "node:path";
import { assertPresent, unavailable } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { withoutSecrets } from "../../base/secrets.js";
import { findNamed } from "../../base/words.js";
import type { Connection } from "../../engines/duckdb/database.js";
import { parquetTable } from "../../formats/parquet/parquet.js";
import type { DuckDbTargetSpec } from "../../spec/schema/database.js";
import { parseType, typeName } from "../../types/column-type.js";
import { canonicalType, columnTypeFor, engineType } from "../../types/engine-types.js";
import type { Contents, Context, Delivery, Transaction, Written } from "../protocol.js";
import {
  changesFor,
  columnsFor,
  type ExistingColumn,
  refuseForeignValues,
  type TableColumn,
} from "../table-columns.js";
import { Ownership, replacedRows, rowsOfDates, type TableName, tableContents, tableName } from "../tables.js";
import { type Attached, attach, explained } from "./attach.js";
import { createDatabase, databaseExists } from "./create.js";

/** Other types that a user may give a column. Each stores a value exactly or raises an error. */
const COMPATIBLE_TYPES: Record<string, RegExp> = {
  string: /^(UUID|JSON|ENUM\(.*\))$/s,
  json: /^VARCHAR$/,
  integer: /^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$/,
};

function typeOf({ type }: TableColumn): string {
  return engineType(assertPresent(parseType(type)));
}

function definitionOf(column: TableColumn): string {
  return `${identifier(column.name)} ${typeOf(column)}`;
}

async function relationOf(
  session: Connection,
  { schema = "main", name }: TableName,
): Promise<[string, string] | undefined> {
  const [relation] = await session.rows<[string, string]>(
    `select table_type, coalesce(table_comment, '') from information_schema.tables where table_catalog = current_database()
     and lower(table_schema) = lower(${literal(schema)}) and lower(table_name) = lower(${literal(name)})`,
  );
  return relation;
}

async function columnsOf(session: Connection, table: string, known: readonly TableColumn[]): Promise<ExistingColumn[]> {
  const described = await session.rows<[string, string, string, string, string | null]>(`describe ${table}`);
  return described.map(([name, type, , , initial]) => ({
    name: findNamed(known, name)?.name ?? name,
    type:
      engineType(columnTypeFor(type)) === canonicalType(type) || type === "INTEGER"
        ? typeName(columnTypeFor(type))
        : `DuckDB's ${type}`,
    accepts: (wanted) => Boolean(COMPATIBLE_TYPES[wanted]?.test(type)),
    sqlType: type,
    initial,
  }));
}

/** The statements that adapt the columns of an existing table to the delivery. */
async function alterStatements(
  session: Connection,
  settings: DuckDbTargetSpec,
  table: string,
  delivery: Delivery,
): Promise<string[]> {
  const wanted = columnsFor(settings, delivery);
  const existing = await columnsOf(session, table, [...wanted, ...delivery.earlierColumns]);
  const changes = changesFor(settings, existing, delivery);
  const { add, drop, retype } = changes;
  await refuseForeignValues(settings, table, changes, delivery, (query) => session.rows(query));
  const appends = settings.mode === "append";
  const isUntouched = existing.every(({ name, type, initial }) => {
    const isReplaced = drop.includes(name) || retype.some((column) => column.name === name);
    return initial === null && (isReplaced || wanted.some((column) => column.name === name && column.type === type));
  });
  const isSame = !drop.length && !retype.length && wanted.every(({ name }, index) => existing[index]?.name === name);
  // Recreating the table keeps the release's column order, but is only safe if nobody else has changed the table.
  if (!appends && isUntouched && !isSame)
    return [`create or replace table ${table} (${wanted.map(definitionOf).join(", ")})`];
  const actions = [
    ...add.map((column) => `add column ${definitionOf(column)}`),
    ...drop.map((name) => `drop column ${identifier(name)}`),
    ...retype.map(
      (column) => `alter column ${identifier(column.name)} type ${typeOf(column)}${appends ? "" : " using null"}`,
    ),
  ];
  return actions.map((action) => `alter table ${table} ${action}`);
}

async function load(
  session: Connection,
  settings: DuckDbTargetSpec,
  delivery: Delivery,
  file: string,
): Promise<Written> {
  const [table, columns] = [tableName(settings.table), columnsFor(settings, delivery)];
  const [kind, comment = ""] = (await relationOf(session, table)) ?? [];
  const ownership = new Ownership(delivery, comment);
  if (kind) ownership.assertMayWrite(settings);
  if (kind === "VIEW") throw unavailable(`${withoutSecrets(settings.table)} is a view, not a table.`, "Name a table.");
  const creating = [
    `create schema if not exists ${identifier(table.schema ?? "main")}`,
    `create table ${table.sql} (${columns.map(definitionOf).join(", ")})`,
  ];
  const statements = kind ? await alterStatements(session, settings, table.sql, delivery) : creating;
  if (!ownership.isOurs || statements.length)
    statements.push(`comment on table ${table.sql} is ${literal(ownership.newComment)}`);
  const dated = replacedRows(settings, delivery);
  statements.push(`delete from ${table.sql}${dated}`, `insert into ${table.sql} by name from ${parquetTable([file])}`);
  await session.rows(statements.join(";"));
  const [[rows] = []] = await session.rows(`select count(*) from ${table.sql}${dated}`);
  return { rows: Number(rows), mark: ownership.mark };
}

export function begin(database: DuckDbTargetSpec, context: Context): Transaction<DuckDbTargetSpec> {
  let open: (Attached & { name: string }) | undefined;
  const inTransaction = async <T>(work: (session: Connection) => Promise<T>): Promise<T> => {
    const folder = dirname(context.scratchFile("parquet"));
    open ??= await attach({ settings: database, writes: true, folder }, context, async (attached, name) => {
      await attached.session.rows("begin");
      return { ...attached, name };
    });
    const { session, name } = open;
    return work(session).catch((error: unknown) => Promise.reject(explained(error, name)));
  };
  return {
    async write(settings, delivery) {
      const { path } = await delivery.toFile({ format: "parquet", unordered: true, stamp: settings.mode === "append" });
      if (!open) await createDatabase(resolve(delivery.root, settings.duckdb), `${delivery.product}.${delivery.port}`);
      return inTransaction((session) => load(session, settings, delivery, path));
    },
    async removeDates({ table }, dates) {
      await inTransaction((session) => session.rows(`delete from ${tableName(table).sql}${rowsOfDates(dates)}`));
    },
    async commit(checkpoint) {
      checkpoint();
      if (open) await inTransaction((session) => session.rows("commit"));
      open?.close();
    },
    abort: async () => open?.close(),
  };
}

export async function contents(
  settings: DuckDbTargetSpec,
  context: Context & { quick: boolean },
): Promise<Contents | undefined> {
  if (!databaseExists(resolve(context.root, settings.duckdb))) return undefined;
  const table = tableName(settings.table);
  const timeout = context.quick ? 0 : settings.timeout;
  return attach({ settings: { ...settings, timeout }, writes: false }, context, async ({ session, close }) => {
    const [kind, comment = ""] = (await relationOf(session, table)) ?? [];
    const columns = kind ? await session.describe(table.sql) : undefined;
    const found =
      columns && (await tableContents(settings, { ...table, comment, columns }, (query) => session.rows(query)));
    close();
    return found;
  });
}
