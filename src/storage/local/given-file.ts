import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { DataRaftError } from "../../base/errors.js";
import { ifExists, realPath } from "../../base/files.js";
import type { LocatedFile } from "./locate.js";

/** Locates a file named on the command line. The path is relative to the working directory, and is never a glob. */
export function givenFile(name: string): LocatedFile {
  // A symbolic link is not resolved, because it may later point to the next delivery.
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
