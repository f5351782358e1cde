// Finds a project's root and reads its settings and spec files.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { BUILT_IN } from "../adapters/built-in.js";
import { DataRaftError } from "../base/errors.js";
import { isInside, resolveLocation } from "../base/files.js";
import type { Diagnostics, SourceFile } from "../spec/diagnostic.js";
import { noChoiceError } from "../spec/environments.js";
import { checkPlaceholders } from "../spec/placeholders.js";
import type { Settings } from "../spec/project-settings.js";
import { readAlerts } from "../spec/read-alerts.js";
import { type Configuration, type ReadOptions, readConfiguration } from "../spec/read-configuration.js";
import { parseS3Url } from "../storage/s3/url.js";
import { checkLocalPath, filledPath, withSetVariables } from "./local-paths.js";
import { folderSource, isFolder, isSqlFile, PROJECT_FILE, readFile, type SpecSource } from "./source.js";
import { ProjectSqlFiles } from "./sql-files.js";

export function isRoot(folder: string): boolean {
  return existsSync(join(folder, PROJECT_FILE)) || isFolder(join(folder, "specs"));
}

export function findRoot(start: string): string {
  if (!isFolder(start))
    throw new DataRaftError("usage", `The folder ${start} does not exist.`, "Check the path after -C.");
  for (let folder = realpathSync(start); ; folder = dirname(folder)) {
    if (isRoot(folder)) return folder;
    if (folder === dirname(folder)) break;
  }
  const remedy = "Go to a project, name one with -C, or start one with `dataraft init`.";
  throw new DataRaftError(
    "usage",
    `Neither ${resolve(start)} nor a folder above it has a dataraft.yaml or a specs folder.`,
    remedy,
  );
}

function readProjectFile(source: SpecSource, diagnostics: Diagnostics, options: ReadOptions): Configuration {
  const file = readFile(source, join(source.root, PROJECT_FILE), diagnostics);
  return readConfiguration(file ?? { path: PROJECT_FILE, text: "" }, diagnostics, options);
}

export interface ProjectSettings {
  settings: Settings;
  configuration: Configuration & { sqlFiles: ProjectSqlFiles };
  source: SpecSource;
}

export function settingsFrom(source: SpecSource, diagnostics: Diagnostics, options: ReadOptions = {}): ProjectSettings {
  const { root } = source;
  const configuration = readProjectFile(source, diagnostics, options);
  const { spec, at } = configuration;
  checkPlaceholders(at, BUILT_IN, diagnostics);
  const { chosen, defer, at: entry } = configuration.environments ?? {};
  // Alerts and catalogs get the name, and must not mistake this environment for the one that it defers to.
  const suffix = defer && !entry?.child("name") ? `-${chosen}` : "";
  let storeError = noChoiceError(configuration.environments);
  const folder = (setting: "specs" | "releases" | "scratch", defaultPath: string): string => {
    const written = spec[setting] ?? defaultPath;
    const instead = `Name a local folder${setting === "releases" ? ", or a bucket as s3://BUCKET/PREFIX" : ""}.`;
    const isBucket = setting === "releases" && parseS3Url(withSetVariables(written).replace(/\$\{\w+\}/g, "unset"));
    if (!isBucket) checkLocalPath(written, at.get(setting), instead, diagnostics);
    try {
      return resolveLocation(root, filledPath(root, setting, written));
    } catch (error) {
      // `validate` needs neither releases nor scratch, and often runs where their variables are not set.
      if (setting === "specs" || !(error instanceof DataRaftError)) diagnostics.reportError(at.get(setting), error);
      else storeError ??= error;
      return resolveLocation(root, written);
    }
  };
  const settings = {
    name: (spec.name ?? basename(root)) + suffix,
    timezone: spec.timezone ?? "UTC",
    root,
    specs: folder("specs", "specs"),
    releases: folder("releases", "releases"),
    scratch: folder("scratch", ".dataraft"),
    ignoredSql: [spec.ignore_sql ?? []].flat().map((path) => resolve(root, path)),
    storeError,
    environment: chosen === undefined ? undefined : { name: chosen },
    adapters: BUILT_IN,
    anomalies: spec.anomalies,
    cache: spec.cache,
    engine: spec.engine,
    hooks: spec.hooks,
    alerts: readAlerts(spec.alerts, at.get("alerts"), diagnostics),
    variables: configuration.variables,
    loadOptions: options,
  };
  if ([root, settings.specs, settings.releases].some((kept) => isInside(settings.scratch, kept))) {
    const message = "The scratch folder may be deleted at any time, but this one holds the project's files.";
    diagnostics.report("protected-path", at.get("scratch"), message, "Give it a folder of its own.");
  }
  // Excluding the folder itself lists no files, and only tells whether the folder exists.
  if (spec.specs && !diagnostics.attempt(at.get("specs"), () => source.list(settings.specs, settings.specs))) {
    const remedy = "Correct the path, which starts from the project's root.";
    diagnostics.report("invalid-path", at.get("specs"), `The folder ${spec.specs} does not exist.`, remedy);
  }
  const sqlFiles = new ProjectSqlFiles(source, settings, diagnostics);
  return { settings, configuration: { ...configuration, sqlFiles }, source };
}

/** Reads from the disk. Throws if dataraft.yaml is unreadable, or if `specs` needs a variable that is not set. */
export function readSettings(root: string, diagnostics: Diagnostics, options?: ReadOptions): ProjectSettings {
  const read = settingsFrom(folderSource(root), diagnostics, options);
  diagnostics.throwIfCheckFailed();
  return read;
}

/** Every .yaml and .yml file below the specs folder, except hidden ones. An unreadable file is undefined. */
export function readSpecFiles(
  { root, specs, releases }: Settings,
  diagnostics: Diagnostics,
  source = folderSource(root),
): (SourceFile | undefined)[] {
  const at = { file: { path: PROJECT_FILE, text: "" }, start: 0, end: 0 };
  const paths = diagnostics.attempt(at, () => source.list(specs, releases) ?? []);
  const specPaths = paths?.filter((path) => path !== join(root, PROJECT_FILE) && !isSqlFile(path));
  return specPaths?.map((path) => readFile(source, path, diagnostics)) ?? [undefined];
}
