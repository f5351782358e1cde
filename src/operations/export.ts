// Writes rows to wherever --out says.
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { placeFile } from "../adapters/file/place.js";
import { type WriteFormat, type WriteRequest, writeRows } from "../adapters/file/write.js";
import { DataRaftError, errorCode } from "../base/errors.js";
import { realPath, stagingPath } from "../base/files.js";
import type { Project } from "../project/project.js";
import { ProtectedPaths } from "../project/protected-paths.js";
import { formatOf, isGzip } from "../spec/file-format.js";

/** A file's path from the working folder, or a stream that gets CSV. */
export type Destination = string | Writable;

function formatFor(out: Destination, ofStream: WriteFormat = "csv"): WriteFormat {
  const format = typeof out === "string" ? formatOf(out) : ofStream;
  if (format && format !== "json") return format;
  throw new DataRaftError(
    "usage",
    `The extension of ${out} does not tell a format to write.`,
    "End it in .csv, .tsv, .parquet, .jsonl or .xlsx, or use - for CSV on stdout.",
  );
}

/** Refuses a destination before any work is done for it. `swapped` are further inputs. */
export function checkDestination(
  { settings, graph }: Project,
  out: Destination,
  swapped: readonly string[] = [],
): void {
  formatFor(out);
  if (typeof out !== "string") return;
  const isSwapped = swapped.some((path) => realPath(resolve(path)) === realPath(resolve(out)));
  const reason = isSwapped
    ? "an input of this run"
    : new ProtectedPaths(
        settings,
        graph.ids().map((id) => graph.product(id)),
      ).reason(out, process.cwd());
  if (reason) throw new DataRaftError("usage", `${out} is ${reason}.`, "Give --out another path.");
}

/** Returns the number of rows. */
export async function exportRows(
  out: Destination,
  request: Omit<WriteRequest, "settings">,
  ofStream?: WriteFormat,
): Promise<number> {
  const { path, rows } = await writeRows(formatFor(out, ofStream), typeof out === "string" && isGzip(out), {
    ...request,
    settings: {},
  });
  if (typeof out === "string") await placeFile(path, resolve(out), stagingPath(realPath(resolve(out))));
  else {
    // A reader that has seen enough, as `head` has, is no failure.
    await pipeline(createReadStream(path), out, { end: false, signal: request.signal }).catch((error: unknown) => {
      if (errorCode(error) !== "EPIPE") throw error;
    });
  }
  return rows;
}
