// The columns of a port's table, in PostgreSQL's types.

import { assertPresent, unavailable } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import type { PostgresTargetSpec } from "../../spec/schema/database.js";
import { type ColumnType, PLAIN_TYPES, parseType } from "../../types/column-type.js";
import type { Delivery } from "../protocol.js";
import { changesFor, type ExistingColumn, refuseForeignValues, type TableColumn } from "../table-columns.js";
import type { TableName } from "../tables.js";
import type { Transaction } from "./connection.js";

/** The PostgreSQL type of a new column, by contract type. */
const TYPES: Record<ColumnType["kind"], string> = {
  string: "text",
  integer: "bigint",
  number: "double precision",
  boolean: "boolean",
  date: "date",
  time: "time without time zone",
  datetime: "timestamp without time zone",
  timestamp: "timestamp with time zone",
  decimal: "numeric",
  // jsonb would drop a repeated key, which only this type can have.
  json: "json",
  list: "jsonb",
  struct: "jsonb",
};

/** Other types that a user may give a column. Each stores a value exactly or raises an error. */
const COMPATIBLE_TYPES: Record<string, RegExp> = {
  string: /^(text|character varying(\(\d+\))?|uuid|jsonb?|citext|enum)$/,
  integer: /^(bigint|integer|smallint|numeric)$/,
  decimal: /^numeric$/,
  json: /^(text|jsonb)$/,
  list: /^(text|jsonb?)$/,
  struct: /^(text|jsonb?)$/,
  datetime: /^timestamp\(6\) without time zone$/,
  time: /^time\(6\) without time zone$/,
  timestamp: /^timestamp\(6\) with time zone$/,
};

function typeFor(text: string): string {
  const type = assertPresent(parseType(text));
  return TYPES[type.kind] + (type.kind === "decimal" ? `(${type.precision},${type.scale})` : "");
}

export function definitionOf({ name, type }: TableColumn): string {
  return `${identifier(name)} ${typeFor(type)}`;
}

/** A domain counts as the type that it is based on. */
export async function columnsOf(transaction: Transaction, { sql }: TableName): Promise<ExistingColumn[]> {
  const columns = await transaction.rows<Omit<ExistingColumn, "accepts">>(
    `select attname as name, format_type(atttypid, atttypmod) as "sqlType",
       case when attidentity <> '' then 'nextval()' else pg_get_expr(adbin, adrelid) end as initial,
       case typtype when 'e' then 'enum' when 'd' then format_type(typbasetype, typtypmod)
         else format_type(atttypid, atttypmod) end as type
     from pg_attribute join pg_type on pg_type.oid = atttypid
       left join pg_attrdef on adrelid = attrelid and adnum = attnum
     where attrelid = to_regclass($1) and attnum > 0 and not attisdropped order by attnum`,
    [sql],
  );
  return columns.map(({ type, ...column }) => ({
    ...column,
    type: PLAIN_TYPES.find((ours) => TYPES[ours] === type) ?? type.replace("numeric(", "decimal("),
    accepts: (wanted) => Boolean(COMPATIBLE_TYPES[wanted.replace(/[(<].*/s, "")]?.test(type)),
  }));
}

/** The statement that adapts the table's columns to the delivery, if one is needed. Call this before deleting rows. */
export async function alterTableStatement(
  transaction: Transaction,
  settings: PostgresTargetSpec,
  table: TableName,
  delivery: Delivery,
): Promise<string | undefined> {
  // Every list and struct is jsonb, so only the earlier deliveries can tell which one a column holds.
  const existing = (await columnsOf(transaction, table)).map((column) => {
    const earlier = delivery.earlierColumns.find(
      ({ name, type }) => name === column.name && typeFor(type) === column.type,
    );
    return { ...column, type: earlier?.type ?? column.type };
  });
  const changes = changesFor(settings, existing, delivery);
  const { add, drop, retype, foreign } = changes;
  await refuseLongText(settings, existing, delivery);
  // The lock stops others from writing a value between this check and the delete.
  if (foreign.length) await transaction.run(`lock table ${table.sql} in exclusive mode`);
  await refuseForeignValues(settings, table.sql, changes, delivery, (query) => transaction.rows(query));
  const conversion = settings.mode === "append" ? "" : " using null";
  const actions = [
    ...drop.map((name) => `drop column ${identifier(name)}`),
    ...add.map((column) => `add column ${definitionOf(column)}`),
    ...retype.map(({ name, type }) => `alter column ${identifier(name)} type ${typeFor(type)}${conversion}`),
  ];
  return actions.length ? `alter table ${table.sql} ${actions.join(", ")}` : undefined;
}

/** A `varchar(n)` refuses longer text, but silently truncates it if the extra characters are all spaces. */
async function refuseLongText(
  { table }: PostgresTargetSpec,
  columns: ExistingColumn[],
  delivery: Delivery,
): Promise<void> {
  for (const { name, type } of columns) {
    const limit = Number(/^character varying\((\d+)\)$/.exec(type)?.[1]);
    const isText = delivery.columns.some((column) => column.name === name && column.type === "string");
    if (!limit || !isText || (await delivery.maxLength(name)) <= limit) continue;
    const message = `A value of ${name} is too long for its ${type} in the table ${table}.`;
    throw unavailable(message, "Widen that column, or shorten the values in the recipe.");
  }
}
