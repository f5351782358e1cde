import { join } from "node:path";
import { projectPath } from "../base/files.js";
import type { ConversionNote } from "../conversion/notes.js";
import { convertManifest, UNFINISHED } from "../features/dbt/import.js";
import { findInitTarget } from "../features/infer/scaffold/drafts.js";
import { writeFiles } from "../features/infer/scaffold/write-project.js";
import { loadProject } from "../project/project.js";

export interface DbtImport {
  root: string;
  /** Relative to the project root. */
  created: string[];
  products: string[];
  /** False if a product, a check or a column could not be imported. */
  complete: boolean;
  notes: ConversionNote[];
  warnings: string[];
}

/**
 * Creates a project in `directory`, or adds to the one there. It replaces no file, and removes what it wrote if it
 * fails. `file` is relative to the working directory.
 */
export async function dbtImport(file: string, { directory = "." }: { directory?: string } = {}): Promise<DbtImport> {
  const target = await findInitTarget(directory, false);
  const { root, specs: folder } = target.settings;
  const { name, products, specs, unfinished, notes } = await convertManifest(file, root);
  const files = {
    name,
    specs: [...specs].map(([path, text]): [string, string] => [projectPath(root, join(folder, path)), text]),
    others: [...unfinished].map(([path, text]): [string, string] => [`${UNFINISHED}/${path}`, text]),
  };
  const { created, warnings } = await writeFiles(target, files, async () => (await loadProject(root)).close());
  return { root, created, products, complete: notes.complete, notes: notes.all, warnings };
}
