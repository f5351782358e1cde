// A file of JSON lines that any number of processes append to. It is an index: the records are elsewhere.
import type { ObjectStore } from "../storage/object-store.js";
import { FORMAT_VERSION, parseRecord } from "./record-file.js";

export function appendEntry(objects: ObjectStore, key: string, entry: object): Promise<void> {
  // The line break comes first, so that a line cut short by a full disk does not damage the next one.
  return objects.append(key, `\n${JSON.stringify({ format_version: FORMAT_VERSION, ...entry })}`);
}

/** Newest first, each parsed only when it is asked for. */
export async function entriesIn<T>(objects: ObjectStore, key: string): Promise<Iterable<T>> {
  return parseEntries((await objects.get(key)) ?? Buffer.alloc(0), objects.describe(key));
}

function* parseEntries<T>(bytes: Buffer, path: string): Generator<T> {
  for (let end = bytes.length; end > 0; ) {
    const start = bytes.lastIndexOf(10, end - 1);
    const line = bytes.toString("utf8", start + 1, end);
    // A line that was cut short belongs to a run that was not closed; recovery writes it again.
    if (line.startsWith("{") && line.endsWith("}")) yield parseRecord<T & { format_version: number }>(line, path, []);
    end = start;
  }
}
