// Commits releases. One release is committed by its manifest, and several together by the record that names them.
import { flatMapAsync, mapAsync, someAsync } from "../base/async.js";
import { assertPresent } from "../base/errors.js";
import { sha256 } from "../base/hash.js";
import { FailingRows } from "./failing-rows.js";
import { FrozenReports } from "./frozen-reports.js";
import { commitTogether } from "./group-commits.js";
import { MANIFEST } from "./product.js";
import { FORMAT_VERSION, recordText } from "./record-file.js";
import type { DataFile, Manifest } from "./records/manifest.js";
import type { Releases } from "./releases.js";

/** The part of a manifest that says where the rows are. */
export type Contents = Pick<Manifest, "files" | "table" | "incremental">;

/** What the caller knows of a release before it is written. */
export type Draft = Omit<
  Manifest,
  "format_version" | "product" | "release" | "created_at" | "previous" | keyof Contents
>;

/** A release that is being written. Nobody sees it before the commit. */
export interface NewRelease {
  id: string;
  /** `write` fills a Parquet file, and returns its rows. The path of the result is valid from any release's folder. */
  addFile(name: string, write: (path: string) => Promise<number>): Promise<DataFile>;
  addRecord(name: string, record: object): Promise<Pick<DataFile, "path" | "sha256">>;
}

export interface PreparedRelease {
  readonly releases: Releases;
  readonly draft: Draft;
  write(release: NewRelease): Promise<Contents>;
}

/** When a product gets its first classified column, the rows that are already stored are likely to hold it too. */
async function restrictEarlierRows(releases: Releases): Promise<void> {
  const { objects } = releases;
  const earlier = releases.list().map(({ id }) => id);
  const newest = await flatMapAsync(earlier.slice(-1), (id) => releases.dataKeys(id));
  if (newest.length && !(await someAsync(newest, (key) => objects.isUnrestricted(key)))) return;
  for (const { product, path } of await new FailingRows(objects).list()) {
    if (product === releases.product && path.endsWith(".parquet")) await objects.restrict(path);
  }
  await new FrozenReports(objects).restrict(releases.product);
  // The newest comes last, so that a run which is killed here is continued by the next.
  for (const key of await flatMapAsync(earlier, (id) => releases.dataKeys(id))) await objects.restrict(key);
}

async function stage({ releases, draft, write }: PreparedRelease, signal?: AbortSignal): Promise<Manifest> {
  const { objects } = releases;
  const [id, previous] = [releases.nextId(), releases.list().at(-1)];
  const { folder, nameOf } = await objects.beginFolder(releases.key(id));
  const isClassified = draft.columns.some(({ masked }) => masked);
  if (isClassified) await restrictEarlierRows(releases);
  const own = `../${id}/`;
  const { files, ...contents } = await write({
    id,
    async addFile(wanted, fill) {
      const name = nameOf(wanted);
      const rows = await objects.putFile(`${folder}/${name}`, fill, isClassified, signal);
      return { path: own + name, ...(await objects.persist(`${folder}/${name}`, signal)), rows };
    },
    async addRecord(wanted, record) {
      const name = nameOf(wanted);
      const text = recordText({ format_version: FORMAT_VERSION, ...record });
      await objects.put(`${folder}/${name}`, text);
      return { path: own + name, sha256: sha256(text) };
    },
  });
  const rows = files.reduce((sum, file) => sum + file.rows, contents.table?.rows ?? 0);
  if (rows !== draft.rows) throw new Error(`${draft.rows} rows were checked, but ${rows} were written`);
  return {
    format_version: FORMAT_VERSION,
    product: releases.product,
    release: id,
    created_at: new Date().toISOString(),
    ...draft,
    files: files.map((file) => ({ ...file, path: file.path.replace(own, "") })),
    ...contents,
    previous: previous ? { release: previous.id, manifest_sha256: previous.manifestSha256 } : null,
  };
}

/** Commits all or none. Several releases need the same `draft.group`. The caller holds the products' locks. */
export async function commit(prepared: readonly PreparedRelease[], signal?: AbortSignal): Promise<Manifest[]> {
  const folders = prepared.map(({ releases }) => releases.key(releases.nextId()));
  const { releases, draft } = assertPresent(prepared[0]);
  const { objects } = releases;
  try {
    const manifests = await mapAsync(prepared, (release) => stage(release, signal));
    const texts = manifests.map(recordText);
    signal?.throwIfAborted();
    for (const [index, folder] of folders.entries())
      await objects.commitFolder(folder, MANIFEST, assertPresent(texts[index]));
    if (draft.group) await commitTogether(objects, draft.group);
    for (const [index, release] of prepared.entries())
      release.releases.add(assertPresent(manifests[index]), sha256(texts[index] ?? ""));
    return manifests;
  } catch (error) {
    for (const folder of folders) await objects.abortFolder(folder);
    throw error;
  }
}
