import { closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, readSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { unavailable } from "../../base/errors.js";
import { makeFolder, sync } from "../../base/files.js";

const NEWLINE = Buffer.from("\n");

/** The part of the line that is not in the file yet. A killed sender may have written all of it, or its start. */
function restOf(line: Buffer, tail: Buffer): Buffer {
  if (tail.equals(line)) return Buffer.alloc(0);
  const unfinished = tail.subarray(tail.lastIndexOf(NEWLINE) + 1);
  const isOurs = unfinished.equals(line.subarray(0, unfinished.length));
  return isOurs ? line.subarray(unfinished.length) : Buffer.concat([NEWLINE, line]);
}

/** Appends the line exactly once. If that fails, the file is left unchanged. */
export function appendLine(path: string, text: string): void {
  makeFolder(dirname(path));
  const line = Buffer.from(`${text}\n`);
  const file = openSync(path, "a+");
  try {
    const found = fstatSync(file);
    if (!found.isFile()) throw unavailable("It is not a regular file.", "Name one.");
    const tail = Buffer.alloc(Math.min(found.size, line.length));
    readSync(file, tail, 0, tail.length, found.size - tail.length);
    try {
      writeFileSync(file, restOf(line, tail));
      fsyncSync(file);
    } catch (error) {
      ftruncateSync(file, found.size);
      throw error;
    }
    if (!found.size) sync(dirname(path));
  } finally {
    closeSync(file);
  }
}
