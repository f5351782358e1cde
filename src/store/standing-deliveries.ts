// The deliveries of which an incremental product's table is made: for each business date, the one that stands.
import { isDeepStrictEqual } from "node:util";
import { mapAsync, mapConcurrently } from "../base/async.js";
import { sha256 } from "../base/hash.js";
import { strategyOf, VALID_FROM, VALID_TO } from "../spec/strategy.js";
import type { NewRelease } from "./commit.js";
import type { ProductStore } from "./product.js";
import { compareRank, releaseNumber } from "./rank.js";
import { DamagedRecord, parseRecord } from "./record-file.js";
import type { DataFile, DeliveryList, Manifest, ReleaseColumn, StoredDelivery } from "./records/manifest.js";
import type { Releases } from "./releases.js";

/** Deliveries with the same columns, and the release through which their rows are read. */
export interface DeliverySet {
  manifest: Manifest;
  /** In date order. */
  deliveries: StoredDelivery[];
}

/** Also true for a partitioned release of format 1. */
export function isIncremental(manifest: Manifest): boolean {
  return Boolean(manifest.incremental ?? manifest.delivered_partitions);
}

/** The columns of the release's deliveries. */
export function deliveryColumns({ definition, columns }: Manifest): ReleaseColumn[] {
  const added = strategyOf(definition)?.kind === "history" ? [VALID_FROM, VALID_TO] : [];
  return columns.filter(({ name }) => !added.includes(name));
}

/** The release's files, with paths that are valid from any release's folder. */
export function sharedFiles({ release, files }: Manifest): DataFile[] {
  return files.map((file) => (file.path.startsWith("../") ? file : { ...file, path: `../${release}/${file.path}` }));
}

/** For each date, the last of these. */
export function inDateOrder<T extends { date: string }>(deliveries: readonly T[]): T[] {
  return [...new Map(deliveries.map((delivery) => [delivery.date, delivery])).values()].sort((a, b) =>
    a.date < b.date ? -1 : 1,
  );
}

async function readList(product: ProductStore, release: string, list: DeliveryList): Promise<StoredDelivery[]> {
  const key = product.fileKey(release, list.path);
  const [bytes, path] = [await product.objects.get(key), product.objects.describe(key)];
  if (!bytes || sha256(bytes) !== list.sha256) throw new DamagedRecord(path);
  return parseRecord<{ format_version: number; deliveries: StoredDelivery[] }>(String(bytes), path, ["deliveries"])
    .deliveries;
}

/**
 * Adds deliveries to the `earlier` lists. A list takes in those before it that are no longer than it is, so there are
 * only about log2(n) lists, and no release has to repeat all the dates.
 */
export async function writeLists(
  product: ProductStore,
  release: NewRelease,
  earlier: readonly DeliveryList[],
  added: readonly StoredDelivery[],
): Promise<DeliveryList[]> {
  const lists = [...earlier];
  let deliveries = [...added];
  for (let last = lists.at(-1); last && last.count <= deliveries.length; last = lists.at(-1)) {
    deliveries = inDateOrder([...(await readList(product, release.id, last)), ...deliveries]);
    lists.pop();
  }
  return [...lists, { ...(await release.addRecord("deliveries.json", { deliveries })), count: deliveries.length }];
}

function deliveryOf(made: Manifest, files: DataFile[], partition_by?: string): StoredDelivery {
  const rows = files.reduce((sum, file) => sum + file.rows, made.table?.rows ?? 0);
  return { date: made.delivered_date, release: made.release, fingerprint: made.fingerprint, rows, partition_by, files };
}

/**
 * A release of format 1 lists only partitions. Each belongs to the delivery that last brought it. A delivery also has
 * those that a later date has replaced, if its own release still holds them with the same columns.
 */
async function deliveriesOfPartitions(releases: Releases, manifest: Manifest): Promise<StoredDelivery[]> {
  const entries = releases.notWithdrawn().filter(({ id }) => releaseNumber(id) < releaseNumber(manifest.release));
  const manifests = [...(await mapAsync(entries, ({ id }) => releases.manifest(id))), manifest];
  const hasBrought = (made: Manifest, { partition = "" }: DataFile): boolean =>
    made.delivered_partitions?.includes(partition) ?? true;
  const standing = sharedFiles(manifest).flatMap((file) =>
    file.rows ? { file, date: (manifests.findLast((made) => hasBrought(made, file)) ?? manifest).delivered_date } : [],
  );
  const dateOf = new Map(standing.map(({ file, date }) => [file.partition, date]));
  const deliveries = manifests.map((made) => {
    const isReadable = !releases.isPruned(made.release) && isDeepStrictEqual(made.columns, manifest.columns);
    const isReplaced = (file: DataFile): boolean =>
      hasBrought(made, file) && (dateOf.get(file.partition) ?? "") > made.delivered_date;
    const own = standing.flatMap(({ file, date }) => (date === made.delivered_date ? file : []));
    const replaced = isReadable ? sharedFiles(made).filter(isReplaced) : [];
    return deliveryOf(made, [...replaced, ...own], strategyOf(manifest.definition)?.partitionBy);
  });
  return inDateOrder(deliveries);
}

/** The standing deliveries of an incremental release. Any other release is the one delivery of its date. */
export async function deliveriesOf(releases: Releases, manifest: Manifest): Promise<StoredDelivery[]> {
  const { incremental, release } = manifest;
  if (incremental)
    return inDateOrder((await mapConcurrently(incremental.lists, (list) => readList(releases, release, list))).flat());
  return isIncremental(manifest)
    ? deliveriesOfPartitions(releases, manifest)
    : [deliveryOf(manifest, sharedFiles(manifest))];
}

/**
 * What the next release builds on. That is one set, unless the product is becoming incremental: then each date's release
 * is its delivery. `pruned` are the dates of such releases whose rows are gone.
 */
export async function standingSets(releases: Releases): Promise<{ sets: DeliverySet[]; pruned: string[] }> {
  const [sets, pruned, seen]: [DeliverySet[], string[], Set<string>] = [[], [], new Set()];
  for (const { id, businessDate } of releases.notWithdrawn().toSorted((a, b) => compareRank(b, a))) {
    const manifest = await releases.manifest(id);
    const deliveries = (await deliveriesOf(releases, manifest)).filter(({ date }) => !seen.has(date));
    if (releases.isPruned(id)) pruned.unshift(...deliveries.map(({ date }) => date));
    else if (deliveries.length) sets.unshift({ manifest, deliveries });
    seen.add(businessDate);
    if (isIncremental(manifest)) break;
  }
  return { sets, pruned };
}

/** All the Parquet files that a release needs: its table, and what a correction reads. */
export async function filesOf(releases: Releases, manifest: Manifest): Promise<DataFile[]> {
  const { incremental } = manifest;
  if (!incremental) return manifest.files;
  const delivered = (await deliveriesOf(releases, manifest)).flatMap(({ files, key_index }) => [
    ...files,
    ...(key_index ? [key_index] : []),
  ]);
  const all = [...sharedFiles(manifest), ...delivered, ...(incremental.deleted ? [incremental.deleted] : [])];
  return [...new Map(all.map((file) => [file.path, file])).values()];
}

/** The release that brought each date, as of `current`. A table that started afresh has lost the earlier dates. */
export async function standingDates(
  releases: Releases,
  current: Manifest,
): Promise<{ date: string; release: string; rows?: number }[]> {
  if (isIncremental(current)) return deliveriesOf(releases, current);
  return inDateOrder(releases.notWithdrawn().map(({ id, deliveredDate }) => ({ date: deliveredDate, release: id })));
}
