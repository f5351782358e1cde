// Reads the specs from a git commit.

import { execFileSync } from "node:child_process";
import { relative, resolve } from "node:path";
import { DataRaftError, errorCode } from "../base/errors.js";
import { sqlOf } from "../graph/dependencies.js";
import type { Definition } from "../spec/definitions.js";
import { Diagnostics } from "../spec/diagnostic.js";
import { readSpecs } from "../spec/read-specs.js";
import { Macros } from "../sql/macros.js";
import { readSpecFiles, settingsFrom } from "./folder.js";
import { recordMacros } from "./macros.js";
import type { Project } from "./project.js";
import { isSpecFile, type SpecSource, withoutIgnoredSql } from "./source.js";

function git(root: string, args: string[], input?: string): Buffer {
  try {
    return execFileSync("git", ["--literal-pathspecs", ...args], {
      cwd: root,
      input,
      maxBuffer: 1 << 28,
      stdio: "pipe",
    });
  } catch (error) {
    if (errorCode(error) === "ENOENT")
      throw new DataRaftError("unavailable", "git is not installed.", "Install it: --against and changed: need it.");
    const reason = String((error as { stderr?: Buffer }).stderr)
      .replace(/^fatal: /, "")
      .split("\n")[0];
    throw new DataRaftError(
      "usage",
      `git cannot read that commit: ${reason}`,
      "Name a branch, tag or commit of the project's repository. A shallow clone may need to fetch it first.",
    );
  }
}

/** The project in `root` as it was at a commit. */
export function gitSource(root: string, ref: string): SpecSource {
  const loaded = new Map<string, Buffer>();
  /** Loads the wanted files at or below `path` with two git calls. Undefined if the commit has nothing there. */
  const load = (path: string, isWanted: (file: string) => boolean): string[] | undefined => {
    const tree = git(root, ["ls-tree", "-r", "-z", "--end-of-options", ref, relative(root, path) || "."]).toString();
    const blobs = tree.split("\0").flatMap((entry) => {
      const [, hash, name] = /^100\d+ blob (\w+)\t(.*)$/s.exec(entry) ?? [];
      return hash && name && isWanted(resolve(root, name)) ? { hash, file: resolve(root, name) } : [];
    });
    const contents = git(root, ["cat-file", "--batch=%(objectsize)"], blobs.map(({ hash }) => `${hash}\n`).join(""));
    let offset = 0;
    for (const { file } of blobs) {
      const start = contents.indexOf("\n", offset) + 1;
      const end = start + Number(contents.toString("latin1", offset, start));
      loaded.set(file, contents.subarray(start, end));
      offset = end + 1;
    }
    return tree ? blobs.map(({ file }) => file) : undefined;
  };
  return {
    root,
    list: (folder, excluded) => load(folder, (file) => isSpecFile(file, folder, excluded)),
    read(path) {
      if (!loaded.has(path)) load(path, (file) => file === path);
      const bytes = loaded.get(path);
      return bytes && { size: bytes.length, bytes: () => bytes };
    },
  };
}

export function definitionsAt(
  { settings: { root, loadOptions, ignoredSql }, shapes }: Project,
  ref: string,
): Map<string, Definition> {
  // The commit may be older than the setting ignore_sql.
  const [source, diagnostics] = [withoutIgnoredSql(gitSource(root, ref), ignoredSql), new Diagnostics()];
  const { settings, configuration } = settingsFrom(source, diagnostics, { ...loadOptions, isEarlier: true });
  const { products, macros } = readSpecs(
    readSpecFiles(settings, diagnostics, source),
    configuration,
    shapes,
    diagnostics,
  );
  diagnostics.throwIfCheckFailed();
  const [problem] = diagnostics.list();
  // An unreadable spec might hold the contract that the change breaks, so it cannot be skipped.
  if (problem && (!products.complete || products.values().length < products.ids().length)) {
    throw new DataRaftError(
      "usage",
      `The specs at ${ref} cannot be read: ${problem.file}:${problem.line}: ${problem.message}`,
      "Compare with a commit whose specs are valid.",
    );
  }
  const expander = new Macros(macros);
  for (const sql of macros.length ? products.values().flatMap(sqlOf) : []) expander.expand(sql, diagnostics);
  recordMacros(products.values(), []);
  return new Map(products.values().map(({ id, definition }) => [id, definition]));
}
