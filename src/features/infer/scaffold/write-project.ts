// Writes drafted specs and the other files of a project, then checks them with a dry run.
import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { assertPresent, DataRaftError } from "../../../base/errors.js";
import { ifExists } from "../../../base/files.js";
import { list } from "../../../base/words.js";
import { select } from "../../../graph/selectors.js";
import { dryRun } from "../../../pipeline/dry-run.js";
import { loadProject } from "../../../project/project.js";
import type { RunReport } from "../../../store/records/run-report.js";
import type { Draft, InitOptions, InitTarget, NewProduct } from "./drafts.js";
import { collapseSchemaFiles, editorFiles, hasEditorSchemas, modeline } from "./editors.js";
import { NewFiles } from "./new-files.js";
import { configuration, IGNORED, SAMPLE } from "./templates.js";

export interface InitResult {
  root: string;
  /** Relative to the project root. */
  created: string[];
  products: NewProduct[];
  warnings: string[];
  /** The run that checked the new products. */
  run: RunReport;
}

/** Throws unless each product reads every row that inference saw. A block by a policy is left to the user. */
async function checkDrafts(root: string, drafts: readonly Draft[], options: InitOptions): Promise<RunReport> {
  const ids = drafts.map(({ id }) => id);
  const project = await loadProject(root, options.loadOptions);
  const report = await dryRun(project, select(project.graph, ids), { ...options, select: ids }).finally(() =>
    project.close(),
  );
  const error = report.error ?? report.products.find((product) => product.error)?.error;
  if (error) throw new DataRaftError(error.kind, error.message, error.remedy);
  for (const { id, inferred } of drafts) {
    const { rows, validation, checks } = assertPresent(report.products.find((product) => product.id === id));
    if (validation === "unvalidated" || rows === (inferred?.rows ?? rows)) continue;
    const cause =
      checks.find(({ message }) => message)?.message ?? "It reads a different number of rows than inference found.";
    const remedy = "If the file was still being written, try again. Otherwise write its spec by hand.";
    throw new DataRaftError(
      "refused",
      `The spec inferred for ${id} does not fit its file, so it was not kept. ${cause}`,
      remedy,
    );
  }
  return report;
}

function gitignoreWarnings(root: string): string[] {
  const lines = ifExists(() => readFileSync(join(root, ".gitignore"), "utf8").split(/\r?\n/));
  const bare = (line: string): string => line.trim().replace(/^\/|\/\*?$/g, "");
  const absent = IGNORED.filter((wanted) => lines && !lines.some((line) => bare(line) === bare(wanted)));
  return absent.length ? [`.gitignore was left as it is. Add ${list(absent)} to it.`] : [];
}

/** Each file is its path from the project's root, and its text. */
interface ProjectFiles {
  /** The name of a new project. Default: its folder's. */
  name?: string;
  specs: [string, string][];
  others: [string, string][];
}

/** Writes the files, and those that a new project needs. If `check` throws, they are removed again. */
export async function writeFiles<T>(
  target: InitTarget,
  { name: projectName, specs, others }: ProjectFiles,
  check: () => Promise<T>,
): Promise<{ created: string[]; warnings: string[]; checked: T }> {
  const { root, releases, scratch } = target.settings;
  const isNew = !target.ids?.length;
  const projectFiles: [string, string][] = [
    [
      "dataraft.yaml",
      modeline(root, "dataraft.yaml", "project") + configuration(projectName || basename(root) || "project"),
    ],
    [".gitignore", `${[...IGNORED, "/releases-*/"].join("\n")}\n`],
  ];
  const files = new Map(projectFiles.filter(([name]) => isNew && !existsSync(join(root, name))));
  for (const [name, text] of others) files.set(name, text);
  const hasSchemas = isNew || hasEditorSchemas(root);
  for (const [spec, text] of specs)
    files.set(spec, (hasSchemas && spec.endsWith(".yaml") ? modeline(root, spec, "spec") : "") + text);
  const editors = isNew ? editorFiles(target.settings) : undefined;
  for (const [name, text] of editors?.files ?? []) files.set(name, text);
  const taken = [...files.keys()].find((name) => existsSync(resolve(root, name)));
  if (taken)
    throw new DataRaftError(
      "usage",
      `${taken} exists already, and no file is replaced.`,
      "Move it, or choose another folder with -C.",
    );

  const warnings = editors ? [...gitignoreWarnings(root), ...editors.warnings] : [];
  const made = new NewFiles();
  try {
    for (const [name, text] of files) made.write(resolve(root, name), text);
    for (const folder of [releases, scratch]) made.expect(folder);
    return { created: collapseSchemaFiles(files.keys()), warnings, checked: await check() };
  } catch (error) {
    made.undo();
    throw error;
  }
}

export async function writeProject(
  target: InitTarget,
  drafts: readonly Draft[],
  options: InitOptions,
): Promise<InitResult> {
  const { root } = target.settings;
  const files: ProjectFiles = {
    specs: drafts.map(({ spec, text }) => [spec, text]),
    others: options.from?.length ? [] : [[SAMPLE.file, SAMPLE.rows]],
  };
  const { created, warnings, checked } = await writeFiles(target, files, () => checkDrafts(root, drafts, options));
  return { root, created, products: drafts.map(({ text, ...product }) => product), warnings, run: checked };
}
