// Writes a release to one file. By default, it never overwrites a file that the port did not write.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { unavailable } from "../../base/errors.js";
import { ifExists } from "../../base/files.js";
import { sha256OfFile } from "../../base/hash.js";
import { formatOf, isGzip } from "../../spec/file-format.js";
import type { FileTargetSpec } from "../../spec/schema/product.js";
import { displayPath } from "../../storage/local/locate.js";
import { placeFile, stagingPathFor } from "../../storage/local/place.js";
import type { Context, Delivery, FileStyle, Staged, Write } from "../protocol.js";

type Found = { sha256: string; since: Date };

/** Caches the last hashed file of each run, since one delivery needs the same hash several times. */
const lastHashed = new WeakMap<AbortSignal, { version: string; sha256: string }>();

export async function contents({ file }: FileTargetSpec, { root, signal }: Context): Promise<Found | undefined> {
  const path = resolve(root, file);
  const stats = ifExists(() => statSync(path, { bigint: true }));
  if (!stats?.isFile()) return undefined;
  const version = [path, stats.ino, stats.size, stats.ctimeNs].join();
  const last = lastHashed.get(signal);
  const sha256 = last?.version === version ? last.sha256 : await sha256OfFile(path, signal);
  lastHashed.set(signal, { version, sha256 });
  return { sha256, since: stats.mtime };
}

export async function find(
  settings: FileTargetSpec,
  delivery: Delivery,
): Promise<{ write: Write; since: Date } | undefined> {
  const existing = await contents(settings, delivery);
  const write = existing && delivery.earlier.find(({ sha256 }) => sha256 === existing.sha256);
  return write && { write, since: existing.since };
}

export async function stage(settings: FileTargetSpec, delivery: Delivery): Promise<Staged> {
  const { root, product, port, signal } = delivery;
  const path = resolve(root, settings.file);
  const format = (settings.format ?? formatOf(path)) as FileStyle["format"];
  const { path: rendered, rows, escaped } = await delivery.toFile({ ...settings, format, gzip: isGzip(path) });
  const [sha256, existing] = [await sha256OfFile(rendered, signal), await contents(settings, delivery)];
  const mayReplace = settings.overwrite || delivery.redeliver;
  if (existing && existing.sha256 !== sha256 && !mayReplace && !(await find(settings, delivery))) {
    const message = delivery.earlier.length
      ? `${displayPath(root, path)} has changed since this port wrote it.`
      : `${displayPath(root, path)} exists, and this port did not write it.`;
    throw unavailable(message, "Move that file away, or set overwrite: true on the target.");
  }
  return {
    rows,
    sha256,
    escaped,
    commit: () => placeFile(rendered, path, stagingPathFor(path, `${product}.${port}`), delivery.checkpoint),
    // Until the commit, the only copy is in the scratch folder.
    abort: async () => undefined,
  };
}
