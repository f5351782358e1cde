import { mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { makeFolder, realPath, uniqueSuffix } from "../../base/files.js";
import type { Settings } from "../../spec/project-settings.js";

/** One command's temporary folder. */
export class Scratch {
  readonly folder: string;
  #count = 0;

  constructor(settings: Pick<Settings, "scratch">, name: string) {
    this.folder = join(realPath(settings.scratch), `tmp-${name}`);
  }

  /** In the system's temporary folder, for a command that must not write to the project. */
  static outsideProject(): Scratch {
    return new Scratch({ scratch: tmpdir() }, `dataraft-${uniqueSuffix()}`);
  }

  create(): void {
    makeFolder(dirname(this.folder));
    // Only this user may read it, since it holds rows.
    mkdirSync(this.folder, { mode: 0o700 });
  }

  file = (extension: string): string => join(this.folder, `${this.#count++}.${extension}`);

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
