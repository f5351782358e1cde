// The embedded engine keeps releases and failing rows as Parquet files. Its rows are local already.
import { parquetTable } from "../../formats/parquet/parquet.js";
import type { Backend } from "../backend.js";
import type { LocalEngine } from "../engine.js";
import { layOutIncrementFiles } from "./increment-files.js";
import { deliveredFiles, layOutFile, releaseFlow } from "./release-files.js";

/** Dictionaries are the slow part of writing Parquet, and a delivery may fail in every row. */
const FAILING_ROWS_PARQUET = "format parquet, parquet_version v2, dictionary_size_limit 64, preserve_order false";

export function duckDbBackend(engine: LocalEngine): Backend {
  return {
    engine,
    adapterContext: {},
    ping: async () => undefined,
    openTable: () => undefined,
    importRows: async (flow) => flow,
    exportRows: async (flow) => flow,
    assertMayFilterBy: () => undefined,
    checksum: async () => undefined,
    keepsFiles: true,
    layOutRelease: async ({ columns }, rows) => layOutFile(engine, rows, columns),
    layOutIncrement: ({ columns }, { increment }, own) => layOutIncrementFiles(engine, increment, columns, own),
    scanRelease: releaseFlow,
    scanDeliveries: deliveredFiles,
    writeFailingRows: (to, owner, query, mode) =>
      to.addFile(owner, (file) => engine.write(query, file, FAILING_ROWS_PARQUET, mode)),
    readFailingRows: async (from, file, clauses) => `(from ${parquetTable([await from.fileOf(file)])} ${clauses})`,
  };
}
