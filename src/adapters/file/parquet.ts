import { readPath } from "../../base/quote.js";
import { EngineError } from "../../duckdb/engine-error.js";
import { cellNames } from "./rewrite.js";
import { type Scan, type ScanRequest, Unreadable } from "./scan.js";

export function parquetTable(paths: readonly string[]): string {
  return `read_parquet([${paths.map(readPath).join(", ")}], hive_partitioning = false)`;
}

export async function scanParquet({ path, engine }: ScanRequest): Promise<Scan> {
  const table = parquetTable([path]);
  try {
    const fields = await engine.describe(`from ${table}`);
    return {
      table: `(from ${table}) as file(${cellNames(fields.length).join(", ")})`,
      fields,
      cells: false,
      firstRow: 1,
    };
  } catch (error) {
    if (!(error instanceof EngineError) || /Permission denied/.test(error.raw)) throw error;
    throw new Unreadable("is not a whole Parquet file", "Ask the producer for it again, or set the input's format.");
  }
}
