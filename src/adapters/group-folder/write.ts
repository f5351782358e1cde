// Replaces all the files of a folder at once. The folder is a symbolic link to a hidden one beside it, and a link can
// be replaced atomically.
import {
  chmodSync,
  existsSync,
  linkSync,
  lstatSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unavailable } from "../../base/errors.js";
import { ifExists, makeFolder, namesIn, realPath, sync, uniqueSuffix, writeAtomically } from "../../base/files.js";
import { sha256OfFile } from "../../base/hash.js";
import { list } from "../../base/words.js";
import type { FolderTargetSpec } from "../../spec/schema/group.js";
import { displayPath } from "../../storage/local/locate.js";
import { placeFile, stagingPathFor } from "../../storage/local/place.js";
import type { Delivery, Transaction, Written } from "../protocol.js";

/** Lists the files that the port wrote, one on each line. */
const INDEX = ".dataraft";

function versionPrefix(link: string): string {
  return `.${basename(link)}.dataraft-`;
}

/** Where the folder's files are now. Throws if replacing the link would hide someone else's files. */
function currentVersion(link: string, shown: string, mayReplace: boolean): string | undefined {
  const own = ifExists(() => readFileSync(join(link, INDEX), "utf8").split("\n"));
  const foreign = namesIn(link).filter((name) => !(own && (name.startsWith(".") || own.includes(name))));
  if (!own && existsSync(link) && (foreign.length || !lstatSync(link).isDirectory()))
    throw unavailable(`${shown} exists, and this port did not write it.`, "Move it away, or choose another folder.");
  if (foreign.length && !mayReplace)
    throw unavailable(`${shown} has ${list(foreign)}, which this port did not write.`, "Move that out of the folder.");
  return own && realPath(link);
}

export class FolderSwitch implements Transaction<FolderTargetSpec> {
  #folder?: { link: string; next: string; current?: string; names: string[] };

  async write(settings: FolderTargetSpec, delivery: Delivery): Promise<Written> {
    const { "group-folder": folder, member, members, format } = settings;
    const link = resolve(delivery.root, folder);
    if (!this.#folder) {
      const current = currentVersion(link, displayPath(delivery.root, link), Boolean(settings.overwrite));
      const next = join(dirname(link), versionPrefix(link) + uniqueSuffix());
      this.#folder = { link, next, current, names: members.map((id) => `${id}.${format}`) };
      makeFolder(next);
    }
    const { path, rows, escaped } = await delivery.toFile(settings);
    const file = join(this.#folder.next, `${member}.${format}`);
    await placeFile(path, file, stagingPathFor(file, member));
    return { rows, escaped, sha256: await sha256OfFile(path, delivery.signal) };
  }

  async commit(checkpoint: () => void): Promise<void> {
    if (!this.#folder) return;
    const { link, next, current, names } = this.#folder;
    const written = namesIn(next);
    // A member whose file is up to date was not written again.
    for (const name of names)
      if (current && !written.includes(name)) ifExists(() => linkSync(join(current, name), join(next, name)));
    writeAtomically(join(next, INDEX), names.join("\n"));
    const before = ifExists(() => statSync(link));
    if (before) chmodSync(next, before.mode);
    symlinkSync(basename(next), `${next}.link`);
    checkpoint();
    // It is a real folder if it was made by hand, or if a copy of the project followed the link.
    if (before && !lstatSync(link).isSymbolicLink()) renameSync(link, `${next}.old`);
    renameSync(`${next}.link`, link);
    this.#folder = undefined;
    sync(dirname(link));
    // The previous version stays, because a reader may still be in it.
    for (const name of namesIn(dirname(link))) {
      const path = join(dirname(link), name);
      if (name.startsWith(versionPrefix(link)) && path !== next && realPath(path) !== current)
        rmSync(path, { recursive: true });
    }
  }

  async abort(): Promise<void> {
    const next = this.#folder?.next;
    for (const path of next ? [next, `${next}.link`] : []) rmSync(path, { recursive: true, force: true });
  }
}
