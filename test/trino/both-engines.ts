// Asks DuckDB and Trino the same question about many values.
import fc from "fast-check";
import { afterAll, expect, inject } from "vitest";
import { literal } from "../../src/base/quote.js";
import { DUCKDB } from "../../src/compile/dialect.js";
import { DuckDbEngine } from "../../src/engines/duckdb/engine.js";
import { trinoDialect } from "../../src/engines/trino/dialect/dialect.js";
import { trinoRows } from "../support/trino.js";

export const TRINO = trinoDialect("Asia/Kathmandu");
const duckdb = await DuckDbEngine.open({ timezone: "Asia/Kathmandu" });
afterAll(() => duckdb.close());

/** SCALE multiplies the number of generated cases, and SEED picks others. */
export function sample(arbitrary, count) {
  return fc.sample(arbitrary, {
    seed: Number(process.env.SEED ?? 434),
    numRuns: count * Number(process.env.SCALE ?? 1),
  });
}

export function rowsOn(dialect, sql) {
  return dialect === DUCKDB ? duckdb.select(sql) : trinoRows(inject("trino").url, sql);
}

/** A query for the texts as values `v` of an engine type, numbered by `n`. */
export function tableOf(dialect, texts, type) {
  const json = literal(JSON.stringify(texts));
  const list = dialect === DUCKDB ? `from_json(${json}, '["varchar"]')` : `cast(json_parse(${json}) as array(varchar))`;
  return `select n, ${dialect.fromText("t", type)} as v from unnest(${list}) with ordinality as texts(t, n)`;
}

/** `query` is given a dialect and a table, and starts each row with `n`. Returns the rest of the rows. */
export async function expectAlike(texts, type, query, labels = []) {
  const all = [];
  const batch = Math.ceil(texts.length / Math.ceil(JSON.stringify(texts).length / 500_000));
  for (let start = 0; start < texts.length; start += batch) {
    const some = texts.slice(start, start + batch);
    const [expected, actual] = await Promise.all(
      [DUCKDB, TRINO].map(async (dialect) => {
        const rows = await rowsOn(dialect, query(dialect, tableOf(dialect, some, type)));
        return rows.sort(([a], [b]) => Number(a) - Number(b)).map((row) => row.slice(1));
      }),
    );
    expect([expected.length, actual.length]).toEqual([some.length, some.length]);
    const differences = expected.flatMap((row, at) =>
      row.flatMap((cell, column) =>
        cell === actual[at][column]
          ? []
          : JSON.stringify({ of: some[at], as: labels[column], duckdb: cell, trino: actual[at][column] }),
      ),
    );
    expect(differences.slice(0, 12), `${differences.length} differences`).toEqual([]);
    for (const row of expected) all.push(row);
  }
  return all;
}
