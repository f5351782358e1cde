// A file of JSON lines that any number of processes append to. It is an index: the records are elsewhere.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { ifExists, makeFolder, sync } from "../base/files.js";
import { FORMAT_VERSION, parseRecord } from "./record-file.js";

export function appendEntry(path: string, entry: object): void {
  const isNew = !existsSync(path);
  makeFolder(dirname(path));
  // The line break comes first, so that a line which a full disk cut short spoils no other.
  appendFileSync(path, `\n${JSON.stringify({ format_version: FORMAT_VERSION, ...entry })}`);
  sync(path);
  if (isNew) sync(dirname(path));
}

/** Newest first, each parsed only when it is asked for. */
export function* entriesIn<T>(path: string): Generator<T> {
  const bytes = ifExists(() => readFileSync(path)) ?? Buffer.alloc(0);
  for (let end = bytes.length; end > 0; ) {
    const start = bytes.lastIndexOf(10, end - 1);
    const line = bytes.toString("utf8", start + 1, end);
    // A line that was cut short belongs to a run that was not closed; recovery writes it again.
    if (line.startsWith("{") && line.endsWith("}")) yield parseRecord<T & { format_version: number }>(line, path, []);
    end = start;
  }
}
