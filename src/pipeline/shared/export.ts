// Writes rows to the target of --out.
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { DataRaftError, errorCode } from "../../base/errors.js";
import { realPath, stagingPath } from "../../base/files.js";
import { escapedMessage } from "../../formats/csv/formulas.js";
import { type WriteFormat, type WriteRequest, writeRows } from "../../formats/write.js";
import { refuseUrl } from "../../project/local-paths.js";
import type { Project } from "../../project/project.js";
import { ProtectedPaths } from "../../project/protected-paths.js";
import { formatOf, isGzip } from "../../spec/file-format.js";
import { placeFile } from "../../storage/local/place.js";

/** A file path relative to the working folder, or a stream that gets CSV. */
export type ExportTarget = string | Writable;

function formatFor(out: ExportTarget, ofStream: WriteFormat = "csv"): WriteFormat {
  const format = typeof out === "string" ? formatOf(out) : ofStream;
  if (format && format !== "json") return format;
  throw new DataRaftError(
    "usage",
    `The extension of ${out} is not a format that DataRaft can write.`,
    "Use .csv, .tsv, .parquet, .jsonl or .xlsx, or use - for CSV on stdout.",
  );
}

/** Refuses a wrong --out before any work is done. `swapped` are the files given with --source. */
export function checkExportTarget(
  { settings, graph }: Project,
  out: ExportTarget,
  swapped: readonly string[] = [],
): void {
  formatFor(out);
  if (typeof out !== "string") return;
  refuseUrl(out, "--out");
  const isSwapped = swapped.some((path) => realPath(resolve(path)) === realPath(resolve(out)));
  const reason = isSwapped
    ? "an input of this run"
    : new ProtectedPaths(
        settings,
        graph.ids().map((id) => graph.product(id)),
      ).reason(out, process.cwd());
  if (reason) throw new DataRaftError("usage", `${out} is ${reason}.`, "Give --out another path.");
}

/** A stream gets every value exactly. A CSV or TSV file has its formulas escaped, with a warning. */
export async function exportRows(
  out: ExportTarget,
  request: Omit<WriteRequest, "settings">,
  ofStream?: WriteFormat,
): Promise<{ rows: number; warnings: string[] }> {
  const { path, rows, escaped } = await writeRows(formatFor(out, ofStream), typeof out === "string" && isGzip(out), {
    ...request,
    settings: typeof out === "string" ? {} : { formulas: "keep" },
  });
  if (typeof out === "string") await placeFile(path, resolve(out), stagingPath(realPath(resolve(out))));
  else {
    // A reader may close the pipe early, as `head` does. That is not an error.
    await pipeline(createReadStream(path), out, { end: false, signal: request.signal }).catch((error: unknown) => {
      if (errorCode(error) !== "EPIPE") throw error;
    });
  }
  const remedy = "For exact values, use `--out -`, another format, or a port with `formulas: keep`.";
  return { rows, warnings: escaped ? [`${escapedMessage(String(out), escaped)} ${remedy}`] : [] };
}
