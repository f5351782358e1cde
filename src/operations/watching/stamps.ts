// Texts that change when something does, and cost far less than looking at the thing itself.
import { statSync } from "node:fs";
import { join } from "node:path";
import { problemOf } from "../../base/errors.js";
import { namesIn } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { readSettings, readSpecFiles } from "../../project/folder.js";
import { Diagnostics } from "../../spec/diagnostic.js";

/** A failure is a state like any other: what matters is that it differs from the state before. */
export function stampOf(read: () => unknown): string {
  try {
    return JSON.stringify(read() ?? null);
  } catch (error) {
    return problemOf(error).message;
  }
}

/** Of the files and folders directly in it. None is opened. */
export function folderStamp(folder: string, wanted: (name: string) => boolean = () => true): string {
  return stampOf(() =>
    namesIn(folder).map((name) => {
      const stats = wanted(name) ? statSync(join(folder, name), { throwIfNoEntry: false }) : undefined;
      return [name, stats?.size, stats?.ctimeMs];
    }),
  );
}

/** Of the text of dataraft.yaml and of every spec. No spec is parsed. */
export function specsStamp(root: string): string {
  return sha256(
    stampOf(() => {
      const diagnostics = new Diagnostics();
      const { settings, configuration } = readSettings(root, diagnostics);
      return [configuration.at.file, readSpecFiles(settings, diagnostics), diagnostics.list()];
    }),
  );
}
