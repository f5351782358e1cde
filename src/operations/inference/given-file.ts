import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { LocatedFile } from "../../adapters/file/locate.js";
import { DataRaftError } from "../../base/errors.js";
import { ifExists, realPath } from "../../base/files.js";

/** A file that a command line names. Its path starts from the working folder, and is never a glob. */
export function givenFile(name: string): LocatedFile {
  // A link keeps its own name, since it may be pointed at the next delivery.
  const path = join(realPath(dirname(resolve(name))), basename(resolve(name)));
  const stats = ifExists(() => statSync(path));
  if (!stats) throw new DataRaftError("unavailable", `The file ${name} does not exist.`, "Check the path.");
  if (!stats.isFile())
    throw new DataRaftError(
      "usage",
      `${name} is not a regular file.`,
      "Name a file. Save a pipe's output to one first.",
    );
  return { path, name, bytes: stats.size };
}
