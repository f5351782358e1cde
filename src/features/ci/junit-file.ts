// Checks that the --junit file does not overwrite anything that the project needs.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { DataRaftError } from "../../base/errors.js";
import { ifExists, realPath } from "../../base/files.js";
import { refuseUrl } from "../../project/local-paths.js";
import type { Project } from "../../project/project.js";
import { ProtectedPaths } from "../../project/protected-paths.js";
import { pathPattern } from "../../spec/path-template.js";
import type { Settings } from "../../spec/project-settings.js";

/** The loaded project, or only its settings, or nothing, depending on how far loading got. */
export type ProjectState = Project | { settings?: Settings };

function conflictInProject(
  { settings, graph, tests }: Project,
  path: string,
  others: readonly string[],
): string | undefined {
  const products = graph.ids().map((id) => graph.product(id));
  const matchesAny = (base: string, templates: readonly string[]): boolean =>
    templates.some((template) => pathPattern(realPath(resolve(base, template)), true).test(path));
  if (matchesAny(process.cwd(), others)) return "another file of this command";
  const testInputs = tests.flatMap(({ given }) => given.flatMap((entry) => ("file" in entry ? entry.file : [])));
  if (matchesAny(settings.root, testInputs)) return "an input of a test";
  const allPorts = products.flatMap(({ ports }) => ports);
  const targets = allPorts.flatMap(({ target }) => (typeof target?.file === "string" ? target.file : []));
  if (matchesAny(settings.root, targets)) return "the target of a port";
  return new ProtectedPaths(settings, products).reason(path);
}

function conflictAt(known: ProjectState, path: string, others: readonly string[]): string | undefined {
  const stats = ifExists(() => statSync(path));
  if (/\.ya?ml$/i.test(path)) return "named like a spec";
  // The report is renamed into place, which would replace a device or a pipe.
  if (stats && !stats.isFile() && !stats.isDirectory()) return "not a regular file";
  if ("graph" in known) return conflictInProject(known, path, others);
  if (stats?.isFile() && stats.size && !/\.xml$/i.test(path))
    return "possibly an input (the specs do not load, so this cannot be checked)";
  return known.settings && new ProtectedPaths(known.settings, []).reason(path);
}

/** Returns the absolute path, or throws. `file` and the command's `others` are relative to the working directory. */
export function junitPath(known: ProjectState, file: string, others: readonly string[] = []): string {
  if (!file || file === "-")
    throw new DataRaftError("usage", "--junit needs a file.", "Name one, such as reports/junit.xml.");
  refuseUrl(file, "--junit");
  const path = realPath(resolve(file));
  const reason = conflictAt(known, path, others);
  if (reason)
    throw new DataRaftError("usage", `${file} is ${reason}.`, "Give --junit another path, such as reports/junit.xml.");
  return path;
}
