import { createReadStream, createWriteStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { SourceFile } from "../adapters/protocol.js";
import { errorCode } from "../base/errors.js";
import { type Scan, type Scanner, type ScanRequest, UnreadableFile } from "../ingest/layout/scan.js";
import { formatOf, formatOfInput, isGzip } from "../spec/file-format.js";
import { scanCopy } from "./csv/copy.js";
import { scanDelimited } from "./csv/delimited.js";
import { scanParquet } from "./parquet/parquet.js";
import { endsWithLineEnd } from "./text-file.js";

/** Dynamic imports load a format's code and libraries only when that format is used. */
const SCANNERS: Record<NonNullable<SourceFile["format"]>, Scanner> = {
  copy: scanCopy,
  csv: scanDelimited,
  tsv: scanDelimited,
  fixed: async (request) => (await import("./fixed/scan-fixed.js")).scanFixed(request),
  parquet: scanParquet,
  json: async (request) => (await import("./json/scan-json.js")).scanJson(request),
  jsonl: async (request) => (await import("./json/scan-json.js")).scanJsonLines(request),
  xlsx: async (request) => (await import("./xlsx/scan-xlsx.js")).scanXlsx(request),
};

/** The formats in which only the last line end shows that a file is whole. */
const LINE_FORMATS = ["csv", "tsv", "fixed", "jsonl"];

/** Decompresses a gzip file. The engine would neither verify its checksum nor read it in parallel. */
export async function unpacked({ path, scratchFile, signal }: ScanRequest): Promise<string> {
  const { createGunzip } = await import("node:zlib");
  const plain = scratchFile("unpacked");
  const gunzip = createGunzip({ chunkSize: 1 << 20 });
  try {
    await pipeline(createReadStream(path), gunzip, createWriteStream(plain), { signal });
    // zlib stops without an error at zero bytes, which may have replaced further gzip members.
    if (gunzip.bytesWritten === statSync(path).size) return plain;
  } catch (error) {
    if (!errorCode(error)?.startsWith("Z_")) throw error;
  }
  throw new UnreadableFile("is not a whole gzip file", "Ask the producer for it again.");
}

/** The file's own extension wins over the one in the spec, since `--source` may have replaced the file. */
export function formatFor({ path, format }: SourceFile, settings: ScanRequest["settings"]): SourceFile["format"] {
  return format ?? settings.format ?? formatOf(path) ?? formatOfInput(settings);
}

export async function scanFile(request: ScanRequest): Promise<Scan> {
  const format = formatFor(request, request.settings);
  if (!format)
    throw new UnreadableFile(
      "has an extension that does not tell its format",
      "Set the input's format, or narrow its glob.",
    );
  const path = isGzip(request.path) ? await unpacked(request) : request.path;
  const scan = await SCANNERS[format]({ ...request, path });
  return LINE_FORMATS.includes(format) ? { ...scan, hasLineEnd: endsWithLineEnd(path) } : scan;
}
