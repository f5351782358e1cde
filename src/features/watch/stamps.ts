// Cheap change detection. A stamp is a string that changes when the thing it describes changes.
import { problemOf } from "../../base/errors.js";
import { sha256 } from "../../base/hash.js";
import { readSettings, readSpecFiles } from "../../project/folder.js";
import { Diagnostics } from "../../spec/diagnostic.js";
import type { LoadOptions } from "../../spec/project-settings.js";

/** An error gives a stamp too, because all that matters is whether the stamp changes. */
export async function stampOf(read: () => unknown): Promise<string> {
  try {
    return JSON.stringify((await read()) ?? null);
  } catch (error) {
    return problemOf(error).message;
  }
}

/** Covers the text of dataraft.yaml and of every spec and .sql file. No spec is validated. */
export async function specsStamp(root: string, options?: LoadOptions): Promise<string> {
  return sha256(
    await stampOf(() => {
      const diagnostics = new Diagnostics();
      const { settings, configuration } = readSettings(root, diagnostics, options);
      const specs = readSpecFiles(settings, diagnostics);
      return [
        configuration.at.file,
        specs,
        configuration.sqlFiles.files(specs, configuration.variables),
        diagnostics.list(),
      ];
    }),
  );
}
