// An incremental release as Parquet files, of which as many as possible have the same bytes as in the release before.

import type { ParquetFile } from "../../adapters/protocol.js";
import { scratchParquet } from "../../adapters/writing.js";
import { flatMapAsync, mapAsync } from "../../base/async.js";
import { assertPresent } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { type Flow, from, namesOf, quoted } from "../../compile/flow.js";
import { parquetOptions } from "../../engines/duckdb/release-files.js";
import { inLocalEngine } from "../../engines/engines.js";
import { releaseFlow, rowsOf } from "../../engines/release-rows.js";
import { isComputed, type Strategy, strategyOf, VALID_TO } from "../../spec/strategy.js";
import { verifyFiles } from "../../store/integrity.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import type { RunContext } from "../shared/context.js";

/** The average number of rows in a piece. Between these limits, a table has 16 to 32 pieces. */
const PIECE_ROWS = { least: 2 ** 13, most: 2 ** 18 };
const PIECES = 16;

/** Rows that change together are neighbours. The closed versions of `history` never change again. */
function sortColumns({ kind, partitionBy }: Strategy, { key, columns }: Manifest): string[] {
  const identity = key.length ? key : columns.map(({ name }) => name);
  return [...new Set([kind === "history" ? VALID_TO : [], partitionBy ?? [], identity].flat(2))];
}

/**
 * Sorts the rows, and starts a piece at each row whose key has a certain hash. A changed row then affects only its own
 * piece, and no earlier release has to be read. The average size is a power of two, so growth keeps half of the cuts.
 */
async function pieces({ engine, scratch, signal }: RunContext, flow: Flow, by: string[]): Promise<ParquetFile[]> {
  const names = namesOf(flow);
  // The columns are renamed, because one of them may be called rowid.
  const cells = names.map((name, index) => `${identifier(name)} as c${index}`).join(", ");
  const key = by.map((name) => `c${names.indexOf(name)}`).join(", ");
  const table = await engine.materialise(`from (select ${cells} from ${from(flow)}) order by ${key}`);
  try {
    const { least, most } = PIECE_ROWS;
    const size = Math.min(Math.max(2 ** Math.floor(Math.log2(table.rows / PIECES)), least), most);
    const cuts = await engine.select(
      `select min(rowid) as start from ${table.name} where hash(${key}) % ${size} = 0 group by ${key} order by start`,
    );
    const starts = [...new Set([0, ...cuts.flat().map(Number)])];
    return await mapAsync(starts.entries(), async ([index, start]) => {
      const range = `rowid >= ${start} and rowid < ${starts[index + 1] ?? table.rows}`;
      // Sorting again makes the row groups independent of where the piece is in the table.
      const piece = `from (from ${table.name} where ${range} order by rowid) as piece(${quoted(names)})`;
      const path = scratch.file("parquet");
      await engine.write(piece, path, parquetOptions(names.length));
      return scratchParquet(path, signal);
    });
  } finally {
    await engine.drop(table);
  }
}

/** Undefined for a full refresh in a cluster, which has no files and shares nothing with other releases. */
export async function parquetFiles(
  run: RunContext,
  releases: Releases,
  manifest: Manifest,
): Promise<ParquetFile[] | undefined> {
  const { release, definition } = manifest;
  const strategy = strategyOf(definition);
  if (manifest.table) {
    if (!strategy) return undefined;
    const flow = await inLocalEngine(run, await rowsOf(run, { releases, manifest }));
    return pieces(run, flow, sortColumns(strategy, manifest));
  }
  return flatMapAsync(manifest.files, async (file) => {
    const open = async (): Promise<string> => {
      await verifyFiles(releases, manifest, [file], run.signal);
      return assertPresent((await releases.paths({ release, files: [file] }))[0]);
    };
    // Without partitions, each release of `merge` or `history` has its whole table in one new file.
    if (!strategy || !isComputed(strategy) || strategy.partitionBy || file.rows < 2 * PIECE_ROWS.least)
      return { sha256: file.sha256, open };
    await open();
    return pieces(run, await releaseFlow(releases, manifest, [file]), sortColumns(strategy, manifest));
  });
}
