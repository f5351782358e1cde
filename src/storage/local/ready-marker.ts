// Marker files, which a producer writes after a file to say that it is whole.
import { extname, relative, resolve } from "node:path";

/** In `ready`, {file} is the file's path from the project's root, and {stem} is that without its extension. */
export function markerOf(root: string, ready: string, path: string): string {
  const file = relative(root, path);
  const stem = file.slice(0, file.length - extname(file).length);
  return resolve(
    root,
    ready.replace(/\{(file|stem)\}/g, (_, name: string) => (name === "file" ? file : stem)),
  );
}
