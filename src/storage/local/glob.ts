// Finds the files that match a path or a glob, each once. Glob libraries silently skip broken links, which would lose
// rows, so the folders are walked here.
import { type BigIntStats, lstatSync, realpathSync, statSync } from "node:fs";
import { join, parse, resolve, sep } from "node:path";
import { errorCode, unavailable } from "../../base/errors.js";
import { ifExists, namesIn } from "../../base/files.js";
import { escapeRegExp } from "../../base/quote.js";
import { withoutSecrets } from "../../base/secrets.js";

/** For a symbolic link, the stats are those of its target. A broken link has its own stats. */
export type Match = [path: string, stats: BigIntStats];

function unlessBroken<T>(read: () => T): T | undefined {
  try {
    return ifExists(read);
  } catch (error) {
    if (errorCode(error) === "ELOOP") return undefined;
    throw error;
  }
}

function statOf(path: string): BigIntStats | undefined {
  return unlessBroken(() => statSync(path, { bigint: true })) ?? unlessBroken(() => lstatSync(path, { bigint: true }));
}

/** Hidden files and Office's lock files match only if `part` itself starts with `.` or `~`. */
function matcherFor(part: string): (name: string) => boolean {
  const pattern = new RegExp(`^${part.normalize("NFC").split(/\*+/).map(escapeRegExp).join(".*")}$`, "s");
  return (name) => pattern.test(name.normalize("NFC")) && (!/^(\.|~\$)/.test(name) || /^[.~]/.test(part));
}

function matchesParts([name, ...below]: string[], parts: string[]): boolean {
  const [part, ...rest] = parts;
  if (name === undefined || part === undefined) return name === part;
  const isRecursive = part === "**" && rest.length > 0;
  if (isRecursive && matchesParts([name, ...below], rest)) return true;
  return matcherFor(part)(name) && matchesParts(below, isRecursive ? parts : rest);
}

/** Whether a path in an archive matches, by the same rules as a path on disk. */
export function matchesGlob(path: string, glob: string): boolean {
  return matchesParts(path.split("/"), glob.split("/"));
}

/** Node lists a name that is not UTF-8 with replacement characters, and then cannot find it under that name. */
function refuseInvalidName(path: string): void {
  if (!path.includes("\ufffd")) return;
  const message = `${withoutSecrets(path)} has a name that is not UTF-8, so it cannot be opened.`;
  throw unavailable(message, "Rename it.");
}

/** `*` matches any part of one name, and `**` any depth of folders. `seen` stops links from causing repeats. */
function expand(path: string, parts: string[], seen: Set<string>): Match[] {
  const [part, ...rest] = parts;
  if (part !== undefined && !part.includes("*")) {
    const found = expand(join(path, part), rest, seen);
    if (found.length) return found;
  }
  const stats = statOf(path);
  if (!stats) refuseInvalidName(path);
  // A broken link is reported, since its target could be a folder of matching files.
  if (stats?.isSymbolicLink()) return [[path, stats]];
  if (!stats || !(part === undefined ? stats.isFile() : stats.isDirectory() && part.includes("*"))) return [];
  const key = `${parts.length}:${realpathSync.native(path)}`;
  if (seen.has(key)) return [];
  seen.add(key);
  if (part === undefined) return [[path, stats]];
  const isRecursive = part === "**" && rest.length > 0;
  const here = isRecursive ? expand(path, rest, seen) : [];
  const below = namesIn(path)
    .filter(matcherFor(part))
    .sort()
    .flatMap((name) => expand(join(path, name), isRecursive ? parts : rest, seen));
  return [...here, ...below];
}

/** `pattern` is relative to `base`. Wildcards in `base` itself are literal. */
export function findPaths(base: string, pattern: string): Match[] {
  if (!pattern.includes("*")) {
    const path = resolve(base, pattern);
    const stats = statOf(path);
    return stats ? [[path, stats]] : [];
  }
  const { root } = parse(pattern);
  return expand(root || base, pattern.slice(root.length).split(sep === "/" ? "/" : /[\\/]/), new Set());
}
