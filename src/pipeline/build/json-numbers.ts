// DuckDB's JSON functions round a number that has more digits than a double holds, and no later check could tell.
import { identifier } from "../../base/quote.js";
import { foldName } from "../../base/words.js";
import { type Flow, from } from "../../compile/flow.js";
import { findRoundedNumber } from "../../compile/json-text.js";
import { fieldsOf } from "../../engines/materialise.js";
import { tablesOf } from "../../graph/dependencies.js";
import type { Sql } from "../../spec/definitions.js";
import { JSON_TYPE, TEXT } from "../../types/engine-types.js";
import type { Build } from "./context.js";

export const EXACT_JSON = `Read the fields with from_json, as in from_json(x, '{"price": "decimal(22,2)"}').price, or declare the column as a struct.`;

/** A column, of `data` or of another table, in which `sql` may round a number. */
export async function roundedColumn({ engine, tables }: Build, data: Flow, sql: Sql): Promise<string | undefined> {
  const { rewritesJson, columns = [], indexed = [] } = sql.facts ?? {};
  const names = new Set((rewritesJson ? columns.map(({ name }) => name) : indexed).map(foldName));
  const isParsed = (type: string): boolean => type === JSON_TYPE || (Boolean(rewritesJson) && type === TEXT);
  for (const flow of [data, ...tablesOf(sql).flatMap(({ name }) => tables.get(foldName(name)) ?? [])]) {
    if (!engine.capabilities.isEmbedded || !flow.columns.some(({ name }) => names.has(foldName(name)))) continue;
    for (const { name, type } of await fieldsOf(engine, flow)) {
      if (!names.has(foldName(name)) || !isParsed(type)) continue;
      if ((await engine.select(findRoundedNumber(identifier(name), from(flow)))).length) return name;
    }
  }
  return undefined;
}
