// A release as Parquet files: how its rows are split and ordered, and how they are read.
import { assertPresent } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { conform, selectColumns } from "../../compile/conform.js";
import { type Flow, flowOf, from, namesOf, orderClause, orderedBy, quoted } from "../../compile/flow.js";
import { parquetTable } from "../../formats/parquet/parquet.js";
import type { Product } from "../../spec/definitions.js";
import type { NewFile } from "../../store/commit.js";
import type { Manifest, ReleaseColumn } from "../../store/records.js";
import type { Releases } from "../../store/releases.js";
import { parseType } from "../../types/column-type.js";
import type { AcceptedRows, ReleaseLayout } from "../backend.js";
import type { LocalEngine } from "../engine.js";
import { materialise, releaseColumns } from "../materialise.js";

/** Above this many rows, the ports sort by the key, because most readers of a release do not need the order. */
const SORTED_UP_TO = 100_000;

/** The engine would build a far larger dictionary for every column, only to throw most of them away. */
const PARQUET = "format parquet, dictionary_size_limit 4096, write_bloom_filter false";

/** The rows of a release, or of some of its files. Nothing is loaded. */
export async function releaseFlow(releases: Releases, manifest: Manifest, files = manifest.files): Promise<Flow> {
  return flowOf(
    `select * from ${parquetTable(await releases.paths({ release: manifest.release, files }))}`,
    manifest.columns,
  );
}

/** Columns that only one side has are null on the other. */
export function withColumns<T extends Flow>(flow: T, columns: readonly ReleaseColumn[]): T {
  const { flow: conformed } = conform(
    flow,
    columns.map((column) => ({ ...column, type: assertPresent(parseType(column.type)) })),
  );
  return selectColumns(
    conformed,
    conformed.columns.slice(0, columns.length).map((column) => ({ ...column, failedValueConditions: [] })),
  );
}

function fileOf(engine: LocalEngine, flow: Flow, clauses: string, partition?: string): NewFile {
  return {
    partition,
    write: (path) => engine.write(`select ${quoted(namesOf(flow))} from ${from(flow)}${clauses}`, path, PARQUET),
  };
}

async function partitionFiles(engine: LocalEngine, flow: Flow, name: string, known?: string[]): Promise<NewFile[]> {
  const column = identifier(name);
  const dates =
    known ?? (await engine.select<[string]>(`select distinct cast(${column} as varchar) from ${from(flow)}`)).flat();
  // With the rows sorted by date, the engine reads only one range of them for each file.
  const rows =
    dates.length > 1 ? await materialise(engine, orderedBy(flow, [{ name }], flow.order), { sort: true }) : flow;
  return dates.map((date) =>
    fileOf(engine, rows, ` where ${column} = date ${literal(date)}${orderClause(rows)}`, date),
  );
}

export async function layOutFiles(
  engine: LocalEngine,
  { contract, partitionBy }: Product,
  { flow, partitions }: AcceptedRows,
): Promise<ReleaseLayout> {
  const isByKey = !flow.arranged && contract.key.length > 0;
  if (!partitions) {
    const sorted = !isByKey || flow.rows <= SORTED_UP_TO;
    return {
      files: [fileOf(engine, flow, sorted ? orderClause(flow) : "")],
      columns: await releaseColumns(engine, flow),
      rows: flow.rows,
      sorted,
    };
  }
  const { delivered, kept, rewritten } = partitions;
  const own = await releaseColumns(engine, rewritten ?? flow);
  // A column stays masked for as long as kept rows may hold classified values in it.
  const wasMasked = (name: string): boolean =>
    Boolean(kept?.files.length && kept.columns.some((column) => column.name === name && column.masked));
  const columns = own.map((column) => ({ ...column, masked: column.masked || wasMasked(column.name) }));
  const files = [
    ...(await partitionFiles(engine, withColumns(flow, columns), assertPresent(partitionBy), delivered)),
    ...(rewritten ? await partitionFiles(engine, rewritten, assertPresent(partitionBy)) : []),
  ];
  const rows = flow.rows + (rewritten?.rows ?? 0) + (kept?.files ?? []).reduce((sum, file) => sum + file.rows, 0);
  // Even a release without rows has a file, so that a reader finds its columns.
  return {
    files: rows ? files : [fileOf(engine, withColumns(flow, columns), "")],
    kept,
    columns,
    rows,
    sorted: !isByKey,
  };
}
