// Checks settings that name a local file or folder. A URL there would silently become a folder with a strange name.

import { DataRaftError } from "../base/errors.js";
import { resolveLocation } from "../base/files.js";
import { registerSecretFolder } from "../base/secrets.js";
import type { EngineRules } from "../engines/rules.js";
import { inputsOf } from "../graph/dependencies.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { Endpoint, hasFileSettings } from "../spec/endpoint.js";
import type { Place } from "../spec/place.js";
import type { Settings } from "../spec/project-settings.js";
import type { Configuration } from "../spec/read-configuration.js";
import type { Specs } from "../spec/read-specs.js";
import { isRemote } from "../spec/remote-file.js";
import { isS3Url } from "../storage/s3/url.js";

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

/** Matches a URL, even with normalised slashes, and names that DuckDB does not treat as files. */
const URL_START = /^([a-z][\w+.-]+:)+[\\/]|^(md|motherduck|ducklake|sqlite|postgres|mysql):|^:memory:/i;

/** Refuses a URL where a command-line option needs a local path. */
export function refuseUrl(path: string, option: string): void {
  if (URL_START.test(path))
    throw new DataRaftError(
      "usage",
      `${option} takes a local path, not a URL.`,
      "Write to a local file, and upload that.",
    );
}

/** An unset or empty variable stays as it is written. */
export function withSetVariables(text: string): string {
  return text.replace(VARIABLE, (written, name: string) => process.env[name] || written);
}

function checkBareVariables(path: string, at: Place, diagnostics: Diagnostics): void {
  const [, bare] = /(?:^|\/)\$([A-Z_][A-Z\d_]*(?=$|[/.])|business_date\b)/.exec(path) ?? [];
  if (!bare) return;
  const remedy = `Write ${bare === "business_date" ? "" : "$"}{${bare}}.`;
  diagnostics.report("invalid-placeholder", at, `$${bare} is not filled in.`, remedy);
}

/** `instead` is the remedy for a URL. The values of variables are checked too, if they are set. */
export function checkLocalPath(path: string, at: Place, instead: string, diagnostics: Diagnostics): void {
  const filled = withSetVariables(path);
  if (URL_START.test(filled)) {
    const subject = URL_START.test(path) ? "This" : "With its variables filled in, this";
    diagnostics.report("invalid-path", at, `${subject} is a URL, but only a local path is supported here.`, instead);
  } else if (/^~($|\/)/.test(filled))
    diagnostics.report("invalid-path", at, "~ is not expanded in a path.", "Write ${HOME} instead.");
  else checkBareVariables(path, at, diagnostics);
}

/** A path in dataraft.yaml, with its variables filled in. `setting` is its key. */
export function filledPath(root: string, setting: string, written: string): string {
  for (const { 1: name = "", index } of written.matchAll(VARIABLE)) {
    if (!process.env[name])
      throw new DataRaftError(
        "unavailable",
        `The environment variable ${name} is not set, and ${setting} in dataraft.yaml needs it.`,
        "Set it for this command. Note that cron sets almost no variables.",
      );
    // The whole folder is hidden, not the value alone: a value such as `prod` is also part of other names.
    const folder = written.slice(0, `${written}/`.indexOf("/", index));
    registerSecretFolder(resolveLocation(root, withSetVariables(folder)), folder);
  }
  return withSetVariables(written);
}

/** Checks the file paths of inputs, targets, catalogs, tests and the engine. */
export function checkFilePaths(
  { root, adapters, catalogs = [] }: Settings,
  configuration: Configuration,
  { products, tests }: Specs,
  { localFiles = {} }: EngineRules,
  diagnostics: Diagnostics,
): void {
  const download = "Download the file first, or mount its storage as a folder. For a JSON API, use the http source.";
  const upload = "Write to a local folder and upload from there in a hook, or mount the storage as a folder.";
  const check = (endpoint: Endpoint, at: Place, instead: string): void => {
    const { place, isFile } = endpoint.describe(root);
    // A variable may put a file or a Delta table in a bucket.
    const [filled, takesUrls] = [withSetVariables(place), hasFileSettings(endpoint.adapter)];
    if (takesUrls ? isRemote(filled) : endpoint.name === "delta" && isS3Url(filled))
      checkBareVariables(place, at.get(endpoint.name), diagnostics);
    else if (isFile) {
      const remedy = takesUrls ? `A file may also be at s3:// or sftp://. ${instead}` : instead;
      checkLocalPath(place, at.get(endpoint.name), remedy, diagnostics);
    }
  };
  for (const product of products.values()) {
    for (const input of inputsOf(product)) if (input.kind === "data") check(input.from, input.at, download);
    for (const [index, { target }] of product.ports.entries())
      if (target) check(new Endpoint(adapters, "target", target), product.at.get("outputs", index, "target"), upload);
  }
  for (const [index, spec] of catalogs.entries()) {
    const catalog = new Endpoint(adapters, "catalog", spec);
    // A catalog that takes both URLs and files has a better message of its own.
    if (!catalog.adapter?.catalog?.check?.(spec).length)
      check(catalog, configuration.at.get("catalogs", index), upload);
  }
  const save = "Save the file in the project, and give its path.";
  for (const { given, at } of tests)
    for (const entry of given)
      if ("file" in entry) checkLocalPath(entry.file, at.get("given", entry.name, "file"), save, diagnostics);
  for (const [key, path] of Object.entries(localFiles))
    if (path) checkLocalPath(path, configuration.at.get("engine", key), save, diagnostics);
}
