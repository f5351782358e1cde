// The format in which databases exchange rows: CSV without a header, where only an unquoted empty cell is null.
import { createReadStream, createWriteStream, writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { LIMITS } from "../../base/limits.js";
import { readPath } from "../../base/quote.js";
import { cellNames, type Scan, type ScanRequest, UnreadableFile } from "../../ingest/layout/scan.js";
import { TEXT } from "../../types/engine-types.js";

/** The buffer size is set because the default, 16 times the longest row, would not fit a small --memory-limit. */
export function copyTable(path: string, width: number): string {
  const columns = cellNames(width).map((name) => `${name}: '${TEXT}'`);
  return `read_csv(${readPath(path)}, columns = {${columns.join(", ")}}, header = false, auto_detect = false,
    delim = ',', quote = '"', escape = '"', new_line = '\\n', allow_quoted_nulls = false, strict_mode = true,
    compression = 'uncompressed', hive_partitioning = false, max_line_size = ${LIMITS.recordBytes},
    buffer_size = ${LIMITS.recordBytes * 3})`;
}

const BOM = Buffer.from("\uFEFF");

/** This format has no byte order mark, so a leading U+FEFF is data. The engine skips one, so it is given a second. */
async function keepingLeadingBom({ path, scratchFile, signal }: ScanRequest): Promise<string> {
  if (!BOM.equals(await buffer(createReadStream(path, { end: BOM.length - 1 })))) return path;
  const copy = scratchFile("csv");
  writeFileSync(copy, BOM);
  await pipeline(createReadStream(path), createWriteStream(copy, { flags: "a" }), { signal });
  return copy;
}

export async function scanCopy(request: ScanRequest): Promise<Scan> {
  const { columns } = request;
  if (!columns?.length) throw new UnreadableFile("has no columns", "Select at least one.");
  const fields = columns.map(({ name }) => ({ name, type: TEXT }));
  return { table: copyTable(await keepingLeadingBom(request), fields.length), fields, cells: false, firstRow: 1 };
}
