// Whether a release is still what was committed.
import { DataRaftError } from "../base/errors.js";
import type { ReleaseEntry } from "./rank.js";
import type { DataFile, Manifest } from "./records.js";
import type { Releases } from "./releases.js";
import type { Integrity } from "./tables.js";

export type { Integrity };

export function isIntact({ status }: Pick<Integrity, "status">): boolean {
  return status === "verified" || status === "pruned";
}

export interface IntegrityOptions {
  /** Checks only the files that are going to be read. */
  only?: (file: DataFile) => boolean;
  /** Also reads all the rows of a table. Files are always read in full. */
  thorough?: boolean;
}

export async function checkIntegrity(
  releases: Releases,
  entry: ReleaseEntry,
  signal?: AbortSignal,
  { only, thorough = false }: IntegrityOptions = {},
): Promise<Integrity> {
  if (!(await releases.hasManifest(entry.id))) return { status: "missing", message: "its manifest is gone" };
  try {
    const [manifest, hash] = await releases.read(entry.id);
    if (hash !== entry.manifestSha256) return { status: "modified", message: "its manifest has changed" };
    if (releases.isPruned(entry.id)) return { status: "pruned", message: "its data was removed by prune" };
    if (manifest.table) {
      return await releases.tables.check(manifest, thorough, signal).catch((error: unknown) => {
        if (!(error instanceof DataRaftError)) throw error;
        return { status: "unreadable", message: `its table cannot be read (${error.message.replace(/\.$/, "")})` };
      });
    }
    for (const { path, sha256 } of only ? manifest.files.filter(only) : manifest.files) {
      const found = await releases.objects.hash(releases.key(entry.id, path), signal);
      if (found !== sha256)
        return found
          ? { status: "modified", message: `${path} has changed` }
          : { status: "missing", message: `${path} is gone` };
    }
    const listed = new Set(manifest.files.map(({ path }) => path));
    const stray = (await releases.dataFiles(entry.id)).find((name) => !listed.has(name));
    return stray ? { status: "modified", message: `${stray} has been added` } : { status: "verified", message: "" };
  } catch (error) {
    signal?.throwIfAborted();
    return {
      status: "unreadable",
      message: error instanceof DataRaftError ? "its manifest cannot be read" : "a file cannot be read",
    };
  }
}

/** Use this before reading a release's rows. Throws unless the release is intact. */
export async function verifiedManifest(
  releases: Releases,
  entry: ReleaseEntry,
  signal?: AbortSignal,
  { remedy, only }: { remedy?: string; only?: (file: DataFile) => boolean } = {},
): Promise<Manifest> {
  const { status, message } = await checkIntegrity(releases, entry, signal, { only });
  if (status === "verified") return releases.manifest(entry.id);
  const again = `run \`dataraft publish ${releases.product} --business-date ${entry.deliveredDate}\``;
  const usual =
    status === "pruned"
      ? `Choose another release; \`dataraft history ${releases.product}\` lists them.`
      : `Restore it from a backup, or ${again}.`;
  throw new DataRaftError(
    "unavailable",
    `The release ${releases.product}@${entry.id} is ${status}: ${message}.`,
    remedy ?? usual,
  );
}

/** Checks the files of every release, and that each manifest has the hash that the next release recorded. */
export async function checkChain(releases: Releases, signal?: AbortSignal): Promise<({ id: string } & Integrity)[]> {
  const results = new Map<string, Integrity>();
  const entries = new Map(releases.known().map((entry) => [entry.id, entry]));
  for (const entry of entries.values()) {
    const integrity = await checkIntegrity(releases, entry, signal, { thorough: true });
    const previous = isIntact(integrity) ? (await releases.manifest(entry.id)).previous : null;
    const before = previous && results.get(previous.release);
    if (previous && !before)
      results.set(previous.release, { status: "missing", message: `${entry.id} follows it, but it is gone` });
    else if (before && isIntact(before) && entries.get(previous.release)?.manifestSha256 !== previous.manifest_sha256) {
      results.set(previous.release, {
        status: "modified",
        message: `its manifest has changed since ${entry.id} was committed`,
      });
    }
    results.set(entry.id, integrity);
  }
  return [...results].map(([id, integrity]) => ({ id, ...integrity }));
}
