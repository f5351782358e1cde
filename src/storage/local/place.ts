import { chmodSync, constants, existsSync, rmSync, statSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname } from "node:path";
import { unavailable } from "../../base/errors.js";
import { ifExists, makeFolder, moveIntoPlace, realPath, stagingPath } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { withoutSecrets } from "../../base/secrets.js";

/** The staging path is the same for every attempt, so that the next attempt removes what a killed one left behind. */
export function stagingPathFor(path: string, writer: string): string {
  return stagingPath(realPath(path), sha256(writer).slice(0, 12));
}

/** Replaces `path` atomically with a copy of `source`. A symbolic link and the file's permissions are kept. */
export async function placeFile(source: string, path: string, staged: string, checkpoint?: () => void): Promise<void> {
  const real = realPath(path);
  const before = ifExists(() => statSync(real));
  if (before && !before.isFile())
    throw unavailable(`Cannot write ${withoutSecrets(path)}: it is not a regular file.`, "Name a file.");
  try {
    makeFolder(dirname(real));
    rmSync(staged, { force: true });
    await copyFile(source, staged, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    if (before) chmodSync(staged, before.mode);
    checkpoint?.();
    moveIntoPlace(staged, real);
  } catch (error) {
    // Report the target path, since the user does not know the staging path.
    throw Object.assign(error as Error, { dest: path });
  } finally {
    if (existsSync(staged)) rmSync(staged);
  }
}
