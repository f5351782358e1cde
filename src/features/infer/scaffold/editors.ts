// Points editors to the JSON Schemas, with paths that work in any clone of the project.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import { ifExists, namesIn, projectPath, writeAtomically } from "../../../base/files.js";
import { loadFolders } from "../../../project/project.js";
import type { Settings } from "../../../spec/project-settings.js";
import { NewFiles } from "./new-files.js";

const INSTALLED = "node_modules/dataraft/schemas";
const COPY = ".dataraft-schemas";
const VS_CODE = ".vscode/settings.json";

export interface EditorFiles {
  /** The files that do not exist yet, by their path relative to the project root. */
  files: Map<string, string>;
  warnings: string[];
}

export interface EditorSetup {
  root: string;
  /** Relative to the project root. */
  created: string[];
  updated: string[];
  warnings: string[];
}

/** A local install keeps its schemas up to date. A global install has no portable path, so they are copied. */
function schemaFolder(root: string): string {
  return !existsSync(join(root, COPY)) && existsSync(join(root, INSTALLED)) ? INSTALLED : COPY;
}

export function hasEditorSchemas(root: string): boolean {
  return existsSync(join(root, schemaFolder(root)));
}

/** The comment that assigns a schema to the document below it. yaml-language-server resolves the path from the file. */
export function modeline(root: string, file: string, schema: "spec" | "project"): string {
  const path = relative(dirname(resolve(root, file)), join(root, schemaFolder(root), `${schema}.json`));
  return `# yaml-language-server: $schema=${path.startsWith("..") ? "" : "./"}${path.replaceAll(sep, "/")}\n`;
}

function schemaCopies(root: string): [name: string, text: string][] {
  if (schemaFolder(root) !== COPY) return [];
  const folder = join(dirname(createRequire(import.meta.url).resolve("dataraft/package.json")), "schemas");
  return namesIn(folder).map((name) => [`${COPY}/${name}`, readFileSync(join(folder, name), "utf8")]);
}

/** A modeline covers one document. VS Code's setting covers every document of every spec, new ones too. */
export function editorFiles({ root, specs }: Settings): EditorFiles {
  const folder = `./${schemaFolder(root)}`;
  const below = specs === root ? "" : `${projectPath(root, specs)}/`;
  const schemas = {
    [`${folder}/spec.json`]: [`${below}**/*.yaml`, `${below}**/*.yml`, ...(below ? [] : ["!dataraft.yaml"])],
    [`${folder}/project.json`]: ["dataraft.yaml"],
  };
  const wanted: [string, string][] = [
    ...schemaCopies(root),
    [VS_CODE, `${JSON.stringify({ "yaml.schemas": schemas }, null, 2)}\n`],
  ];
  const lacksThem = ifExists(() => !readFileSync(join(root, VS_CODE), "utf8").includes(`${folder}/spec.json`));
  return {
    files: new Map(wanted.filter(([name]) => !existsSync(join(root, name)))),
    warnings: lacksThem ? [`${VS_CODE} was left as it is. Add to it: "yaml.schemas": ${JSON.stringify(schemas)}`] : [],
  };
}

/** Lists the copied schemas as one folder. */
export function collapseSchemaFiles(names: Iterable<string>): string[] {
  return [...new Set([...names].map((name) => (name.startsWith(`${COPY}/`) ? `${COPY}/` : name)))];
}

/** Sets up editors for an existing project. It replaces no file except the copied schemas. */
export function setUpEditors(directory?: string): EditorSetup {
  const settings = loadFolders(directory);
  const { root } = settings;
  const { files, warnings } = editorFiles(settings);
  const stale = schemaCopies(root).filter(([name, text]) =>
    ifExists(() => readFileSync(join(root, name), "utf8") !== text),
  );
  const made = new NewFiles();
  for (const [name, text] of files) made.write(join(root, name), text);
  for (const [name, text] of stale) writeAtomically(join(root, name), text);
  return {
    root,
    created: collapseSchemaFiles(files.keys()),
    updated: collapseSchemaFiles(stale.map(([name]) => name)),
    warnings,
  };
}
