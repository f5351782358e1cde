// Loads a project for a command, which needs valid specs: any diagnostic is thrown. No data is read.

import { decide, type PolicyDecision } from "../governance/policy.js";
import { Diagnostics } from "../spec/diagnostic.js";
import type { LoadOptions, Settings } from "../spec/project-settings.js";
import { withAdapters } from "./adapters.js";
import type { Project } from "./analyse.js";
import { validProject } from "./broken-tests.js";
import { checkStores } from "./environments.js";
import { findRoot, type ProjectSettings, readSettings, settingsFrom } from "./folder.js";
import type { Session } from "./session.js";
import { folderSource } from "./source.js";

export type { LoadOptions, Project };

function validSettings(directory: string, options?: LoadOptions): ProjectSettings {
  const diagnostics = new Diagnostics();
  const read = readSettings(findRoot(directory), diagnostics, options);
  checkStores(read, diagnostics);
  diagnostics.throwIfAny();
  return read;
}

/** Reads the settings for their folder paths, without loading the project's own adapters. */
export function loadFolders(directory = ".", options?: LoadOptions): Settings {
  return validSettings(directory, options).settings;
}

/** Works even if the specs or an adapter are broken. */
export async function loadSettings(directory = ".", options?: LoadOptions): Promise<Settings> {
  const { settings, configuration } = validSettings(directory, options);
  return (await withAdapters(settings, configuration, new Diagnostics())).settings;
}

/** For hooks and alerts: reads the settings even if dataraft.yaml has problems. Undefined if there is no project. */
export function loadDespiteProblems(directory: string, options?: LoadOptions): Settings | undefined {
  try {
    return settingsFrom(folderSource(findRoot(directory)), new Diagnostics(), options).settings;
  } catch {
    return undefined;
  }
}

/** The names of the project's environments. Problems in dataraft.yaml are left for `loadProject` to report. */
export function environmentNames(directory = "."): string[] {
  return settingsFrom(folderSource(findRoot(directory)), new Diagnostics()).configuration.environments?.names ?? [];
}

export async function loadProject(directory = ".", options?: LoadOptions): Promise<Project> {
  return loadInSession(directory, options);
}

/** The project can be used until the session loads another, or is closed. */
export async function loadInSession(directory = ".", options?: LoadOptions, session?: Session): Promise<Project> {
  return validProject(folderSource(findRoot(directory)), options, session);
}

export function decidePolicies(
  project: Project,
  id: string,
  events: readonly PolicyDecision["when"][],
): PolicyDecision[] {
  return events.flatMap((when) => decide(project.graph.product(id), when, project.judgeSchema, new Date()));
}
