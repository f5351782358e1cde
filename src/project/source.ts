// Where the text of a project's specs comes from. git-specs.ts has the source for a git commit.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { ifExists, isInside, namesIn } from "../base/files.js";

/** All paths are absolute. The modules of a project's own adapters are always loaded from the disk. */
export interface SpecSource {
  /** The project's folder. */
  root: string;
  /** The spec files below `folder`, without those below `excluded`. Undefined if the folder does not exist. */
  list(folder: string, excluded: string): string[] | undefined;
  /** Undefined if the file does not exist. The size comes first, so that a huge file is never loaded. */
  read(path: string): { size: number; bytes(): Uint8Array } | undefined;
}

const YAML_FILE = /\.ya?ml$/i;

function isIgnored(name: string): boolean {
  return name.startsWith(".") || name === "node_modules";
}

/** Whether `list(folder, excluded)` includes this file. */
export function isSpecFile(path: string, folder: string, excluded: string): boolean {
  const isExcluded = isInside(folder, excluded) && isInside(excluded, path);
  // A path outside the folder starts with "..", so it is ignored too.
  return YAML_FILE.test(path) && !isExcluded && !relative(folder, path).split(sep).some(isIgnored);
}

export function isFolder(path: string): boolean {
  return ifExists(() => statSync(path).isDirectory()) ?? false;
}

export function folderSource(root: string): SpecSource {
  return {
    root,
    list(folder, excluded) {
      const seen = new Set<string>();
      const visit = (path: string): string[] => {
        if (!isFolder(path)) return YAML_FILE.test(path) ? [path] : [];
        // A symbolic link may lead back into a folder that was already listed.
        if (seen.has(realpathSync(path)) || path === excluded) return [];
        seen.add(realpathSync(path));
        const names = namesIn(path).filter((name) => !isIgnored(name));
        return names.sort().flatMap((name) => visit(join(path, name)));
      };
      return isFolder(folder) ? visit(folder) : undefined;
    },
    read: (path) => ifExists(() => ({ size: statSync(path).size, bytes: () => readFileSync(path) })),
  };
}

/** Lays an editor's unsaved texts over another source. A key is a path, absolute or relative to the project's root. */
export function withBuffers(base: SpecSource, buffers: Readonly<Record<string, string>>): SpecSource {
  const texts = new Map(Object.entries(buffers).map(([path, text]) => [resolve(base.root, path), text]));
  return {
    root: base.root,
    list(folder, excluded) {
      const saved = base.list(folder, excluded);
      const unsaved = [...texts.keys()].filter((path) => isSpecFile(path, folder, excluded));
      return unsaved.length ? [...new Set([...(saved ?? []), ...unsaved])] : saved;
    },
    read(path) {
      const text = texts.get(path);
      return text === undefined ? base.read(path) : { size: Buffer.byteLength(text), bytes: () => Buffer.from(text) };
    },
  };
}
