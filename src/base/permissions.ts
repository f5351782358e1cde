// Files that hold classified values give "others" no access. The group keeps what the umask gives, so a team can share them.
import { chmodSync, statSync, writeFileSync } from "node:fs";
import { errorCode } from "./errors.js";
import { ifExists } from "./files.js";

const OTHERS = 0o007;

/** The mode with which a new file is created, before the umask is applied. */
export function fileMode(isClassified: boolean): number {
  return isClassified ? 0o666 & ~OTHERS : 0o666;
}

/** Creates an empty restricted file, for a writer that cannot set the mode itself. */
export function createRestricted(path: string): void {
  writeFileSync(path, "", { mode: fileMode(true) });
}

export function isOpenToOthers(path: string): boolean {
  return Boolean((ifExists(() => statSync(path))?.mode ?? 0) & OTHERS);
}

/** Removes access for others. Returns false if that is not permitted, because someone else owns the file. */
export function restrict(path: string): boolean {
  try {
    if (isOpenToOthers(path)) chmodSync(path, statSync(path).mode & ~OTHERS);
    return true;
  } catch (error) {
    if (errorCode(error) === "EPERM") return false;
    throw error;
  }
}
