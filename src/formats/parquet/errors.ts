// Says why a Parquet file cannot be read. The engine's own messages quote values, so they are never shown.
import { EngineError } from "../../engines/engine-error.js";
import { UnreadableFile } from "../../ingest/layout/scan.js";

const SEND_AGAIN = "Ask the producer for it again.";
const OR_IGNORE = "or leave the column out with extra: ignore.";

const DAMAGE = /TProtocolException|not read enough bytes|decompress|out of buffer|corrupt|magic bytes|too small/i;

/** Reasons why the engine refuses an undamaged file. `$1` is the pattern's first group. */
const CAUSES: [engineMessage: RegExp, cause: string, remedy: string][] = [
  [/^Invalid string encoding/, "has text that is not UTF-8", `Ask the producer to write UTF-8, ${OR_IGNORE}`],
  [/^Invalid JSON found/, "has a JSON value that is not valid", `Ask the producer to correct it, ${OR_IGNORE}`],
  [/^Invalid TIME value/, "has a time of day beyond 24 hours", `Ask the producer to correct it, ${OR_IGNORE}`],
  [
    /^Could not convert Timestamp/,
    "has a timestamp more than 290,000 years from 1970",
    `Ask the producer to check its unit, ${OR_IGNORE}`,
  ],
  [/is encrypted/, "is encrypted", "DataRaft cannot decrypt Parquet. Ask the producer for a copy without encryption."],
  [
    /Unsupported compression codec "(\w+)"/,
    "uses $1 compression, which the engine does not support,",
    "Ask the producer for Snappy, Zstandard or gzip compression.",
  ],
  [
    /^([\w ]+) encoding is only supported for/,
    "uses the $1 encoding, which the engine does not support for the type",
    `Ask the producer for plain or dictionary encoding, ${OR_IGNORE}`,
  ],
  [
    /Unsupported page encoding/,
    "uses an encoding that the engine does not support",
    `Ask the producer for plain or dictionary encoding, ${OR_IGNORE}`,
  ],
  [
    /^Geoparquet/i,
    "has GeoParquet metadata that the engine does not support",
    "Ask the producer for GeoParquet 1.1 with WKB geometry, or for plain Parquet.",
  ],
  [/Need at least one non-root column/, "has no columns", "Ask the producer to write the schema even without rows."],
];

export function notWhole(): UnreadableFile {
  return new UnreadableFile("is not a whole Parquet file", "Ask the producer for it again, or set the input's format.");
}

export function damaged(detail: string): UnreadableFile {
  return new UnreadableFile(`is damaged${detail}`, SEND_AGAIN);
}

/** For when the cause is not known. */
export function undecodable(where = ""): UnreadableFile {
  return new UnreadableFile(
    `cannot be decoded${where}: it is damaged, or uses a Parquet feature that the engine does not support`,
    "If another program can read it, write it again with default settings. If not, ask the producer for it again.",
  );
}

/** The error to throw in place of `error`. `column` is the position, from 1, of the column that was being read. */
export function explained(error: unknown, column?: number): unknown {
  if (!(error instanceof EngineError) || error.type === "Out of Memory" || /Permission denied/.test(error.raw))
    return error;
  const where = column ? ` in column ${column}` : "";
  // The file's path is removed, since it could contain words that the patterns match.
  const message = error.raw.replace(/(?<=file )(["']).*?\1/i, "");
  for (const [pattern, cause, remedy] of CAUSES) {
    const match = pattern.exec(message);
    if (match) return new UnreadableFile(cause.replace("$1", match[1] ?? "") + where, remedy);
  }
  if (!DAMAGE.test(message)) return undecodable(where);
  return column ? damaged(where) : notWhole();
}
