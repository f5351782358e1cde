import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Snapshot, SourceFile } from "../../adapters/protocol.js";
import { MissingSource, unavailable } from "../../base/errors.js";
import { projectPath } from "../../base/files.js";
import { withoutSecrets } from "../../base/secrets.js";
import { findPaths, type Match } from "./glob.js";

export interface LocatedFile extends SourceFile {
  name: string;
  bytes: number;
}

/** Longer than one tick of the file system's clock, so that any later write changes the file's timestamps. */
const SETTLE_MILLISECONDS = 12;

export function displayPath(root: string, path: string): string {
  const hidden = withoutSecrets(path);
  return hidden.startsWith(root) ? projectPath(root, hidden) : hidden;
}

/** The files of one input as they were when the run began. */
export class FoundFiles {
  readonly files: LocatedFile[];
  readonly #version: string;
  readonly #shown: string;
  readonly #changedAt: number;

  /** `pattern` is relative to `base`. Wildcards in `base` itself are literal. */
  constructor(
    root: string,
    private readonly base: string,
    private readonly pattern: string,
  ) {
    const found = findPaths(base, pattern);
    const shown = displayPath(root, resolve(base, pattern));
    this.#shown = shown;
    if (!found.length) {
      const message = pattern.includes("*") ? `No file matches ${shown}.` : `The file ${shown} does not exist.`;
      throw new MissingSource(message, "Check the path and the business date, or wait for the delivery.");
    }
    const [brokenLink] = found.find(([, stats]) => stats.isSymbolicLink()) ?? [];
    if (brokenLink) {
      throw new MissingSource(
        `${displayPath(root, brokenLink)} is a symbolic link whose target does not exist, or that forms a loop.`,
        "Restore its target, such as a share that is not mounted, or remove the link.",
      );
    }
    if (found.some(([, stats]) => !stats.isFile())) {
      const remedy = "Name a file, or a glob such as folder/*.csv. Save a pipe's output to a file first.";
      throw unavailable(`${shown} is not a regular file.`, remedy);
    }
    this.files = found.map(([path, { size }]) => ({ path, name: displayPath(root, path), bytes: Number(size) }));
    this.#version = versionOf(found);
    this.#changedAt = found.reduce((latest, [, { ctimeMs }]) => Math.max(latest, Number(ctimeMs)), 0);
  }

  async snapshot(): Promise<Snapshot> {
    const wait = this.#changedAt + SETTLE_MILLISECONDS - Date.now();
    if (wait > 0) await sleep(Math.min(wait, SETTLE_MILLISECONDS));
    return { files: this.files, assertUnchanged: () => this.#assertUnchanged() };
  }

  #assertUnchanged(): void {
    if (versionOf(findPaths(this.base, this.pattern)) === this.#version) return;
    const remedy =
      "Run again once it is complete. A producer should write under another name, then rename the file into place.";
    throw unavailable(`${this.#shown} changed while it was being read.`, remedy);
  }
}

function versionOf(found: Match[]): string {
  return found
    .map(([path, { ino, size, mtimeNs, ctimeNs }]) => [path, ino, size, mtimeNs, ctimeNs].join(":"))
    .join("\n");
}
