// Whether a release is still what was committed.
import { mapConcurrently } from "../base/async.js";
import { DataRaftError, StorageError } from "../base/errors.js";
import { isDataFile } from "./product.js";
import type { ReleaseEntry } from "./rank.js";
import { tryRead } from "./record-file.js";
import type { DataFile, Manifest } from "./records/manifest.js";
import type { Releases } from "./releases.js";
import { type DeliverySet, filesOf } from "./standing-deliveries.js";
import type { Integrity } from "./tables.js";

export type { Integrity };

export function isIntact({ status }: Pick<Integrity, "status">): boolean {
  return status === "verified" || status === "pruned";
}

/**
 * How much is checked. `manifest` reads no rows, and `table` hashes the table's files. `all` also covers what a
 * correction needs, and reads all the rows of a table in a cluster.
 */
export type Depth = "manifest" | "table" | "all";

const CHECKED_AT_ONCE = 8;

const VERIFIED: Integrity = { status: "verified", message: "" };

/** With `bySize`, the files are not read. That is for those which a publication only refers to. */
export async function checkFiles(
  releases: Releases,
  release: string,
  files: readonly DataFile[],
  { bySize, isThorough, signal }: { bySize?: boolean; isThorough?: boolean; signal?: AbortSignal },
): Promise<Integrity> {
  await releases.objects.prefetch(files.map(({ path }) => releases.fileKey(release, path)));
  for (const { path, sha256, bytes } of files) {
    const key = releases.fileKey(release, path);
    const found = bySize ? await releases.objects.size(key) : await releases.objects.hash(key, signal, isThorough);
    const name = path.replace(`../${release}/`, "");
    if (found === undefined) return { status: "missing", message: `${name} is gone` };
    if (found !== (bySize ? bytes : sha256)) return { status: "modified", message: `${name} has changed` };
  }
  return VERIFIED;
}

export async function checkIntegrity(
  releases: Releases,
  entry: ReleaseEntry,
  signal?: AbortSignal,
  depth: Depth = "table",
): Promise<Integrity> {
  const { id } = entry;
  if (!(await releases.hasManifest(id))) return { status: "missing", message: "its manifest is gone" };
  try {
    const [manifest, hash] = await releases.read(id);
    if (hash !== entry.manifestSha256) return { status: "modified", message: "its manifest has changed" };
    if (releases.isPruned(id)) return { status: "pruned", message: "its data was removed by prune" };
    const files = depth === "all" ? await tryRead(() => filesOf(releases, manifest)) : manifest.files;
    if (files instanceof Error) return { status: "modified", message: "its list of deliveries is damaged" };
    if (manifest.table) {
      return await releases.tables.check(manifest, depth === "all", signal).catch((error: unknown) => {
        if (!(error instanceof DataRaftError)) throw error;
        return { status: "unreadable", message: `its table cannot be read (${error.message.replace(/\.$/, "")})` };
      });
    }
    if (depth === "manifest") return VERIFIED;
    const integrity = await checkFiles(releases, id, files, { signal, isThorough: depth === "all" });
    if (integrity !== VERIFIED) return integrity;
    const listed = new Set(manifest.files.map(({ path }) => path));
    const names = await releases.objects.list(releases.key(id), depth === "all");
    const stray = names.find((name) => isDataFile(name) && !listed.has(name));
    return stray ? { status: "modified", message: `${stray} has been added` } : VERIFIED;
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof StorageError) throw error;
    return {
      status: "unreadable",
      message: error instanceof DataRaftError ? "its manifest cannot be read" : "a file cannot be read",
    };
  }
}

function damageError(releases: Releases, id: string, { status, message }: Integrity, remedy: string): Error {
  return new DataRaftError("unavailable", `The release ${releases.product}@${id} is ${status}: ${message}.`, remedy);
}

function restoreRemedy({ product }: Releases, date: string): string {
  return `Restore it from a backup, or run \`dataraft publish ${product} --business-date ${date}\`.`;
}

/** Use this before reading a release's rows. Throws unless the release is intact. */
export async function verifiedManifest(
  releases: Releases,
  entry: ReleaseEntry,
  signal?: AbortSignal,
  { remedy, depth }: { remedy?: string; depth?: Depth } = {},
): Promise<Manifest> {
  const integrity = await checkIntegrity(releases, entry, signal, depth);
  if (integrity.status === "verified") return releases.manifest(entry.id);
  const usual =
    integrity.status === "pruned"
      ? `Choose another release; \`dataraft history ${releases.product}\` lists them.`
      : restoreRemedy(releases, entry.deliveredDate);
  throw damageError(releases, entry.id, integrity, remedy ?? usual);
}

/** Use this before reading only some files of a release. Throws unless they are intact. */
export async function verifyFiles(
  releases: Releases,
  { release, delivered_date }: Manifest,
  files: readonly DataFile[],
  signal?: AbortSignal,
): Promise<void> {
  const integrity = await checkFiles(releases, release, files, { signal });
  if (integrity !== VERIFIED) throw damageError(releases, release, integrity, restoreRemedy(releases, delivered_date));
}

/** Use this before reading deliveries, or with `bySize` before building on them. Throws unless they are intact. */
export async function verifyDeliveries(
  releases: Releases,
  { manifest, deliveries }: DeliverySet,
  options: { bySize?: boolean; signal?: AbortSignal },
): Promise<void> {
  const all = deliveries.flatMap(({ files }) => files);
  if ((await checkFiles(releases, manifest.release, all, options)) === VERIFIED) return;
  for (const { date, files } of deliveries) {
    const integrity = await checkFiles(releases, manifest.release, files, options);
    if (integrity !== VERIFIED) throw damageError(releases, manifest.release, integrity, restoreRemedy(releases, date));
  }
}

/** Checks the files of every release, and that each manifest has the hash that the next release recorded. */
export async function checkChain(releases: Releases, signal?: AbortSignal): Promise<({ id: string } & Integrity)[]> {
  const results = new Map<string, Integrity>();
  const entries = new Map(releases.known().map((entry) => [entry.id, entry]));
  await releases.prefetch([...entries.keys()]);
  const check = async (entry: ReleaseEntry): Promise<[ReleaseEntry, Integrity, Manifest["previous"]]> => {
    const integrity = await checkIntegrity(releases, entry, signal, "all");
    return [entry, integrity, isIntact(integrity) ? (await releases.manifest(entry.id)).previous : null];
  };
  for (const [entry, integrity, previous] of await mapConcurrently([...entries.values()], check, CHECKED_AT_ONCE)) {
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
