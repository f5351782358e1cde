// Loads a project for a command, which needs valid specs: any diagnostic is thrown. No data is read.

import { decide, type PolicyDecision } from "../governance/policy.js";
import type { Settings } from "../spec/definitions.js";
import { Diagnostics } from "../spec/diagnostic.js";
import { withAdapters } from "./adapters.js";
import { analyse, type Project } from "./analyse.js";
import { findRoot, type ProjectSettings, readSettings, settingsFrom } from "./folder.js";
import { folderSource } from "./source.js";

export type { Project };

function validSettings(directory: string): ProjectSettings {
  const diagnostics = new Diagnostics();
  const read = readSettings(findRoot(directory), diagnostics);
  diagnostics.throwIfAny();
  return read;
}

/** Reads the settings for their folder paths, without loading the project's own adapters. */
export function loadFolders(directory = "."): Settings {
  return validSettings(directory).settings;
}

/** Works even if the specs or an adapter are broken. */
export async function loadSettings(directory = "."): Promise<Settings> {
  const { settings, configuration } = validSettings(directory);
  return (await withAdapters(settings, configuration, new Diagnostics())).settings;
}

/** For hooks and alerts: reads the settings even if dataraft.yaml has problems. Undefined if there is no project. */
export function loadDespiteProblems(directory: string): Settings | undefined {
  try {
    return settingsFrom(folderSource(findRoot(directory)), new Diagnostics()).settings;
  } catch {
    return undefined;
  }
}

export async function loadProject(directory = "."): Promise<Project> {
  const diagnostics = new Diagnostics();
  const { project } = await analyse(folderSource(findRoot(directory)), diagnostics);
  if (diagnostics.size) project.close();
  diagnostics.throwIfAny();
  return project;
}

export function decidePolicies(
  project: Project,
  id: string,
  events: readonly PolicyDecision["when"][],
): PolicyDecision[] {
  return events.flatMap((when) => decide(project.graph.product(id), when, project.judgeSchema, new Date()));
}
