// Finds the files that processes on this machine have open for writing. Only Linux shows them, in /proc.
import { constants, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { ifExists } from "../../base/files.js";

/** The links in /proc/PID/fd, by the path that they lead to. */
type OpenFiles = ReadonlyMap<string, readonly string[]>;

/** A process may end or close a file at any moment, and those of other users are hidden. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function listOpenFiles(): OpenFiles {
  const links = new Map<string, string[]>();
  const addFilesOf = (id: string): void => {
    for (const descriptor of readdirSync(`/proc/${id}/fd`)) {
      const link = `/proc/${id}/fd/${descriptor}`;
      const path = ifExists(() => readlinkSync(link));
      if (path?.startsWith("/")) links.set(path, [...(links.get(path) ?? []), link]);
    }
  };
  for (const id of unlessGone(() => readdirSync("/proc")) ?? []) if (/^\d/.test(id)) unlessGone(() => addFilesOf(id));
  return links;
}

let shared: OpenFiles | undefined;

/** Returns a test of whether a file is open for writing. The inputs that a run locates together share one listing. */
export function listWriters(): (path: string) => boolean {
  if (!shared) {
    queueMicrotask(() => {
      shared = undefined;
    });
  }
  const open = shared ?? listOpenFiles();
  shared = open;
  // The link's own permissions show how the file was opened.
  const isForWriting = (link: string): boolean => Boolean(unlessGone(() => lstatSync(link).mode & constants.S_IWUSR));
  return (path) => open.get(unlessGone(() => realpathSync.native(path)) ?? path)?.some(isForWriting) ?? false;
}
