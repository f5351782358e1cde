import { closeSync, existsSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Creates a group of files without replacing any, and can remove them again. */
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

  /** Registers a folder that other code is about to create, so that `undo` removes it too. */
  expect(folder: string): void {
    if (!existsSync(folder)) this.#made.push(folder);
  }

  undo(): void {
    for (const path of this.#made.splice(0)) rmSync(path, { recursive: true, force: true });
  }
}
