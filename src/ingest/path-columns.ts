// Columns whose value is in a file's path: its name, or a folder such as region=north.
import { basename } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { assertPresent } from "../base/errors.js";
import type { Input } from "../spec/definitions.js";
import type { LocatedFile } from "../storage/local/locate.js";
import type { ExpectedColumn } from "./layout/expectation.js";
import { findColumns } from "./layout/headers.js";

/** The folder name that Hive, Spark and DuckDB write for null. */
const NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__";

/** A file that is read: one that was delivered, or a member of a delivered archive. */
export interface FilePart extends LocatedFile {
  /** Set for a member: its archive, and its path there. */
  archive?: LocatedFile;
  member?: string;
}

export function fileNameOf(file: FilePart): string {
  return basename((file.archive ?? file).path);
}

/** The folders of the form key=value. Of two with the same key, the deeper one counts. */
function folderValues(folder: string): Map<string, string | null> {
  const values = new Map<string, string | null>();
  for (const [, key = "", value = ""] of folder.matchAll(/(?:^|\/)([^/=]+)=([^/]*)/g))
    values.set(percentDecoded(key), value && value !== NULL_FOLDER ? percentDecoded(value) : null);
  return values;
}

/** The value of each column that the path gives. A column that the file has too takes its values from the file. */
export function pathValues(file: FilePart, expected: readonly ExpectedColumn[]): Map<ExpectedColumn, string | null> {
  const folders = folderValues(`${(file.archive ?? file).folder ?? ""}/${file.member?.replace(/[^/]*$/, "") ?? ""}`);
  // A column that the recipe creates is left out, since the recipe would then find it twice.
  const candidates = expected.filter(
    ({ required, isUsed, header }) => (required || isUsed) && typeof header !== "number",
  );
  const asHeaders = candidates.map((column) => ({ ...column, from: undefined }));
  const found = folders.size ? findColumns([...folders.keys()], asHeaders) : undefined;
  const inFolders = [...folders.values()];
  const values = new Map<ExpectedColumn, string | null>();
  for (const [index, column] of candidates.entries()) {
    const position = found?.get(assertPresent(asHeaders[index]))?.at(-1);
    if (column.from === "file_name") values.set(column, fileNameOf(file));
    else if (position !== undefined) values.set(column, inFolders[position] ?? null);
  }
  return values;
}

/** The parts of a path that can become values, so that the same bytes under another name give another release. */
export function valuesInPath(path: string, input: Input | undefined): string[] {
  const folders = path
    .split("/")
    .slice(0, -1)
    .filter((name) => name.includes("="));
  return input?.kind === "data" && input.columns.some(({ from }) => from === "file_name")
    ? [...folders, basename(path)]
    : folders;
}
