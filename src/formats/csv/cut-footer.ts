// The engine cannot stop at a footer. Copying a large file without it is several times as quick as rewriting each row.
import { isUtf8 } from "node:buffer";
import { createReadStream, createWriteStream, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { CHUNK_BYTES } from "../../base/hash.js";
import { LIMITS } from "../../base/limits.js";
import { countDataRows, matchFooter, type Rows } from "../../ingest/layout/footer.js";
import { isBlankRow } from "../../ingest/layout/rows.js";
import type { RegularFile } from "./plain-rows.js";
import { lineRecords } from "./records.js";

/** How much of a file's end is searched. */
const END_BYTES = 1 << 20;

/** What follows the last row of data. The positions count from that row. */
export interface CutEnd {
  footer: Rows;
  blankRows: number;
}

/**
 * Undefined if the file has to be rewritten. Each line at the file's end is taken for a row. If the cut is really within
 * a quoted cell, the copy ends in an open quote, and so fails its proof.
 */
export async function withoutFooter({
  request,
  delimiter,
  offset,
}: RegularFile): Promise<{ path: string; end: CutEnd } | undefined> {
  const { path, settings, signal } = request;
  const { size } = statSync(path);
  if (size - offset < END_BYTES) return undefined;
  const read = await buffer(createReadStream(path, { start: size - END_BYTES }));
  const bytes = read.subarray(read.indexOf("\n") + 1);
  if (!isUtf8(bytes) || bytes.includes(0)) return undefined;
  const lines = (bytes.toString().match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []).slice(-4 * LIMITS.footerRows);
  const records = lineRecords(lines, delimiter) ?? [];
  const positions = [...records.keys()].filter((index) => !isBlankRow(records[index] ?? []));
  const rows = records.filter((row) => !isBlankRow(row));
  const certain = countDataRows({ rows, positions }, settings);
  const more = settings.footer ? matchFooter(rows.slice(certain), settings.footer, delimiter) : 0;
  const last = positions[certain + more - 1];
  if (!certain || more === -1 || last === undefined) return undefined;

  const copy = request.scratchFile("csv");
  const end = size - Buffer.byteLength(lines.slice(last + 1).join("")) - 1;
  await pipeline(createReadStream(path, { end, highWaterMark: CHUNK_BYTES }), createWriteStream(copy), { signal });
  const footer = {
    rows: rows.slice(certain + more),
    positions: positions.slice(certain + more).map((at) => at - last),
  };
  return { path: copy, end: { footer, blankRows: lines.length - last - 1 - footer.rows.length } };
}
