// Finds the files that processes on this machine have open for writing. Only Linux shows them, in /proc.
import { constants, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { ifExists } from "../../base/files.js";

/** A process may end or close a file at any moment, and those of other users are hidden. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function listFilesOpenForWriting(): Set<string> {
  const paths = new Set<string>();
  const addFilesOf = (id: string): void => {
    for (const descriptor of readdirSync(`/proc/${id}/fd`)) {
      const link = `/proc/${id}/fd/${descriptor}`;
      // The link's own permissions show how the file was opened.
      const path = ifExists(() => (lstatSync(link).mode & constants.S_IWUSR ? readlinkSync(link) : undefined));
      if (path) paths.add(path);
    }
  };
  for (const id of unlessGone(() => readdirSync("/proc")) ?? []) if (/^\d/.test(id)) unlessGone(() => addFilesOf(id));
  return paths;
}

let shared: ReadonlySet<string> | undefined;

/**
 * Returns a test of whether a file was open for writing at this call, even if it has been closed since. The inputs that
 * a run locates together share one listing.
 */
export function listWriters(): (path: string) => boolean {
  if (!shared) {
    queueMicrotask(() => {
      shared = undefined;
    });
  }
  const open = shared ?? listFilesOpenForWriting();
  shared = open;
  return (path) => open.has(unlessGone(() => realpathSync.native(path)) ?? path);
}
