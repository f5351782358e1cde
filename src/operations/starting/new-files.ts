import { closeSync, existsSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Files that are made together, replace nothing, and can be taken back. */
export class NewFiles {
  readonly #made: string[] = [];

  write(path: string, content: string): void {
    const firstFolder = mkdirSync(dirname(path), { recursive: true });
    if (firstFolder) this.#made.push(firstFolder);
    const descriptor = openSync(path, "wx");
    this.#made.push(path);
    try {
      writeFileSync(descriptor, content);
    } finally {
      closeSync(descriptor);
    }
  }

  /** For a folder that other code is about to make. */
  expect(folder: string): void {
    if (!existsSync(folder)) this.#made.push(folder);
  }

  undo(): void {
    for (const path of this.#made.splice(0)) rmSync(path, { recursive: true, force: true });
  }
}
