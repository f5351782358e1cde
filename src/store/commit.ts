// A release is committed atomically: its files are one group of objects, and its manifest is the commit.
import { flatMapAsync, someAsync } from "../base/async.js";
import { sha256 } from "../base/hash.js";
import { FailingRows } from "./failing-rows.js";
import { MANIFEST } from "./product.js";
import { FORMAT_VERSION, recordText } from "./record-file.js";
import type { DataFile, Manifest, ReleaseTable } from "./records.js";
import type { Releases } from "./releases.js";

/** What the caller knows of a release before it is written. */
export type Draft = Omit<
  Manifest,
  "format_version" | "product" | "release" | "created_at" | "files" | "table" | "previous"
>;

export interface NewFile {
  partition?: string;
  /** Fills a Parquet file, and returns its rows. */
  write(path: string): Promise<number>;
}

export interface Contents {
  files: NewFile[];
  /** Used in place of files: creates the table of the release with this id. */
  table?(release: string): Promise<ReleaseTable>;
  /** Partitions of an earlier release, which this one shares. */
  kept?: Pick<Manifest, "release" | "files">;
}

/** When a product gets its first classified column, the rows that are already stored are likely to hold it too. */
async function restrictEarlierRows(releases: Releases): Promise<void> {
  const { objects } = releases;
  const dataFiles = async ({ id }: { id: string }): Promise<string[]> =>
    (await objects.list(releases.key(id))).flatMap((name) => (name.endsWith(".parquet") ? releases.key(id, name) : []));
  const earlier = releases.list();
  const newest = await flatMapAsync(earlier.slice(-1), dataFiles);
  if (earlier.length && !(await someAsync(newest, (key) => objects.isUnrestricted(key)))) return;
  for (const { product, path } of await new FailingRows(objects).list()) {
    if (product === releases.product && path.endsWith(".parquet")) await objects.restrict(path);
  }
  // The newest comes last, so that a run which is killed here is continued by the next.
  for (const key of await flatMapAsync(earlier, dataFiles)) await objects.restrict(key);
}

async function fill(
  releases: Releases,
  staging: string,
  { files, kept }: Contents,
  isClassified: boolean,
  signal?: AbortSignal,
): Promise<DataFile[]> {
  const { objects } = releases;
  const listed: DataFile[] = [];
  for (const { partition, write } of files) {
    const name = `part-${partition ?? 0}.parquet`;
    const rows = await objects.putFile(`${staging}/${name}`, write, isClassified);
    const { sha256, bytes } = await objects.persist(`${staging}/${name}`, signal);
    listed.push({ path: name, sha256, bytes, rows, partition });
  }
  // Share the kept files last: writing to a name that is already shared could change the older release.
  for (const { path } of kept?.files ?? [])
    await objects.share(releases.key(kept?.release ?? "", path), `${staging}/${path}`, isClassified, signal);
  return [...listed, ...(kept?.files ?? [])].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The caller holds the product's lock. */
export async function commit(
  releases: Releases,
  draft: Draft,
  contents: Contents,
  signal?: AbortSignal,
): Promise<Manifest> {
  const [id, previous] = [releases.nextId(), releases.list().at(-1)];
  const staging = await releases.objects.beginGroup(releases.key(id));
  try {
    const isClassified = draft.columns.some(({ masked }) => masked);
    if (isClassified) await restrictEarlierRows(releases);
    const files = await fill(releases, staging, contents, isClassified, signal);
    const written = await contents.table?.(id);
    const rows = files.reduce((sum, file) => sum + file.rows, written?.rows ?? 0);
    if (rows !== draft.rows) throw new Error(`${draft.rows} rows were checked, but ${rows} were written`);
    const manifest: Manifest = {
      format_version: FORMAT_VERSION,
      product: releases.product,
      release: id,
      created_at: new Date().toISOString(),
      ...draft,
      files,
      table: written,
      previous: previous ? { release: previous.id, manifest_sha256: previous.manifestSha256 } : null,
    };
    const text = recordText(manifest);
    signal?.throwIfAborted();
    await releases.objects.commitGroup(releases.key(id), MANIFEST, text);
    releases.add(manifest, sha256(text));
    return manifest;
  } catch (error) {
    await releases.objects.abortGroup(releases.key(id));
    throw error;
  }
}
