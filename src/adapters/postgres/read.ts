// Streams a table or a query into a scratch file, by one COPY and so from one snapshot.

import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import { to as copyTo } from "pg-copy-streams";
import { literal } from "../../base/quote.js";
import { findColumns } from "../../ingest/layout/headers.js";
import type { PostgresSourceSpec } from "../../spec/schema/database.js";
import { parseType } from "../../types/column-type.js";
import type { Context, Snapshot, SourceColumn } from "../protocol.js";
import { queryOf } from "../tables.js";
import { postgresTable, Transaction } from "./connection.js";

const { builtins: OID } = pg.types;

const TYPES = new Map<number, string>([
  [OID.BOOL, "boolean"],
  [OID.INT2, "integer"],
  [OID.INT4, "integer"],
  [OID.INT8, "integer"],
  [OID.FLOAT4, "number"],
  [OID.FLOAT8, "number"],
  [OID.DATE, "date"],
  [OID.TIME, "time"],
  [OID.TIMESTAMP, "timestamp"],
  [OID.TIMESTAMPTZ, "timestamp"],
  [OID.MONEY, "decimal(22,3)"],
]);

const TEXTS: number[] = [OID.TEXT, OID.VARCHAR, OID.BPCHAR];

/** A numeric is read as exact text if it has no precision, or one that the decimal type does not support. */
function columnOf({ name, dataTypeID, dataTypeModifier }: pg.FieldDef): SourceColumn {
  if (dataTypeID !== OID.NUMERIC) return { name, type: TYPES.get(dataTypeID) };
  const type = `decimal(${(dataTypeModifier - 4) >> 16},${(dataTypeModifier - 4) & 0xffff})`;
  return { name, type: parseType(type) && type };
}

/** SQL for the column in the text format that is fastest to read and does not depend on the server's locale. */
function exportSql(column: string, { dataTypeID }: pg.FieldDef, zone: string): string {
  // A char(n) loses its padding, as it does in any comparison.
  if (dataTypeID === OID.BOOL || dataTypeID === OID.BPCHAR) return `${column}::text`;
  if (dataTypeID === OID.MONEY) return `${column}::numeric`;
  // Before the 20th century, a zone's offset has seconds.
  if (dataTypeID === OID.TIMESTAMPTZ && zone !== "UTC")
    return `(${column} at time zone 'UTC')::text || ${literal("Z")}`;
  return column;
}

export function read(settings: PostgresSourceSpec, context: Context): Promise<Snapshot> {
  const { businessDate, timezone, signal } = context;
  const query = queryOf(settings, settings.table ? postgresTable(settings.table) : undefined, businessDate);
  return Transaction.begin(settings, "read only", context, async (transaction) => {
    // The extended protocol takes one statement only. This also takes the locks, so a TRUNCATE cannot come between.
    const described = { text: `select * from (${query}) as source limit 0`, queryMode: "extended" };
    const { fields } = await transaction.client.query(described);
    const names = fields.map((_, index) => `c${index}`);
    const wanted = (context.nestedColumns ?? []).map((name) => ({ name, required: false }));
    const headers = fields.map(({ name }) => name);
    const nested = [...findColumns(headers, wanted).values()].flat();
    // The text of an array or a row is not JSON.
    const values = fields.map((field, index) =>
      nested.includes(index) && !TEXTS.includes(field.dataTypeID)
        ? `to_json(c${index})`
        : exportSql(`c${index}`, field, timezone),
    );
    const rows = `select ${values.join(", ")} from (${query}) as source${names.length ? `(${names.join(", ")})` : ""}`;
    const path = context.scratchFile("csv");
    const copy = transaction.client.query(copyTo(`copy (${rows}) to stdout (format csv)`, { highWaterMark: 1 << 20 }));
    await pipeline(copy, createWriteStream(path, { highWaterMark: 1 << 22 }), { signal });
    await transaction.close();
    return { files: [{ path, format: "copy" }], columns: fields.map(columnOf) };
  });
}
