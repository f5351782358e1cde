import { join, resolve } from "node:path";
import { DataRaftError } from "../../../base/errors.js";
import { projectPath, realPath } from "../../../base/files.js";
import { foldName } from "../../../base/words.js";
import type { WorkOptions } from "../../../pipeline/shared/progress.js";
import { withReader } from "../../../pipeline/shared/read-only.js";
import { findRoot, readSettings } from "../../../project/folder.js";
import { loadProject } from "../../../project/project.js";
import type { Settings } from "../../../spec/definitions.js";
import { Diagnostics } from "../../../spec/diagnostic.js";
import { givenFile } from "../../../storage/local/given-file.js";
import { typeName } from "../../../types/column-type.js";
import { infer } from "../infer.js";
import { productId } from "../names.js";
import { type Note, notesOf } from "../notes.js";
import { sourcePath } from "./source-path.js";
import { specText } from "./spec-text.js";
import { SAMPLE } from "./templates.js";

export interface InitOptions extends WorkOptions {
  /** Created if it does not exist. Default: the working directory. */
  directory?: string;
  /** Files to create products from, relative to the working directory. Default: a sample product. */
  from?: readonly string[];
  encoding?: string;
}

export interface NewProduct {
  id: string;
  /** Relative to the project root. */
  spec: string;
  /** Absent for the sample. */
  inferred?: { rows: number; key: string | null; columns: { name: string; type: string; nullable: boolean }[] };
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

function specPath({ root, specs }: Settings, id: string): string {
  return projectPath(root, join(specs, `${id}.yaml`));
}

export async function inferDrafts(
  from: readonly string[],
  { settings, ids = [] }: InitTarget,
  options: InitOptions,
): Promise<Draft[]> {
  const files = from.map(givenFile);
  const owners = new Map(ids.map((id) => [foldName(id), "the project has one of that name"]));
  for (const { path, name } of files) {
    const id = productId(path);
    const owner = owners.get(id);
    if (owner)
      throw new DataRaftError(
        "usage",
        `${name} would make the product ${id}, but ${owner}.`,
        "Rename the file, or leave it out.",
      );
    owners.set(id, `so would ${name}`);
  }
  const drafts: Draft[] = [];
  for (const file of files) {
    const [id, source] = [productId(file.path), sourcePath(settings.root, file)];
    options.onProgress?.({ type: "step", product: id, doing: `analysing ${file.name}` });
    const inference = await withReader(settings, [file.path], options, ({ engine, scratch }) =>
      infer(file, options.encoding, {
        engine,
        scratchFile: scratch.file,
        signal: options.signal,
        timezone: settings.timezone,
      }),
    );
    if (inference.ragged) throw inference.ragged;
    const notes = notesOf(inference);
    if (source.includes("*"))
      notes.unshift({
        columns: [],
        message: `The path ${source} is a glob: it will read any other file that matches too.`,
      });
    const columns = inference.columns.map(({ name, type, nullable }) => ({ name, type: typeName(type), nullable }));
    const inferred = { rows: inference.rows, key: inference.key ?? null, columns };
    drafts.push({ id, spec: specPath(settings, id), inferred, notes, text: specText(id, source, inference, notes) });
  }
  return drafts;
}

export function sampleDraft({ settings, ids = [] }: InitTarget, { encoding }: InitOptions): Draft {
  if (encoding)
    throw new DataRaftError(
      "usage",
      "--encoding applies only to the files given with --from.",
      "Add --from FILE, or leave it out.",
    );
  if (ids.length)
    throw new DataRaftError(
      "usage",
      `${settings.root} is a project already.`,
      "Add a product with `dataraft init --from FILE`.",
    );
  return { id: SAMPLE.id, spec: specPath(settings, SAMPLE.id), notes: [], text: SAMPLE.spec };
}
