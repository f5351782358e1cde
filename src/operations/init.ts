// Starts a project, or adds to one a product for each of some files.
import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { DataRaftError, present } from "../base/errors.js";
import { ifExists, projectPath, realPath } from "../base/files.js";
import { fold, list } from "../base/words.js";
import { findRoot, readSettings } from "../project/folder.js";
import { loadProject } from "../project/project.js";
import { typeName } from "../spec/column-type.js";
import type { Settings } from "../spec/definitions.js";
import { Diagnostics } from "../spec/diagnostic.js";
import type { RunReport } from "../store/records.js";
import type { WorkOptions } from "./events.js";
import { givenFile } from "./inference/given-file.js";
import { infer } from "./inference/infer.js";
import { productId } from "./inference/names.js";
import { type Note, notesOf } from "./inference/notes.js";
import { withReader } from "./reading.js";
import { run } from "./run.js";
import { isWired, modeline, summarised, wiring } from "./starting/editors.js";
import { NewFiles } from "./starting/new-files.js";
import { sourcePath } from "./starting/source-path.js";
import { specText } from "./starting/spec-text.js";
import { configuration, IGNORED, SAMPLE } from "./starting/templates.js";

export interface InitOptions extends WorkOptions {
  /** Made if need be. Default: the working folder. */
  directory?: string;
  /** Files to make products of. Paths start from the working folder. Without any, the project gets a sample. */
  from?: readonly string[];
  encoding?: string;
}

export interface NewProduct {
  id: string;
  /** From the root. */
  spec: string;
  /** Absent for the sample. */
  inferred?: { rows: number; key: string | null; columns: { name: string; type: string; nullable: boolean }[] };
  /** What to review. */
  notes: Note[];
}

export interface InitResult {
  root: string;
  /** From the root. */
  created: string[];
  products: NewProduct[];
  warnings: string[];
  /** The run that checked the new products. */
  run: RunReport;
}

type Draft = NewProduct & { text: string };

interface Site {
  settings: Settings;
  /** The products that it has. Undefined where there is no project yet. */
  ids?: string[];
}

/** `climbs`: a project above the folder counts too. */
async function siteAt(directory: string, climbs: boolean): Promise<Site> {
  const folder = realPath(resolve(directory));
  let root: string | undefined;
  try {
    root = findRoot(folder);
  } catch (error) {
    if (!(error instanceof DataRaftError)) throw error;
  }
  if (!root || (root !== folder && !climbs)) return { settings: readSettings(folder, new Diagnostics()).settings };
  const project = await loadProject(root);
  project.close();
  return { settings: project.settings, ids: project.graph.ids() };
}

function specPath({ root, specs }: Settings, id: string): string {
  return projectPath(root, join(specs, `${id}.yaml`));
}

async function draftsOf(from: readonly string[], { settings, ids = [] }: Site, options: InitOptions): Promise<Draft[]> {
  const files = from.map(givenFile);
  const owners = new Map(ids.map((id) => [fold(id), "the project has one of that name"]));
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
    options.onProgress?.({ type: "step", product: id, doing: `studying ${file.name}` });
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

function sampleDraft({ settings, ids = [] }: Site, { encoding }: InitOptions): Draft {
  if (encoding)
    throw new DataRaftError(
      "usage",
      "--encoding is that of the files after --from.",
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

/** Throws unless each product has every row that was studied. One that only a policy stops is the user's to finish. */
async function check(root: string, drafts: readonly Draft[], options: WorkOptions): Promise<RunReport> {
  const project = await loadProject(root);
  const report = await run(project, { ...options, select: drafts.map(({ id }) => id) }).finally(() => project.close());
  const error = report.error ?? report.products.find((product) => product.error)?.error;
  if (error) throw new DataRaftError(error.kind, error.message, error.remedy);
  for (const { id, inferred } of drafts) {
    const { rows, validation, checks } = present(report.products.find((product) => product.id === id));
    if (validation === "unvalidated" || rows === (inferred?.rows ?? rows)) continue;
    const cause =
      checks.find(({ message }) => message)?.message ?? "It reads another number of rows than were studied.";
    const remedy = "If the file was still being written, try again. Otherwise write its spec by hand.";
    throw new DataRaftError(
      "refused",
      `The spec inferred for ${id} does not fit its file, so it was not kept. ${cause}`,
      remedy,
    );
  }
  return report;
}

function ignoreWarnings(root: string): string[] {
  const lines = ifExists(() => readFileSync(join(root, ".gitignore"), "utf8").split(/\r?\n/));
  const bare = (line: string): string => line.trim().replace(/^\/|\/\*?$/g, "");
  const absent = IGNORED.filter((wanted) => lines && !lines.some((line) => bare(line) === bare(wanted)));
  return absent.length ? [`.gitignore was left as it is. Add ${list(absent)} to it.`] : [];
}

/** It replaces no file, and where it fails it takes back what it wrote. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  const { directory = ".", from = [] } = options;
  const site = await siteAt(directory, from.length > 0);
  const { root, releases, scratch } = site.settings;
  const drafts = from.length ? await draftsOf(from, site, options) : [sampleDraft(site, options)];
  const isNew = !site.ids?.length;
  const frame: [string, string][] = [
    ["dataraft.yaml", modeline(root, "dataraft.yaml", "project") + configuration(basename(root) || "project")],
    [".gitignore", `${IGNORED.join("\n")}\n`],
  ];
  const files = new Map(frame.filter(([name]) => isNew && !existsSync(join(root, name))));
  if (!from.length) files.set(SAMPLE.file, SAMPLE.rows);
  for (const { spec, text } of drafts)
    files.set(spec, (isNew || isWired(root) ? modeline(root, spec, "spec") : "") + text);
  const editors = isNew ? wiring(site.settings) : undefined;
  for (const [name, text] of editors?.files ?? []) files.set(name, text);
  const taken = [...files.keys()].find((name) => existsSync(resolve(root, name)));
  if (taken)
    throw new DataRaftError(
      "usage",
      `${taken} exists already, and init replaces no file.`,
      "Move it, or choose another folder with -C.",
    );

  const warnings = editors ? [...ignoreWarnings(root), ...editors.warnings] : [];
  const made = new NewFiles();
  try {
    for (const [name, text] of files) made.write(resolve(root, name), text);
    for (const folder of [releases, scratch]) made.expect(folder);
    const report = await check(root, drafts, options);
    return {
      root,
      created: summarised(files.keys()),
      products: drafts.map(({ text, ...product }) => product),
      warnings,
      run: report,
    };
  } catch (error) {
    made.undo();
    throw error;
  }
}
