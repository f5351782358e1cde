// A release as Parquet files: how its rows are split and ordered, and how they are read.

import { isDeepStrictEqual } from "node:util";
import { mapAsync } from "../../base/async.js";
import { DataRaftError } from "../../base/errors.js";
import { linkOrCopy } from "../../base/files.js";
import { restrict } from "../../base/permissions.js";
import { identifier, literal, literalList } from "../../base/quote.js";
import { type Flow, flowOf, from, namesOf, orderClause, orderedBy, quoted } from "../../compile/flow.js";
import { DELIVERED, dateLiteral } from "../../compile/incremental.js";
import { parquetTable } from "../../formats/parquet/parquet.js";
import { emptyTable, releaseShape } from "../../project/shape.js";
import { RESERVED_PREFIX } from "../../spec/names.js";
import type { NewRelease } from "../../store/commit.js";
import type { DataFile, Manifest, ReleaseColumn } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { type DeliverySet, deliveryColumns } from "../../store/standing-deliveries.js";
import type { AcceptedRows, ReadyFile, ReleaseLayout } from "../backend.js";
import type { LocalEngine } from "../engine.js";
import { materialise } from "../materialise.js";
import { fieldIds } from "./field-ids.js";

/** Above this many rows, the ports sort by the key, because most readers of a release do not need the order. */
export const SORTED_UP_TO = 100_000;

/** The same limit for a wide table, in rows times columns. */
const SORTED_CELLS = 2_000_000;

/** Each thread holds a row group in memory, so those of a wide table get fewer rows. */
const ROW_GROUP = { cells: 2_500_000, leastRows: 8192, mostRows: 122_880 };

/** The options of `copy` for a table with this many columns. */
export function parquetOptions(columns: number): string {
  const rows = Math.min(ROW_GROUP.mostRows, Math.max(ROW_GROUP.leastRows, Math.floor(ROW_GROUP.cells / columns)));
  // The engine would build a far larger dictionary for every column, only to throw most of them away.
  const dictionary = Math.ceil(rows / 30);
  return `format parquet, row_group_size ${rows}, dictionary_size_limit ${dictionary}, write_bloom_filter false`;
}

export function releaseOptions(columns: readonly ReleaseColumn[]): string {
  return `${parquetOptions(columns.length)}, field_ids ${fieldIds(columns)}`;
}

/** A file that is still to be written. */
export interface PlannedFile {
  partition?: string;
  rows: number;
  /** Set if it is a copy. */
  sha256?: Promise<string>;
  write(path: string): Promise<number>;
}

function noRows(columns: readonly ReleaseColumn[]): Flow {
  return flowOf(`select * from (${emptyTable(releaseShape(columns).columns)} where false)`, columns);
}

/** The rows of a release, or of some of its files. Nothing is loaded. */
export async function releaseFlow(releases: Releases, manifest: Manifest, files = manifest.files): Promise<Flow> {
  const { release, columns } = manifest;
  if (!files.length) return noRows(columns);
  return flowOf(`select * from ${parquetTable(await releases.paths({ release, files }))}`, columns);
}

/** The rows of deliveries in date order, each with its date. Nothing is loaded. */
export async function deliveredFiles(releases: Releases, { manifest, deliveries }: DeliverySet): Promise<Flow> {
  const columns = [...deliveryColumns(manifest), { name: DELIVERED, type: "date", masked: false }];
  const paths = await releases.paths({ release: manifest.release, files: deliveries.flatMap(({ files }) => files) });
  if (!paths.length) return noRows(columns);
  const file = `${RESERVED_PREFIX}path`;
  const dates = deliveries.flatMap(({ date, files }) => files.map(() => date));
  const found = `cast(${literalList(dates)} as date[])[list_position(${literalList(paths)}, ${file})]`;
  const selected = `* exclude (${file}), coalesce(${found}, error('unknown file')) as ${DELIVERED}`;
  return flowOf(`select ${selected} from ${parquetTable(paths, `, filename = ${literal(file)}`)}`, columns);
}

/** How the files of one release are written. */
export class FileWriter {
  readonly #options: string;

  constructor(
    private readonly engine: LocalEngine,
    columns: readonly ReleaseColumn[],
  ) {
    this.#options = releaseOptions(columns);
  }

  /** Without `keepsOrder`, the engine's threads need not wait for each other. */
  file(flow: Flow, rows: number, clauses: string, keepsOrder = true): PlannedFile {
    const query = `select ${quoted(namesOf(flow))} from ${from(flow)}${clauses}`;
    return { rows, write: (path) => this.engine.write(query, path, `${this.#options}, preserve_order ${keepsOrder}`) };
  }

  /** One file for each date in the column. */
  async partitions(flow: Flow, name: string): Promise<PlannedFile[]> {
    const column = identifier(name);
    const counts = await this.engine.select<[string, string]>(
      `select cast(${column} as varchar), count(*) from ${from(flow)} group by all order by all`,
    );
    // With the rows sorted by date, the engine reads only one range of them for each file.
    const rows =
      counts.length > 1
        ? await materialise(this.engine, orderedBy(flow, [{ name }], flow.order), { sort: true })
        : flow;
    return counts.map(([partition, count]) => ({
      ...this.file(rows, Number(count), ` where ${column} = ${dateLiteral(partition)}${orderClause(rows)}`),
      partition,
    }));
  }
}

/** `nameOf` gets the file's own name, and returns its path in the release's folder. */
export function writeFiles(
  release: NewRelease,
  files: readonly (PlannedFile | DataFile)[],
  nameOf: (name: string, file: PlannedFile) => string = (name) => name,
): Promise<DataFile[]> {
  return mapAsync(files, async (file) => {
    if (!("write" in file)) return file;
    const { partition, rows } = file;
    const written = await release.addFile(`${nameOf(`part-${partition ?? 0}`, file)}.parquet`, file.write);
    if (written.rows !== rows) throw new Error(`${rows} rows were checked, but ${written.rows} were written`);
    if (file.sha256 && written.sha256 !== (await file.sha256))
      throw new DataRaftError(
        "unavailable",
        "The release's file differs from the one that was checked.",
        "Check the disk, and publish again.",
      );
    return { ...written, partition };
  });
}

function hasColumns(file: ReadyFile, columns: readonly ReleaseColumn[]): boolean {
  const [own, wanted] = [file.columns, columns].map((list) => list.map(({ name, type, id }) => [name, type, id]));
  return isDeepStrictEqual(own, wanted);
}

function copyOf({ path, sha256 }: ReadyFile, rows: number, columns: readonly ReleaseColumn[]): PlannedFile {
  return {
    rows,
    sha256,
    async write(to) {
      // A copy gets the permissions of its original.
      if (columns.some(({ masked }) => masked)) restrict(path);
      await linkOrCopy(path, to);
      return rows;
    },
  };
}

/** A release that is not incremental is one file. */
export function layOutFile(
  engine: LocalEngine,
  { flow, key, file: ready }: AcceptedRows,
  columns: readonly ReleaseColumn[],
): ReleaseLayout {
  const { rows } = flow;
  const mustSort = flow.arranged || !key.length || rows <= Math.min(SORTED_UP_TO, SORTED_CELLS / columns.length);
  const isCopy = ready && (ready.sorted || !mustSort) && hasColumns(ready, columns);
  const file = isCopy
    ? copyOf(ready, rows, columns)
    : new FileWriter(engine, columns).file(flow, rows, mustSort ? orderClause(flow) : "", mustSort);
  const sorted = isCopy ? ready.sorted : mustSort;
  return { rows, sorted, write: async (release) => ({ files: await writeFiles(release, [file]) }) };
}
