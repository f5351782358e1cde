// Copies a table or a query into a Parquet file, by one statement and so from one snapshot.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { MissingSource, unavailable } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { foldName } from "../../base/words.js";
import { textOf } from "../../compile/render.js";
import type { DuckDbSourceSpec } from "../../spec/schema/database.js";
import { displayPath } from "../../storage/local/locate.js";
import { columnTypeFor, engineType, fitsParquet, isNestedType, JSON_TYPE } from "../../types/engine-types.js";
import type { Context, Snapshot } from "../protocol.js";
import { queryOf, tableName } from "../tables.js";
import { attach } from "./attach.js";

function exactValue(value: string, type: string): string {
  if (/^U?HUGEINT$/.test(type)) return `cast(${value} as ${engineType(columnTypeFor(type))})`;
  if (fitsParquet(type)) return value;
  return isNestedType(type) ? `cast(${textOf(value, type)} as ${JSON_TYPE})` : textOf(value, type);
}

export async function read(settings: DuckDbSourceSpec, context: Context): Promise<Snapshot> {
  const { root, businessDate } = context;
  const path = resolve(root, settings.duckdb);
  if (!existsSync(path))
    throw new MissingSource(`The file ${displayPath(root, path)} does not exist.`, "Check the path, or wait for it.");
  const query = queryOf(settings, settings.table ? tableName(settings.table) : undefined, businessDate);
  const file = context.scratchFile("parquet");
  return attach({ settings, writes: false, file }, context, async ({ session, close }, name) => {
    const fields = await session.describe(`(${query})`);
    const duplicate = fields.find(
      (field, index) => fields.findIndex((other) => foldName(other.name) === foldName(field.name)) < index,
    );
    if (duplicate) throw unavailable(`The query on ${name} gives ${duplicate.name} twice.`, "Rename one.");
    const values = fields.map(
      (field) => `${exactValue(identifier(field.name), field.type)} as ${identifier(field.name)}`,
    );
    await session.rows(`copy (select ${values.join(", ")} from (${query})) to ${literal(file)} (format parquet)`);
    close();
    return { files: [{ path: file }] };
  });
}
