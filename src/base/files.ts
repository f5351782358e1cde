import { randomBytes } from "node:crypto";
import {
  closeSync,
  createReadStream,
  createWriteStream,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { copyFile, open } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { errorCode } from "./errors.js";

export function uniqueSuffix(): string {
  return randomBytes(6).toString("hex");
}

/** The result of `read`, or undefined where its path does not exist. */
export function ifExists<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function namesIn(folder: string): string[] {
  return ifExists(() => readdirSync(folder)) ?? [];
}

/** Forces a file's bytes, or a folder's entries, to disk. */
export function sync(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Like `sync`, but does not block other work. Use it for large files. */
export async function syncAsync(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

/**
 * Creates a folder and its parents, and syncs them to disk. They are created one at a time, since Node's recursive
 * mkdir reports a full or read-only disk as a missing path.
 */
export function makeFolder(folder: string): void {
  if (ifExists(() => statSync(folder))?.isDirectory()) return;
  makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    // Another process may just have made it.
    if (errorCode(error) !== "EEXIST" || !ifExists(() => statSync(folder))?.isDirectory()) throw error;
  }
  sync(dirname(folder));
}

/** Renames a finished file or folder atomically: readers see either the old or the new one. */
export function moveIntoPlace(staged: string, path: string): void {
  sync(staged);
  renameSync(staged, path);
  sync(dirname(path));
}

/** Links `to` if a new file there would have the same file system, group and mode as `from`. Otherwise copies it. */
export async function linkOrCopy(from: string, to: string): Promise<void> {
  writeFileSync(to, "", { flag: "a" });
  const [source, target] = [statSync(from), statSync(to)];
  if (source.dev !== target.dev || source.gid !== target.gid || source.mode !== target.mode) return copyFile(from, to);
  rmSync(to);
  try {
    linkSync(from, to);
  } catch (error) {
    // Two mounts of one file system have the same device number.
    if (errorCode(error) !== "EXDEV") throw error;
    await copyFile(from, to);
  }
}

/** A hidden path next to `path`. It is on the same file system, so a rename is atomic. */
export function stagingPath(path: string, suffix = uniqueSuffix()): string {
  return join(dirname(path), `.dataraft-${suffix}.tmp`);
}

export function writeAtomically(path: string, content: string): void {
  makeFolder(dirname(path));
  const staged = stagingPath(path);
  try {
    writeFileSync(staged, content);
    moveIntoPlace(staged, path);
  } finally {
    rmSync(staged, { force: true });
  }
}

/** Unlike `copyFile`, it does not copy the permissions. */
export function copyBytes(from: string, to: string): Promise<void> {
  return pipeline(createReadStream(from, { highWaterMark: 1 << 20 }), createWriteStream(to));
}

/** The store and some files may be at a URL, which the functions below accept in place of a path. */
export function isUrl(location: string): boolean {
  return /^[a-z][\w+.-]+:\/\//i.test(location);
}

/** Resolves symbolic links, even if the last parts of the path do not exist yet. */
export function realPath(path: string): string {
  if (isUrl(path)) return path;
  // Most paths of ports do not exist, and an exception is slow.
  return (
    ifExists(() => statSync(path, { throwIfNoEntry: false }) && realpathSync.native(path)) ??
    join(realPath(dirname(path)), basename(path))
  );
}

function leadsInside(relativePath: string): boolean {
  return relativePath !== ".." && !relativePath.startsWith(`..${sep}`) && !isAbsolute(relativePath);
}

export function isInside(folder: string, path: string): boolean {
  return isUrl(folder) === isUrl(path) && leadsInside(relative(folder, path));
}

/** Makes a path inside the project relative to its root, so that records stay valid when the project is moved. */
export function projectPath(root: string, path: string): string {
  const relativePath = relative(root, path);
  return !isUrl(path) && leadsInside(relativePath) ? relativePath.replaceAll(sep, "/") : path;
}

export function resolveLocation(root: string, location: string): string {
  return isUrl(location) ? location.replace(/\/+$/, "") : resolve(root, location);
}
