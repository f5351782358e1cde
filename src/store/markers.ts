// An empty file whose name is its content: a folder of them answers a question in one read, however long the history.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeFolder, namesIn, sync } from "../base/files.js";

export function addMarker(folder: string, fields: readonly (string | number)[]): void {
  makeFolder(folder);
  writeFileSync(join(folder, fields.join(".")), "");
  sync(folder);
}

/** The fields of each marker, last name first. */
export function* markersIn(folder: string): Generator<string[]> {
  for (const name of namesIn(folder).sort().reverse()) if (!name.startsWith(".")) yield name.split(".");
}
