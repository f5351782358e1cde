// DuckDB's JSON functions round a number that has more digits than a double holds, and no later check could tell.
import { flatMapAsync } from "../../base/async.js";
import { identifier } from "../../base/quote.js";
import { foldName } from "../../base/words.js";
import { selectColumns } from "../../compile/conform.js";
import { type Flow, from } from "../../compile/flow.js";
import { findRoundedNumber } from "../../compile/rounded-json.js";
import { fieldsOf } from "../../engines/materialise.js";
import { tablesOf } from "../../graph/dependencies.js";
import type { Sql } from "../../spec/definitions.js";
import { JSON_TYPE, TEXT } from "../../types/engine-types.js";
import type { Build } from "./context.js";

export const EXACT_JSON = `Read the fields with from_json, as in from_json(x, '{"price": "decimal(22,2)"}').price, or declare the column as a struct.`;

/** The columns that `sql` may parse as JSON, each with a query for a number that it would round. */
async function parsedColumns({ engine, tables }: Build, data: Flow, sql: Sql): Promise<[string, string][]> {
  const { rewritesJson, columns = [], indexed = [] } = sql.facts ?? {};
  const names = new Set((rewritesJson ? columns.map(({ name }) => name) : indexed).map(foldName));
  const flows = [data, ...tablesOf(sql).flatMap(({ name }) => tables.get(foldName(name)) ?? [])];
  return flatMapAsync(flows, async (flow) => {
    const named = flow.columns.filter(({ name }) => names.has(foldName(name)));
    return (await fieldsOf(engine, selectColumns(flow, named)))
      .filter(({ type }) => type === JSON_TYPE || (rewritesJson && type === TEXT))
      .map(({ name }): [string, string] => [name, findRoundedNumber(identifier(name), from(flow))]);
  });
}

/** The first of a step's pieces of SQL that may round a number, and that number's column. */
export async function findRounding(
  build: Build,
  data: Flow,
  pieces: readonly Sql[],
): Promise<{ sql: Sql; column: string } | undefined> {
  const searched = new Set<string>();
  for (const sql of build.engine.capabilities.isEmbedded ? pieces : []) {
    for (const [column, query] of await parsedColumns(build, data, sql)) {
      if (!searched.has(query) && (await build.engine.select(query)).length) return { sql, column };
      searched.add(query);
    }
  }
  return undefined;
}
