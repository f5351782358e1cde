import { dirname, relative, resolve, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { SourceFile } from "../../adapters/protocol.js";
import { MissingSource, unavailable } from "../../base/errors.js";
import { projectPath } from "../../base/files.js";
import { withoutSecrets } from "../../base/secrets.js";
import type { ReadingSpec } from "../../spec/definitions.js";
import { findPaths, type Match } from "./glob.js";
import { inPickOrder } from "./pick.js";
import { markerOf } from "./ready-marker.js";

export interface LocatedFile extends SourceFile {
  name: string;
  bytes: number;
  /** Its folder, from the project's root and with `/` between the names. Unlike `name`, it may hold a secret. */
  folder?: string;
}

export interface FileSnapshot {
  files: LocatedFile[];
  /** The names of the files that `pick` passed over, in its order. */
  notPicked: string[];
  assertUnchanged(): void;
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
  readonly #notPicked: string[];
  readonly version: string;
  readonly shown: string;
  /** The same files as `files`, with their stats. */
  readonly chosen: Match[];

  /** `pattern` is relative to `base`. Wildcards in `base` itself are literal. */
  constructor(
    private readonly root: string,
    private readonly base: string,
    private readonly pattern: string,
    private readonly settings: Pick<ReadingSpec, "pick" | "ready"> = {},
  ) {
    const { chosen, others } = this.#find();
    const found = [...others, ...chosen];
    const shown = displayPath(root, resolve(base, pattern));
    this.shown = shown;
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
    this.files = chosen.map(([path, { size }]) => ({
      path,
      name: displayPath(root, path),
      bytes: Number(size),
      folder: relative(root, dirname(path)).replaceAll(sep, "/"),
    }));
    this.#notPicked = others.map(([path]) => displayPath(root, path));
    this.version = versionOf(chosen);
    this.chosen = chosen;
  }

  latest(time: "mtimeMs" | "ctimeMs"): number {
    return this.chosen.reduce((latest, [, stats]) => Math.max(latest, Number(stats[time])), 0);
  }

  #find(): { chosen: Match[]; others: Match[] } {
    const { pick, ready } = this.settings;
    const matches = findPaths(this.base, this.pattern);
    // A glob such as in/* matches the markers too.
    const markers = new Set(ready ? matches.map(([path]) => markerOf(this.root, ready, path)) : []);
    const found = matches.filter(([path]) => !markers.has(path));
    if (!pick) return { chosen: found, others: [] };
    const others = inPickOrder(found, pick);
    return { chosen: others.splice(-1), others };
  }

  async snapshot(): Promise<FileSnapshot> {
    const wait = this.latest("ctimeMs") + SETTLE_MILLISECONDS - Date.now();
    if (wait > 0) await sleep(Math.min(wait, SETTLE_MILLISECONDS));
    return { files: this.files, notPicked: this.#notPicked, assertUnchanged: () => this.#assertUnchanged() };
  }

  #assertUnchanged(): void {
    if (versionOf(this.#find().chosen) === this.version) return;
    const remedy =
      "Run again once it is complete. A producer should write under another name, then rename the file into place.";
    throw unavailable(`${this.shown} changed while it was being read.`, remedy);
  }
}

function versionOf(found: Match[]): string {
  return found
    .map(([path, { ino, size, mtimeNs, ctimeNs }]) => [path, ino, size, mtimeNs, ctimeNs].join(":"))
    .join("\n");
}
