// Runs read-only SQL over releases, in the same sandbox as all user SQL.

import { assertPresent, DataRaftError } from "../base/errors.js";
import { identifier } from "../base/quote.js";
import { dateAt } from "../base/time.js";
import { foldName } from "../base/words.js";
import { type Flow, parenthesised } from "../compile/flow.js";
import { textOf } from "../compile/render.js";
import type { Field } from "../engines/engine.js";
import { EngineError } from "../engines/engine-error.js";
import { localResultQuery } from "../engines/engines.js";
import { fieldsOf } from "../engines/materialise.js";
import { localRowsOf, rowsTogether } from "../engines/release-rows.js";
import { productNamed } from "../graph/selectors.js";
import type { BuildOptions } from "../pipeline/plan/plan-run.js";
import { checkExportTarget, type ExportTarget, exportRows } from "../pipeline/shared/export.js";
import { type Reader, withReader } from "../pipeline/shared/read-only.js";
import { type OpenRelease, openRelease, resolveReferences } from "../pipeline/shared/reference.js";
import { Binder } from "../project/binder.js";
import type { Project } from "../project/project.js";
import { releaseShape, type Shape } from "../project/shape.js";
import { parseStandaloneSql } from "../project/standalone-sql.js";
import type { Sql } from "../spec/definitions.js";
import { Diagnostics } from "../spec/diagnostic.js";
import { isNested } from "../types/column-type.js";
import { columnTypeFor, engineType, fitsParquet, JSON_TYPE } from "../types/engine-types.js";

export interface QueryOptions extends Omit<BuildOptions, "select"> {
  /** Builds and checks the products that the query names. `businessDate` and `sources` need it. */
  build?: boolean;
  /** Receives all the rows, without loading them into JavaScript memory. */
  out?: ExportTarget;
  /** The format when `out` is a stream. Default: csv. */
  format?: "csv" | "jsonl";
  /** Without `out`: how many rows to return. Default: 100. */
  limit?: number;
}

export interface QueryResult {
  /** The release behind each table. */
  releases: Record<string, string>;
  columns: Field[];
  /** As exact text; empty with `out`. */
  rows: (string | null)[][];
  /** There are more rows than `limit`. */
  truncated: boolean;
  /** Warnings from writing to `out`. */
  warnings?: string[];
}

/** Converts a result column to a DataRaft type, or to text if none fits. */
function outputColumn({ name, type }: Field): Field & { sql: string } {
  const columnType = columnTypeFor(type);
  const value = identifier(name);
  // JSON cannot represent NaN or infinity.
  if (type === "DOUBLE")
    return { name, type, sql: `case when not isfinite(${value}) then error('not finite') else ${value} end` };
  // A cast could change a value inside, so the writers get it as it is.
  if (isNested(columnType) && fitsParquet(type)) return { name, type, sql: value };
  if (isNested(columnType)) return { name, type: JSON_TYPE, sql: `cast(${textOf(value, type)} as ${JSON_TYPE})` };
  if (!["string", "datetime", "timestamp"].includes(columnType.kind))
    return {
      name,
      type: engineType(columnType),
      sql: `cast(${type === "FLOAT" ? textOf(value, type) : value} as ${engineType(columnType)})`,
    };
  return engineType(columnType) === type
    ? { name, type, sql: value }
    : { name, type: "VARCHAR", sql: textOf(value, type) };
}

/** `flows` are the tables of the query, by case-folded name. */
async function answer(
  reader: Reader,
  sql: Sql,
  shape: Shape,
  flows: ReadonlyMap<string, Flow>,
  { out, signal, format, limit = 100 }: QueryOptions,
): Promise<Omit<QueryResult, "releases">> {
  const { engine, scratch } = reader;
  const definitions = [...flows].map(([name, flow]) => flow.dialect.inlineTable(identifier(name), flow.sql));
  const userQuery = `${definitions.length ? `with ${definitions.join(", ")} ` : ""}select * from ${parenthesised(sql)}`;
  const limitClause = out ? "" : ` limit ${limit + 1}`;
  try {
    const statement = await localResultQuery(reader, [...flows.values()], userQuery, shape.columns, limitClause);
    const fields = (await engine.describe(statement)).map(outputColumn);
    const columns = fields.map(({ name, type }) => ({ name, type }));
    const result = `select ${fields.map((field) => `${field.sql} as ${identifier(field.name)}`).join(", ")} from (${statement})`;
    // The result is materialised because writing would run the query twice. The engine spills to disk if needed.
    const { name, rows: count } = await engine.materialise(result + limitClause, {
      serial: sql.facts?.readsOrder,
      nullOnDivisionByZero: true,
    });
    const written =
      out &&
      (await exportRows(
        out,
        { engine, query: `from ${name}`, fields: columns, order: "", scratchFile: scratch.file, signal },
        format,
      ));
    const texts = columns.map((column) => textOf(identifier(column.name), column.type));
    const rows = out
      ? []
      : await engine.select<(string | null)[]>(`select ${texts.join(", ")} from ${name} limit ${limit}`);
    return {
      columns,
      rows,
      truncated: !out && count > limit,
      ...(written ? { warnings: written.warnings } : {}),
    };
  } catch (error) {
    if (!(error instanceof EngineError && error.isDataError)) throw error;
    throw new DataRaftError("usage", `The query could not be computed: ${error.message}.`, error.remedy);
  }
}

async function bindQuery({ analyser }: Project, sql: Sql, shapes: ReadonlyMap<string, Shape>): Promise<Shape> {
  const diagnostics = new Diagnostics();
  const shape = await new Binder(analyser, shapes, diagnostics).query(
    shapes.get("data") ?? releaseShape([]),
    sql,
    false,
  );
  diagnostics.throwIfAny("The query");
  return shape;
}

/**
 * In the SQL, `X` is a product's current release. `"X@v3"` is another release, and `"X@2026-10-02"` is X as of that date.
 * With `build`, `X` is the product as it would be published now.
 */
export async function query(project: Project, text: string, options: QueryOptions = {}): Promise<QueryResult> {
  const { analyser, graph, settings } = project;
  const { out, signal, build, businessDate, sources = {} } = options;
  if (!build && (businessDate || Object.keys(sources).length))
    throw new DataRaftError(
      "usage",
      "--business-date and --source are only for --build.",
      "Add --build, or remove them.",
    );
  if (out) checkExportTarget(project, out, Object.values(sources));
  const diagnostics = new Diagnostics();
  const sql = await parseStandaloneSql(analyser, "query", text, "query", diagnostics, settings.variables);
  diagnostics.throwIfAny("The query");
  const tables = new Map<string, OpenRelease>();
  const all = (sql.facts?.tables ?? []).map(({ name }) => name);
  const names = all.filter((name) => !build || name.includes("@"));
  const idOf = (name: string): string => graph.find(name)?.id ?? name;
  const products = [...new Set(all.flatMap((name) => (names.includes(name) ? [] : productNamed(graph, idOf(name)))))];
  const written = names.map((name) => name.replace(/^[^@]+/, idOf).replace("@V", "@v"));
  for (const [index, reference] of (await resolveReferences(project, written)).entries()) {
    const name = foldName(assertPresent(names[index]));
    if (!tables.has(name)) tables.set(name, await openRelease(reference, signal));
  }
  const shapes = new Map([...tables].map(([name, { manifest }]) => [name, releaseShape(manifest.columns)]));
  const releases = Object.fromEntries([...tables].map(([name, { entry }]) => [name, entry.id]));
  if (build) {
    const { withBuiltTables } = await import("./built-tables.js");
    return withBuiltTables(project, products, options, async (reader, flows) => {
      for (const [name, flow] of flows) shapes.set(name, { columns: await fieldsOf(reader.engine, flow), open: false });
      for (const [name, release] of tables) flows.set(name, await localRowsOf(reader, release));
      return { releases, ...(await answer(reader, sql, await bindQuery(project, sql, shapes), flows, options)) };
    });
  }
  const shape = await bindQuery(project, sql, shapes);
  return withReader(
    settings,
    [],
    { ...options, businessDate: dateAt(new Date(), settings.timezone) },
    async (reader) => {
      const rows = await rowsTogether(reader, [...tables.values()]);
      const flows = new Map([...tables.keys()].map((name, index) => [name, assertPresent(rows[index])]));
      return { releases, ...(await answer(reader, sql, shape, flows, options)) };
    },
  );
}
