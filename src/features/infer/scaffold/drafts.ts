import { join, resolve } from "node:path";
import { DataRaftError } from "../../../base/errors.js";
import { projectPath, realPath } from "../../../base/files.js";
import type { WorkOptions } from "../../../pipeline/shared/progress.js";
import { findRoot, readSettings } from "../../../project/folder.js";
import { type LoadOptions, loadProject } from "../../../project/project.js";
import { Diagnostics } from "../../../spec/diagnostic.js";
import type { Settings } from "../../../spec/project-settings.js";
import type { ReadingOptions } from "../file-parts.js";
import type { Note } from "../notes.js";
import type { Suggestion } from "../suggestions.js";
import { SAMPLE } from "./templates.js";

export interface InitOptions extends WorkOptions, ReadingOptions {
  /** For an existing project: the environment in which the new products are checked. */
  loadOptions?: LoadOptions;
  /** Created if it does not exist. Default: the working directory. */
  directory?: string;
  /**
   * What to create products from: files or DuckDB databases, relative to the working directory, or PostgreSQL URLs.
   * Default: a sample product.
   */
  from?: readonly string[];
  /** The tables of a database, each as name or schema.name. Default: its only table. */
  table?: readonly string[];
}

export interface NewProduct {
  id: string;
  /** Relative to the project root. */
  spec: string;
  /** Absent for the sample. */
  inferred?: {
    rows: number;
    /** The columns of a composite key are separated by commas. */
    key: string | null;
    columns: { name: string; type: string; nullable: boolean }[];
    suggestions: Suggestion[];
  };
  /** What to review. */
  notes: Note[];
}

export type Draft = NewProduct & { text: string };

export interface InitTarget {
  settings: Settings;
  /** The ids of its products. Undefined if there is no project yet. */
  ids?: string[];
}

/** With `searchParents`, a project in a parent folder is used too. */
export async function findInitTarget(directory: string, searchParents: boolean): Promise<InitTarget> {
  const folder = realPath(resolve(directory));
  let root: string | undefined;
  try {
    root = findRoot(folder);
  } catch (error) {
    if (!(error instanceof DataRaftError)) throw error;
  }
  if (!root || (root !== folder && !searchParents))
    return { settings: readSettings(folder, new Diagnostics()).settings };
  const project = await loadProject(root);
  project.close();
  return { settings: project.settings, ids: project.graph.ids() };
}

export function specPath({ root, specs }: Settings, id: string): string {
  return projectPath(root, join(specs, `${id}.yaml`));
}

export function sampleDraft({ settings, ids = [] }: InitTarget): Draft {
  if (ids.length)
    throw new DataRaftError(
      "usage",
      `${settings.root} is a project already.`,
      "Add a product with `dataraft init --from FILE`.",
    );
  return { id: SAMPLE.id, spec: specPath(settings, SAMPLE.id), notes: [], text: SAMPLE.spec };
}
